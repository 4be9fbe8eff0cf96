// What a lane does about tasks whose grace is over.
//
// JavaScript can be stopped only with its whole thread. So a lane that has nothing else halts, and
// has the owner terminate it. One that has other async tasks abandons the forced ones: they count as
// ended, whatever their code goes on to do. It then retires: it takes no further task, and halts after
// the last. A resident has no successor before that, so it takes what its tasks may be waiting for:
// children that no other resident could take, and after a while anything.

#include <algorithm>

#include "lane/lane.h"
#include "runtime/runtime.h"

namespace ga {

void Lane::attend() {
  address_.clearSummons();
  if (isHalting_) return;
  if (runtime_.owner().isAborting()) {
    stopAllTasks();
    // It may be in a callback that some task has left behind, with a slot or without.
    const bool endsAnyway = role() == Role::Idle || role() == Role::Leaving;
    if (!endsAnyway && running_.empty() && runtime_.owner().hasOnlyLanesLeft()) halt("shutdown() timed out");
    if (isHalting_) return;
  }

  std::vector<Handle> forced;
  bool isOneStack = false;
  running_.forEach([&](Handle handle, const Running& running) {
    // Only a resident has neighbours beside a waiter and the tasks on its stack.
    isOneStack = isOneStack || (running.onWaitingStack && !isResident());
    if (running.task && !running.abandoned && running.task->isForced()) forced.push_back(handle);
  });
  const auto isLoop = [&](Handle each) { return loopHeldUpBy(*running_[each].task) != nullptr; };
  const bool hasLoop = !standIns_.empty() || std::ranges::any_of(forced, isLoop);
  loopForcedAt_ = hasLoop ? std::min(loopForcedAt_, Clock::now()) : kNever;
  if (forced.empty() && !isRetiring_) return;
  if (abandoned_ + forced.size() == running_.size() || isOneStack) {
    halt("it was stopped by force, with a task that had been cancelled and went on");
    return;
  }
  if (!isRetiring_) retiringSince_ = lastTurn_ = Clock::now();
  for (const Handle handle : forced) abandon(handle);
  checkTurning();
}

/// The piece or stream item that must not end while the task's code runs, if any.
///
/// A loop promises that nothing writes to shared memory once it has settled. A call or its child could get at that
/// through a future, a channel or module state, so what counts is whether the lane has ever had any.
Task* Lane::loopHeldUpBy(Task& task) const {
  if (task.has(TaskFlag::Loop)) return &task;
  if (!maySeeSharedMemory()) return nullptr;
  // A task that is stopped on its own, while the body that started it goes on, is that body's affair.
  for (Scope* scope = &task; scope && scope->isCancelled(); scope = scope->parent()) {
    Task* const above = scope->asTask();
    if (!above) continue;
    if (above->has(TaskFlag::Call)) return above->parent()->asTask();
    if (above->has(TaskFlag::Loop) || above->has(TaskFlag::Item)) return above;
  }
  return nullptr;
}

void Lane::abandon(Handle handle) {
  Task& task = *running_[handle].task;
  isRetiring_ = true;
  if (Task* const loop = loopHeldUpBy(task); loop != &task) {
    running_[handle].abandoned = Ref<Task>(&task);
    ++abandoned_;
    if (loop) standIns_.emplace(handle, &loop->adoptStandIn(nextId()));
    handles_.cleanUpAfter(task, {Outcome::Cancelled});
    task.end({Outcome::Cancelled});
  }
  if (role() == Role::Sharing) pool_.setRole(*this, Role::Tied);
}

void Lane::noteTurnWhileRetiring() {
  lastTurn_ = Clock::now();
  // Well before the arena's children would fail for want of a lane.
  const bool isDue = holdsUpSuccessor() && lastTurn_ - retiringSince_ >= pool_.stallTimeout() / 2;
  if ((isDue || isReprieved_) && loopForcedAt_ == kNever) isRetiring_ = isReprieved_ = abandoned_ > 0;
}

/// The time without a slot is not that of a task which keeps the event loop from turning, unless it was preempted.
void Lane::onSlept(Duration time) {
  if (isRetiring_ && !isOverrunning()) lastTurn_ = std::min(lastTurn_ + time, Clock::now());
}

Lane::Intake Lane::intakeWhileRetiring() const {
  if (!holdsUpSuccessor()) return Intake::Nothing;
  if (servesOn()) return Intake::Anything;
  return scheduler().crew.areAllResidentsTied() ? Intake::Children : Intake::Nothing;
}

void Lane::onAbandonedEnd(Handle handle) {
  --abandoned_;
  if (const auto standIn = standIns_.extract(handle)) standIn.mapped()->end({});
}

/// An abandoned task that never yields would keep its neighbours waiting for ever, and so would a loop that they await.
void Lane::checkTurning() {
  if (abandoned_ == 0 && loopForcedAt_ == kNever) return;
  const Duration limit = pool_.stallTimeout();
  const Duration left = std::min(lastTurn_, loopForcedAt_) + limit - Clock::now();
  if (left <= Duration::zero() && loopForcedAt_ <= lastTurn_) {
    halt("the body of a cancelled loop on it did not end within " + std::to_string(limit / 1ms) +
         " ms. Pass the task's signal to what that body awaits");
    return;
  }
  if (left <= Duration::zero()) {
    halt("a task on it was cancelled, and its event loop did not turn for " + std::to_string(limit / 1ms) +
         " ms. Give tasks that may run on without an await the option { dedicated: true }");
    return;
  }
  runtime_.timers().cancel(turningTimer_);
  turningTimer_ = runtime_.timers().after(left, [this] { address_.summon(); });
}

void Lane::halt(std::string cause) {
  isHalting_ = true;
  setCauseOfDeath(std::move(cause));
  pool_.requestTermination(*this);
  blocking_.until([this] { return seat.terminated.load(); });
  blocking_.noteStopping();
}

}  // namespace ga
