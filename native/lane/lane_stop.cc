// What a lane does about tasks whose grace is over.
//
// JavaScript can be stopped only with its whole thread. So a lane that has nothing else halts, and
// has the owner terminate it. One that has other async tasks abandons the forced ones: they count as
// ended, whatever their code goes on to do. It then takes no further task, and halts after the last.

#include "lane/lane.h"
#include "lane/runtime.h"

namespace ga {

void Lane::attend() {
  clearSummons();
  if (isHalting_) return;
  if (runtime().owner().isAborting()) {
    stopAllTasks();
    // It may be in a callback that some task has left behind, with a slot or without.
    const bool endsAnyway = role() == Role::Idle || role() == Role::Leaving;
    if (!endsAnyway && running_.empty() && runtime().owner().hasOnlyLanesLeft()) halt("shutdown() timed out");
    if (isHalting_) return;
  }

  std::vector<Handle> forced;
  bool isOneStack = false;
  running_.forEach([&](Handle handle, const Running& running) {
    isOneStack = isOneStack || running.onWaitingStack;
    if (running.task && !running.abandoned && running.task->isForced()) forced.push_back(handle);
  });
  if (forced.empty() && !isRetiring_) return;
  if (abandoned_ + forced.size() == running_.size() || isOneStack) {
    halt("it was stopped by force, with a task that had been cancelled and went on");
    return;
  }
  if (!isRetiring_) lastTurn_ = Clock::now();
  for (const Handle handle : forced) abandon(handle);
  checkTurning();
}

void Lane::abandon(Handle handle) {
  Task& task = *running_[handle].task;
  running_[handle].abandoned = Ref<Task>(&task);
  ++abandoned_;
  isRetiring_ = true;
  cleanUpAfter(task, {Outcome::Cancelled});
  task.end({Outcome::Cancelled});
  if (role() == Role::Sharing) pool_.setRole(*this, Role::Tied);
}

/// An abandoned task that never yields would keep its neighbours waiting for ever.
void Lane::checkTurning() {
  if (!isOverrunning() && !(loan_ && loan_->isLent())) lastTurn_ = Clock::now();  // It is waiting for a slot.
  const Duration limit = pool_.stallTimeout();
  const Duration left = lastTurn_ + limit - Clock::now();
  if (left <= Duration::zero()) {
    halt("a task on it was cancelled, and its event loop did not turn for " + std::to_string(limit / 1ms) +
         " ms. Give tasks that may run on without an await the option { dedicated: true }");
    return;
  }
  runtime().timers().cancel(turningTimer_);
  turningTimer_ = runtime().timers().after(left, [this] { summon(); });
}

void Lane::halt(std::string cause) {
  isHalting_ = true;
  setCauseOfDeath(std::move(cause));
  pool_.requestTermination(*this);
  block([this] { return seat.terminated.load(); });
  noteStopping();
}

}  // namespace ga
