// Stopping a task that does not stop by itself.
//
//   timeout ──► cancelled ──grace──► forced
//
// Forcing only marks the running tasks of the tree, and interrupts their threads. Each thread decides
// for itself what to do, so that it cannot have gone on to another task in between.

#include <sstream>

#include "core/inbox.h"
#include "core/scheduler.h"
#include "core/task.h"

namespace ga {

void Task::cancel() {
  if (!nested_ || hasOwnFate()) {
    stop();
  } else {
    cancelTree();
  }
}

void Task::stop() {
  cancelTree();
  const Guard guard(lock_);
  startGrace();
}

void Task::startTimeout() {
  const Guard guard(lock_);
  if (phase_ != Phase::Open) return;
  rare_->timeoutTimer = scheduler().timers().after(rare_->timeout, [self = Ref<Task>(this)] { self->timeOut(); });
}

void Task::timeOut() {
  std::ostringstream text;
  text << describe() << " ran longer than its timeout of ";
  {
    const Guard guard(lock_);
    if (phase_ == Phase::Ended) return;
    text << std::chrono::duration<double, std::milli>(rare_->timeout).count() << " ms";
    if (!isCancelled()) rare_->cancellationResult = {Outcome::Timeout, Message::ofText(text.str())};
    if (!rare_->grace) rare_->grace = kGraceAfterTimeout;
  }
  stop();
}

/// An earlier end of the grace stands.
void Task::startGrace() {
  if (phase_ == Phase::Ended) return;
  Rare& details = rare();
  const Duration grace = details.grace.value_or(kGrace);
  if (details.graceTimer != Timers::Key{} && details.graceTimer.first <= Clock::now() + grace) return;
  forceAfter(grace);
}

void Task::forceAfter(Duration delay) {
  Timers& timers = scheduler().wallTimers();
  timers.cancel(rare_->graceTimer);
  rare_->graceTimer = timers.after(delay, [self = Ref<Task>(this)] { self->force(); });
}

/// Waiting for the failure to climb the tree would let the other pieces begin further work.
void Task::failLoop(const Result& failure) {
  Task* loop = this;
  while (loop->has(TaskFlag::Piece)) loop = loop->parent_->asTask();
  {
    const Guard guard(loop->lock_);
    Result& result = loop->rare().cancellationResult;
    if (loop->doomed_ || loop->isCancelled() || result.outcome != Outcome::Pending) return;
    result = failure;
  }
  loop->cancelTree();
}

Task& Task::adoptStandIn(uint64_t id) {
  Task& standIn = *makeRef<Task>(id, function_, scheduler(), flagsOf(TaskFlag::Chore), Message()).leak();
  standIn.nested_ = true;
  standIn.begun_.store(true);
  adopt(standIn);
  return standIn;
}

void Task::force() {
  for (std::vector<Held> left{Held(*this)}; !left.empty();) {
    const Held next = std::move(left.back());
    left.pop_back();
    if (Task* task = next.scope->asTask()) {
      task->forced_.store(true);
      if (Inbox* runner = task->runner_.load()) runner->interrupt();
    }
    next.scope->visitChildren([&](Scope& child) {
      left.emplace_back(child);
      return true;
    });
  }
  if (function_.native()) return;  // Neither it nor its children can be forced.
  // A task that was out of its queue, and had not begun yet, is found the next time.
  const Guard guard(lock_);
  if (phase_ != Phase::Ended) forceAfter(kForceAgain);
}

}  // namespace ga
