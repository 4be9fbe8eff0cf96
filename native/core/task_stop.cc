// Stopping a task that does not stop by itself.
//
//   timeout, signal or cancel() ──► cancelled ──grace──► forced
//
// Forcing only marks the running tasks of the tree, and interrupts their threads. Each thread decides
// for itself what to do, so that it cannot have gone on to another task in between.
//
// JavaScript can be stopped only with its whole thread, so a lane holds tasks of one fate at a time. A task with a
// timeout has a fate of its own. Those under one signal have the same, if they also have the same grace and their
// parents the same fate. Any other task has its parent's.

#include <sstream>

#include "core/inbox.h"
#include "core/scheduler.h"
#include "core/task.h"

namespace ga {

namespace {

/// The finalizer of SplitMix64. Two different inputs give the same result once in 2^64 times.
uint64_t mix(uint64_t first, uint64_t second) {
  uint64_t bits = first * 0x9e3779b97f4a7c15 + second;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31U);
}

}  // namespace

uint64_t Task::findOwnFate() const {
  const Duration grace = rare_->grace.value_or(kGrace);
  if (grace >= kForever || !(has(TaskFlag::HasTimeout) || has(TaskFlag::HasSignal))) return 0;
  return mix(has(TaskFlag::HasTimeout) ? id_ : rare_->signal, static_cast<uint64_t>(grace.count()));
}

void Task::takeFate(uint64_t own) {
  const Guard guard(lock_);
  fate_ = mix(fate_, own);
  fateHolder_ = this;
}

Task* Task::stoppedHolder() const {
  Task* holder = fateHolder_;
  while (holder && !holder->stopped_.load()) holder = holder->parent_ ? holder->parent_->fateHolder_ : nullptr;
  return holder;
}

void Task::cancel() {
  if (!nested_ || mayBeForcedAlone()) {
    stop();
  } else {
    cancelTree();
  }
}

void Task::abort() {
  stopped_.store(true);
  stop();
}

void Task::stop() {
  cancelTree();
  const Guard guard(lock_);
  startGrace();
}

void Task::startTimeout(Starvation* lane) {
  const Guard guard(lock_);
  if (phase_ != Phase::Open) return;
  // A virtual clock stands still while anything is ready.
  if (lane && !scheduler().sequencer()) {
    rare_->starvation = lane;
    rare_->starvationSeen = lane->total();
  }
  timeOutAfter(rare_->timeout);
}

void Task::timeOutAfter(Duration delay) {
  rare_->timeoutTimer = scheduler().timers().after(delay, [self = Ref<Task>(this)] { self->timeOut(); });
}

void Task::takeStarvedTime(bool goesOn) {
  if (!rare_->starvation) return;
  const Duration total = rare_->starvation->total();
  rare_->owedTime += total - std::exchange(rare_->starvationSeen, total);
  if (!goesOn) rare_->starvation = nullptr;
}

void Task::timeOut() {
  std::ostringstream text;
  text << describe() << " ran longer than its timeout of ";
  {
    const Guard guard(lock_);
    if (phase_ == Phase::Ended) return;
    takeStarvedTime(true);
    if (rare_->owedTime > Duration::zero()) {
      timeOutAfter(std::exchange(rare_->owedTime, {}));
      return;
    }
    text << std::chrono::duration<double, std::milli>(rare_->timeout).count() << " ms";
    if (!isCancelled()) rare_->cancellationResult = {Outcome::Timeout, Message::ofText(text.str())};
    if (!rare_->grace) rare_->grace = kGraceAfterTimeout;
  }
  abort();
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
  rare_->graceTimer = timers.after(delay, [self = Ref<Task>(this)] { self->forceTree(); });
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

Task& Task::adoptStandIn(uint64_t id, Inbox& runner) {
  Task& standIn = *makeRef<Task>(id, function_, scheduler(), flagsOf(TaskFlag::Chore), Message()).leak();
  standIn.nested_ = true;
  standIn.begun_.store(true);
  standIn.runner_.store(&runner);
  adopt(standIn);
  return standIn;
}

void Task::forceTree() {
  const bool isWholeFate = stopped_.load() || has(TaskFlag::HasTimeout);
  for (std::vector<Held> left{Held(*this)}; !left.empty();) {
    const Held next = std::move(left.back());
    left.pop_back();
    if (Task* task = next.scope->asTask()) {
      Force none = Force::None;
      if (isWholeFate) task->force_.store(Force::Halt);
      task->force_.compare_exchange_strong(none, Force::Abandon);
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
