// What a lane does when one of its tasks waits. It runs the awaited task, or that task's queued
// descendants, on the same stack: the waiter could not go on before they end in any case. It takes
// nothing else, since an unrelated task that blocked on top would keep the waiter from going on.

#include "core/spin.h"
#include "lane/lane.h"
#include "lane/runtime.h"

namespace ga {

[[gnu::flatten]] bool Lane::linger(Future& future, Task* waiter, Help help, Wake& wake) {
  Scope* const work = help != Help::None && mayRunOnThisStack(waiter) ? future.work() : nullptr;
  Task* claimed = nullptr;
  seat.mayHelp.store(work != nullptr, std::memory_order_relaxed);  // Relaxed: read after the lane is tied.
  if (work) {
    if (!takeTurns()) {
      wake = Wake::Stopping;
      return true;
    }
    if (help != Help::Any && seat.askedToHelp.load()) help = Help::Any;  // There is no other lane for it.
    Task* const awaited = work->asTask();
    claimed = awaited && tryClaim(*awaited, help) ? awaited : claimDescendant(*work, help);
  }
  if (!claimed) {
    // Looking for descendants takes locks that their lane needs, so it is done sparingly.
    constexpr unsigned kPollsPerSearch = 16;
    unsigned polls = 0;
    spinUntil(patienceFor(work), [&] {
      if (work && ++polls % kPollsPerSearch == 0) claimed = claimDescendant(*work, help);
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

bool Lane::tryClaim(Task& task, Help help) {
  if (!mayReach(task) || !task.function().isSynchronous() || !isLoaded(task.function())) return false;
  if (help != Help::Any && task.function().has(Trait::WaitsForOthers)) return false;
  const TaskQueue* from = task.claim();
  if (!from) return false;
  if (from != &seat.queue) scheduler().counters().add(shard_, Counter::Steals);
  return true;
}

/// Breadth first and oldest first, which finds the largest piece of a divided problem.
Task* Lane::claimDescendant(Scope& root, Help help) {
  constexpr size_t kUsualVisits = 256;
  const bool rescuing = seat.askedToHelp.load() && seat.askedToHelp.exchange(false);
  const size_t mostVisits = rescuing ? SIZE_MAX : kUsualVisits;
  size_t visits = 0;
  Task* claimed = nullptr;
  std::vector<Scope::Held> scopes;
  const auto visit = [&](Scope& child) {
    Task* const task = child.asTask();
    if (task && tryClaim(*task, help)) {
      claimed = task;
    } else if (!task || mayReach(*task)) {
      scopes.emplace_back(child);
    }
    return !claimed && ++visits < mostVisits;
  };
  if (const Task* task = root.asTask(); task && !mayReach(*task)) return nullptr;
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
  const unsigned begun = seat.tasksBegun.load();
  if (std::exchange(begunAtLastPark_, begun) != begun) pool_.noteNewWait();
  if (loan_) {
    endStretch();
    stopSearching();
    setOnLongTask(false);
    handOverQueue();
    scheduler().counters().add(shard_, Counter::Suspensions);
    seat.executing.store(false);
    if (loan_->isLent()) loan_->park();
  }
  roleBeforeWait_ = pool_.tie(*this);
}

void Lane::resumeOwn() {
  if (!loan_) {
    pool_.setRole(*this, roleBeforeWait_);
    return;
  }
  // Once the loan is resumed the lane runs on, and may leave the scheduler.
  Scheduler& current = scheduler();
  const bool preemptive = current.isPreemptive();
  pool_.setRole(*this, roleBeforeWait_);
  seat.executing.store(true);
  loan_->resume();
  if (preemptive) pool_.balanceSlots(current);
}

}  // namespace ga
