// What a lane does when one of its tasks waits. It runs the awaited task, or that task's queued
// descendants, on the same stack: the waiter could not go on before they end in any case. It takes
// nothing else, since an unrelated task that blocked on top would keep the waiter from going on.

#include "core/spin.h"
#include "lane/lane.h"
#include "runtime/runtime.h"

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
  if (!claimed && waiter && help != Help::None && isResident() && isOnlyLaneFor(future)) {
    wake = refuseWait("it blocks the only lane of its arena, which " + future.describe() +
                      " needs. Await that from an async task, start it in another arena, or give this one more lanes");
    return true;
  }
  if (!claimed) {
    // Looking for descendants takes locks that their lane needs, so it is done sparingly.
    constexpr unsigned kPollsPerSearch = 16;
    unsigned polls = 0;
    spinUntil(patienceFor(work), [&] {
      if (work && ++polls % kPollsPerSearch == 0) claimed = claimDescendant(*work, help);
      return claimed || address_.inbox.hasMail() || (loan_ && scheduler().isContended());
    });
    if (!claimed) {
      const bool isOver = address_.inbox.hasMail();
      if (!isOver && isTraced()) scheduler().timeline().mark(loan_->slot(), "wait", future.describe());
      return isOver;
    }
  }
  if (!scheduler().mayBegin()) {
    scheduler().putBack(*claimed);
  } else if (beginUnlessCancelled(*claimed)) {
    wake = Wake::Run;
  }
  return true;
}

bool Lane::mayRunOnThisStack(const Task* waiter) const {
  return waiter && !waiter->has(TaskFlag::Dedicated) && hold_ == Hold::None &&
         (role() == Role::Serving || (role() == Role::Sharing && isResident()) || holdsUpSuccessor()) && !chore_ &&
         hasStackForTask() && scheduler().mayBegin() && visit_.isCurrent(scheduler(), tenure());
}

/// For a future whose task could not be run on this stack.
bool Lane::isOnlyLaneFor(Future& future) const {
  Scope* const work = future.work();
  const Task* const task = work ? work->asTask() : nullptr;
  return task && scheduler().ownLanes() == 1 && scheduler().mayBegin() && task->isOn(&scheduler()) && task->isQueued();
}

bool Lane::tryClaim(Task& task, Help help) {
  if (!mayReach(task)) return false;
  const Function& function = task.function();
  const bool isSafe =
      function.isSynchronous() && isLoaded(function) && (help == Help::Any || !function.has(Trait::WaitsForOthers));
  if (!isSafe && !isLastResident()) return false;
  const TaskQueue* from = task.claim();
  if (!from) return false;
  if (from != &seat.queue) scheduler().noteSteal(task, shard_);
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
  // A piece of a loop ends, or offers half of what it has left, after a short chunk.
  if (task && task->has(TaskFlag::Piece) && task->isRunning()) return kWaiterPatience;
  // Giving up the slot would start a new lane, which takes far longer and then runs cold code.
  return (!task || task->isRunning()) && !pool_.hasIdleLane() ? kWaiterPatience : kSpinTime;
}

/// Tasks that are queued go first: the future is a task that calls nothing, and queues behind them.
Handle Lane::yieldNow(Task* running, bool mayBlock) {
  if (!running || blocking_.entered() || director() || isStopping()) return Client::yieldNow(running, mayBlock);
  Scheduler& current = scheduler();
  if (mayBlock) seat.begunAtYield.store(seat.tasksBegun.load());
  const bool hasLane = mayBlock && !current.isPaused() && pool_.hasLaneToSpare(current);
  const bool behindSynchronous = hasLane && picker_.seesSynchronous(current);
  if (behindSynchronous || ((hasLane || (!mayBlock && !isWindingDown())) && current.asyncWork() > 0)) {
    const TaskFlags flags = flagsOf(TaskFlag::Yield, TaskFlag::Chore);
    const Ref<Task> marker =
        makeRef<Task>(nextId(), runtime_.yieldMarker(!behindSynchronous), current, flags, Message());
    const Handle handle = expect(marker, Interest::Waits);
    marker->start(running, false, nullptr);
    return handle;
  }
  if (current.isContended()) {
    giveBackSlot();
    requestSlot();
  }
  const Ref<Future> done = makeRef<Future>();
  const Handle handle = expect(done, Interest::Waits);
  done->settle({running->isCancelled() ? Outcome::Cancelled : Outcome::Nothing});
  return handle;
}

void Lane::parkOwn() {
  const unsigned begun = seat.tasksBegun.load();
  if (std::exchange(begunAtLastPark_, begun) != begun) {
    pool_.noteNewWait();
    if (isResident()) scheduler().crew.isRescueDue.store(true);
  }
  if (loan_) {
    endStretch();
    stopServing();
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
