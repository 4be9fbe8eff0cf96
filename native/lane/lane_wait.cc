// What a lane does when one of its tasks waits. It runs the awaited task, or that task's queued
// descendants, on the same stack: the waiter could not go on before they end in any case. It takes
// nothing else, since an unrelated task that blocked on top would keep the waiter from going on.

#include "core/spin.h"
#include "lane/lane.h"
#include "lane/runtime.h"

namespace ga {

[[gnu::flatten]] bool Lane::linger(Future& future, Task* waiter, bool mayHelp, Wake& wake) {
  Scope* const work = mayHelp && mayRunOnThisStack(waiter) ? future.work() : nullptr;
  Task* claimed = nullptr;
  seat.mayHelp.store(work != nullptr, std::memory_order_relaxed);  // Relaxed: read after the lane is tied.
  if (work) {
    if (!takeTurns()) {
      wake = Wake::Stopping;
      return true;
    }
    Task* const awaited = work->asTask();
    claimed = awaited && tryClaim(*awaited) ? awaited : claimDescendant(*work);
  }
  if (!claimed) {
    // Looking for descendants takes locks that their lane needs, so it is done sparingly.
    constexpr unsigned kPollsPerSearch = 16;
    unsigned polls = 0;
    spinUntil(patienceFor(work), [&] {
      if (work && ++polls % kPollsPerSearch == 0) claimed = claimDescendant(*work);
      return claimed || inbox().hasMail() || (loan_ && scheduler().isContended());
    });
    if (!claimed) return inbox().hasMail();
  }
  if (!scheduler().mayBegin()) {
    scheduler().putBack(*claimed);
  } else if (beginUnlessCancelled(*claimed)) {
    wake = Wake::Run;
  }
  return true;
}

bool Lane::mayRunOnThisStack(const Task* waiter) const {
  return waiter && !waiter->has(TaskFlag::Dedicated) && hold_ == Hold::None && role() == Role::Serving && !chore_ &&
         hasStackForTask() && scheduler().mayBegin() && visit_.isCurrent(scheduler());
}

bool Lane::tryClaim(Task& task) {
  if (!task.mayRunOnWaiter(scheduler()) || !task.function().isSynchronous() || !isLoaded(task.function())) return false;
  const TaskQueue* from = task.claim();
  if (!from) return false;
  if (from != &seat.queue) scheduler().counters().add(shard_, Counter::Steals);
  return true;
}

/// Breadth first and oldest first, which finds the largest piece of a divided problem.
Task* Lane::claimDescendant(Scope& root) {
  constexpr size_t kUsualVisits = 256;
  const bool rescuing = seat.askedToHelp.load() && seat.askedToHelp.exchange(false);
  const size_t mostVisits = rescuing ? SIZE_MAX : kUsualVisits;
  size_t visits = 0;
  Task* claimed = nullptr;
  std::vector<Scope::Held> scopes;
  const auto visit = [&](Scope& child) {
    Task* const task = child.asTask();
    if (task && tryClaim(*task)) {
      claimed = task;
    } else if (!task || task->mayRunOnWaiter(scheduler())) {
      scopes.emplace_back(child);
    }
    return !claimed && ++visits < mostVisits;
  };
  if (const Task* task = root.asTask(); task && !task->mayRunOnWaiter(scheduler())) return nullptr;
  root.visitChildren(visit);
  for (size_t i = 0; i < scopes.size() && !claimed && visits < mostVisits; ++i) scopes[i].scope->visitChildren(visit);

  return claimed;
}

/// How long to keep the slot in the hope that the wait ends.
Duration Lane::patienceFor(Scope* work) const {
  if (!work) return kSpinTime;
  const Task* const task = work->asTask();
  if (task && !task->isOn(&scheduler())) return kSpinTime;
  if (scheduler().slots() == 1) return Duration::zero();
  // Giving up the slot would start a new lane, which takes far longer and then runs cold code.
  return (!task || task->isRunning()) && !pool_.hasIdleLane() ? kSlice : kSpinTime;
}

void Lane::parkOwn() {
  if (std::exchange(begunAtLastPark_, tasksBegun_) != tasksBegun_) pool_.noteNewWait();
  if (loan_) {
    stopSearching();
    setOnLongTask(false);
    handOverQueue();
    scheduler().counters().add(shard_, Counter::Suspensions);
    seat.executing.store(false);
    loan_->park();
  }
  roleBeforeWait_ = pool_.tie(*this);
}

void Lane::resumeOwn() {
  pool_.setRole(*this, roleBeforeWait_);
  if (!loan_) return;
  seat.executing.store(true);
  loan_->resume();
}

}  // namespace ga
