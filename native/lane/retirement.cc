#include "lane/retirement.h"

#include <algorithm>

#include "runtime/runtime.h"

namespace ga {

void Retirement::advance(Stage stage) {
  if (stage <= stage_) return;
  stage_ = stage;
  // An arena's single lane goes on for as long as there is hope for its state.
  if (stage != Stage::Abandoning || !isSingleLane()) runtime_.pool().noteRetiring(seat_);
}

/// No other lane could take what the tasks of a single lane are waiting for.
Retirement::Intake Retirement::intakeWhileRetiring() const {
  if (stage_ == Stage::Halting || !isSingleLane() || countLive() == 0) return Intake::Nothing;
  return stage_ == Stage::Faulted && seat_.home.load()->keepsState() ? Intake::Children : Intake::Anything;
}

Ending::Cause Retirement::causeOfEnding() const {
  using enum Ending::Cause;
  if (stage_ == Stage::None) return Unneeded;
  return stage_ == Stage::Worn ? Worn : stage_ == Stage::Faulted ? Faulted : Abandoning;
}

void Retirement::loseState(const std::string& cause) {
  Scheduler* const home = seat_.home.load();
  if (std::exchange(hasState_, false) && home && home->keepsState()) home->loseState(cause);
}

void Retirement::fault(Handle culprit, const std::string& cause) {
  advance(Stage::Faulted);
  loseState(cause);
  if (culprit == kNoHandle) return;
  // Whatever its code goes on to do is then refused, as for any task that has been abandoned.
  const Result lost{Outcome::LaneLost, Message::ofText(cause)};
  Task& task = *running_[culprit].task;
  task.setCancellationResult(lost);
  task.cancelTree();
  abandon(culprit, lost);
  if (lastTurn_ == kNever) lastTurn_ = Clock::now();
  checkTurning();
}

void Retirement::abandon(Handle handle, const Result& result) {
  Task& task = *running_[handle].task;
  running_[handle].abandoned = Ref<Task>(&task);
  ++abandoned_;
  client_.handles().cleanUpAfter(task, result);
  if (task.isCancelled()) onCancelledEnd(task);
  task.end(Result(result));
}

/// Ending a single lane would cost its state, which a task that has stopped by itself must not.
void Retirement::onCancelledEnd(Task& task) {
  Task* const holder = task.stoppedHolder();
  if (!holder || isSingleLane()) return;
  if (!standIns_.empty() && running_[standIns_.back()].task->parent() == holder) return;
  standIns_.push_back(running_.add({&holder->adoptStandIn(client_.nextId(), seat_.address.inbox)}));
}

void Retirement::onTurn() {
  if (lastTurn_ != kNever) lastTurn_ = Clock::now();
  const bool hasOnlyStandIns = !standIns_.empty() && running_.size() == standIns_.size();
  if (hasOnlyStandIns && client_.handles().expected() == 0 && !client_.blocking().thread().expectsEvents()) {
    for (const Handle handle : std::exchange(standIns_, {})) running_.remove(handle).task->end({});
  }
  if (abandoned_ > 0 && !standIns_.empty() && countLive() == standIns_.size())
    halt("it was stopped by force, with a task that went on after its end");
}

bool Retirement::tryRecover() {
  if (stage_ != Stage::Abandoning || abandoned_ > 0 || !isSingleLane()) return false;
  stage_ = Stage::None;
  lastTurn_ = kNever;
  return true;
}

/// The time without a slot is not that of a task which keeps the event loop from turning.
void Retirement::onSlept(Duration time) {
  if (lastTurn_ != kNever) lastTurn_ = std::min(lastTurn_ + time, Clock::now());
}

void Retirement::attend() {
  if (stage_ == Stage::Halting) return;
  std::vector<Handle> forced;
  running_.forEach([&](Handle handle, const Running& running) {
    if (running.task && !running.abandoned && running.task->force() != Force::None) forced.push_back(handle);
  });
  const auto isUnforced = [this](Handle handle) { return running_[handle].task->force() == Force::None; };
  const auto unforcedStandIns = static_cast<size_t>(std::ranges::count_if(standIns_, isUnforced));
  if (!forced.empty() && forced.size() + unforcedStandIns >= countLive()) {
    halt("it was stopped by force, with a task that had been cancelled and went on");
    return;
  }
  for (const Handle handle : forced) {
    Task& task = *running_[handle].task;
    if (task.force() == Force::Halt && isSingleLane()) {
      halt("it was stopped by force, with " + task.describe() + ", which went on after its timeout or signal");
      return;
    }
    // The others of its fate are about to be forced too.
    if (task.force() == Force::Halt || std::ranges::count(standIns_, handle) > 0) continue;
    advance(Stage::Abandoning);
    if (lastTurn_ == kNever) lastTurn_ = Clock::now();
    if (mayAbandon(task)) abandon(handle, {Outcome::Cancelled});
  }
  checkTurning();
}

/// A loop promises that nothing writes to shared memory once it has settled, so it waits for the end of the lane. A
/// call or its child could get at such memory through a future, a channel or module state, so what counts is whether
/// the lane has ever had any.
bool Retirement::mayAbandon(Task& task) const {
  if (task.has(TaskFlag::Loop)) return false;
  if (!client_.maySeeSharedMemory()) return true;
  // A task that is stopped on its own, while the body that started it goes on, is that body's affair.
  for (Scope* scope = &task; scope && scope->isCancelled(); scope = scope->parent()) {
    const Task* const above = scope->asTask();
    if (above && (above->has(TaskFlag::Loop) || above->has(TaskFlag::Call) || above->has(TaskFlag::Item))) return false;
  }
  return true;
}

/// A cancelled task that never yields would keep its neighbours waiting for ever.
void Retirement::checkTurning() {
  if (!hasBegun()) lastTurn_ = kNever;
  if (lastTurn_ == kNever) return;
  const Duration left = lastTurn_ + kLongestAbandonedRun - Clock::now();
  if (left <= Duration::zero()) {
    halt("a task on it went on after it was cancelled or had failed, and its event loop did not turn for " +
         std::to_string(kLongestAbandonedRun / 1ms) + " ms. Stop such a task with a timeout or a signal, not cancel()");
    return;
  }
  runtime_.timers().cancel(turningTimer_);
  turningTimer_ = runtime_.timers().after(left, [&address = seat_.address] { address.summon(); });
}

void Retirement::halt(const std::string& cause) {
  if (stage_ == Stage::Halting) return;
  if (isDismissed()) forgetState();
  advance(Stage::Halting);
  loseState(cause);
  client_.setCauseOfDeath(cause);
  client_.blocking().thread().noteChildProcesses();
  runtime_.owner().orders().terminate(seat_.index);
  client_.blocking().until([this] { return seat_.terminated.load(); });
  client_.blocking().noteStopping();
}

void Retirement::end(const std::string& cause) {
  runtime_.timers().cancel(turningTimer_);
  for (const Handle handle : std::exchange(standIns_, {})) running_.remove(handle).task->end({});
  if (isDismissed()) return;
  advance(Stage::Halting);
  loseState(cause);
}

}  // namespace ga
