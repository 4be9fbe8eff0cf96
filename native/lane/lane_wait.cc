// What a lane does when one of its tasks waits: it runs what that is waiting for, or gives up its slot.

#include "core/spin.h"
#include "lane/lane.h"
#include "lane/stack_picker.h"
#include "pool/naps.h"
#include "runtime/runtime.h"

namespace ga {

[[gnu::flatten]] bool Lane::linger(Future& future, Task* waiter, Help help, Wake& wake) {
  Scope* const work = help != Help::None && mayRunOnThisStack(waiter) ? future.work() : nullptr;
  const bool mayStay = help != Help::AtHand;
  std::optional<StackPicker> picker;
  Task* claimed = nullptr;
  seat_.mayHelp.store(work != nullptr, std::memory_order_relaxed);  // Relaxed: read after the lane is tied.
  if (work) {
    Scheduler& current = scheduler();
    const bool areOthersQueued = !current.isPreemptive() && current.queued() > 0;
    if (areOthersQueued || othersQueuedSince_ != kNever) letOthersIn(areOthersQueued);
    if (!slot_.takeTurns()) {
      wake = Wake::Stopping;
      return true;
    }
    // There can be no other lane for it.
    if (help == Help::SelfSufficient && seat_.askedToHelp.load() &&
        pool_.seats().allowed() == pool_.seats().mostShared())
      help = Help::Any;
    picker.emplace(*this, seat_, shard_, *waiter, help);
    claimed = mayStay ? picker->claim(*work) : picker->claimItself(*work);
  }
  if (!claimed && !mayStay) return false;
  if (!claimed && waiter && help != Help::None && seat_.isResident() && isOnlyLaneFor(future)) {
    wake = refuseWait("it blocks the only lane of its arena, which " + future.describe() +
                      " needs. Await that from an async task, start it in another arena, or give this one more lanes");
    return true;
  }
  if (!claimed && !picker) spinUntil(kSpinTime, [this] { return address_.inbox.hasMail() || isSlotWanted(); });
  if (!claimed && picker) claimed = standBy(future, *waiter, *picker);
  if (!claimed) {
    if (address_.inbox.hasMail() || isStopping()) return true;
    seat_.waitsFor.store(future.work() ? WaitsFor::Tasks : future.isSleep() ? WaitsFor::Time : WaitsFor::Anything);
    if (track_.isOn()) track_.markWait(future);
    return false;
  }
  if (!scheduler().mayBegin()) {
    scheduler().putBack(*claimed);
  } else if (beginUnlessCancelled(*claimed)) {
    wake = Wake::Run;
  }
  return true;
}

bool Lane::mayRunOnThisStack(const Task* waiter) const {
  return waiter && !waiter->has(TaskFlag::Dedicated) && !waiter->isCancelled() && hold_ == Hold::None &&
         (role() == Role::Serving || hasSteppedAside_ || seat_.isResident()) && !visit_.isInChore() &&
         hasStackForTask() && scheduler().mayBegin() && visit_.isCurrent(scheduler(), seat_.tenure());
}

/// An arena does not preempt, and a waiter that runs its children itself never gives up its slot. Once it no longer
/// counts as serving, a further lane is recruited, and the two take turns at its waits.
void Lane::letOthersIn(bool areQueued) {
  Scheduler& current = scheduler();
  if (!areQueued) {
    othersQueuedSince_ = kNever;
    if (std::exchange(hasSteppedAside_, false) && role() == Role::Tied) pool_.setRole(seat_, Role::Serving);
    return;
  }
  if (role() != Role::Serving || current.vacancies() > 0 || !pool_.seats().hasLaneToSpare(current)) return;
  const Time now = slot_.readClock();
  othersQueuedSince_ = std::min(othersQueuedSince_, now);
  const Duration patience = current.queued() > LengthyQueue::kFew ? kPatienceInBatch : kArenaPatience;
  if (now - othersQueuedSince_ < patience * (1 + current.crew.tied.load() / current.slots())) return;
  hasSteppedAside_ = true;
  setOnLongTask(false);
  pool_.setRole(seat_, Role::Tied);
}

/// For a future whose task could not be run on this stack.
bool Lane::isOnlyLaneFor(Future& future) const {
  Scope* const work = future.work();
  const Task* const task = work ? work->asTask() : nullptr;
  return task && slot_ && scheduler().hasSingleLane() && scheduler().mayBegin() && task->isOn(&scheduler()) &&
         task->isQueued();
}

/// Keeps the slot while another lane runs what is awaited, and returns a descendant of that if one turns up. Giving the
/// slot up would leave that descendant to a further lane, which has to start and then runs cold code.
Task* Lane::standBy(Future& future, Task& waiter, StackPicker& picker) {
  Scheduler& current = scheduler();
  Inbox& inbox = address_.inbox;
  Scope& work = *future.work();
  const Task* const awaited = work.asTask();
  const bool isHere = !awaited || awaited->isOn(&current);
  if (isHere && current.slots() == 1) return nullptr;
  const bool mayLeadOn = !awaited || (awaited->mayRunOnWaiter(current) && !awaited->function().isAsync());
  const auto isUndisturbed = [&] {
    return !inbox.hasMail() && !inbox.isAlerted() && !address_.isSummoned() && !picker_.seesAny(current);
  };

  // A nap ends its stretch. Tasks from outside should not have to wait a quantum again for that.
  const bool wasOverrunning = slot_.isOverrunning();
  Task* claimed = nullptr;
  for (const Time end = Clock::now() + kWaiterPatience;;) {
    // Looking for descendants takes locks that their lane needs, so it is done sparingly.
    constexpr unsigned kPollsPerSearch = 16;
    unsigned polls = 0;
    const bool hadOtherWork = picker_.seesAny(current) || current.asyncWork() > 0;
    const bool isOver = spinUntil(kSpinTime, [&] {
      if (polls++ % kPollsPerSearch == 0) claimed = picker.claim(work);
      return claimed || inbox.hasMail() || isSlotWanted();
    });
    inbox.clearAlert();
    if (isOver || !mayLeadOn || role() != Role::Serving || !allowsStandingBy(current) || pool_.isShort() ||
        address_.isSummoned() || waiter.isCancelledBeforeSleep() || Clock::now() >= end ||
        (hadOtherWork && (picker_.seesAny(current) || current.asyncWork() > 0)))
      break;
    inbox.await(&future);
    const bool isAlive = napWhile(isUndisturbed);
    inbox.await(nullptr);
    if (!isAlive) break;
  }
  if (wasOverrunning && !isStopping()) slot_.foreseeOverrun();
  if (searching_) {
    setSearching(false);
    pool_.patrolSoon();  // Whoever has called it may have had other work in mind.
  }
  return claimed;
}

/// Tasks that are queued go first: the future is a task that calls nothing, and queues behind them.
Handle Lane::yieldNow(Task* running, bool mayBlock) {
  if (!running || blocking_.entered() || isStopping() || Director::of(scheduler()))
    return Client::yieldNow(running, mayBlock);
  Scheduler& current = scheduler();
  if (mayBlock) seat_.begunAtYield.store(seat_.tasksBegun.load());
  const bool hasLane = mayBlock && !current.isPaused() && pool_.seats().hasLaneToSpare(current);
  const bool behindSynchronous = hasLane && picker_.seesSynchronous(current);
  const bool takesMarker = !mayBlock && intake() == Intake::Anything;
  if (behindSynchronous || ((hasLane && current.asyncWork() > 0) || (takesMarker && picker_.asyncWork(current) > 0))) {
    const TaskFlags flags = flagsOf(TaskFlag::Yield, TaskFlag::Chore);
    const Ref<Task> marker =
        makeRef<Task>(nextId(), runtime_.yieldMarker(!behindSynchronous), current, flags, Message());
    const Handle handle = expect(marker, Interest::Waits);
    marker->start(running, false, nullptr);
    return handle;
  }
  if (current.isContended()) {
    slot_.giveBack();
    slot_.request();
  }
  const Ref<Future> done = makeRef<Future>();
  const Handle handle = expect(done, Interest::Waits);
  done->settle({running->isCancelled() ? Outcome::Cancelled : Outcome::Nothing});
  return handle;
}

void Lane::parkOwn() {
  const unsigned begun = seat_.tasksBegun.load();
  if (std::exchange(begunAtLastPark_, begun) != begun) pool_.supply().hasNewWait.store(true);
  hasBeenTied_ = true;
  if (slot_) {
    slot_.park();
    stopServing();
    scheduler().counters().add(shard_, Counter::Suspensions);
  }
  roleBeforeWait_ = pool_.tie(seat_);
}

void Lane::resumeOwn() {
  seat_.waitsFor.store(WaitsFor::Anything);
  const bool hasSlot = static_cast<bool>(slot_);
  pool_.setRole(seat_, roleBeforeWait_);
  if (hasSlot) slot_.resume();
}

void Lane::onSlotBack() {
  slot_.onLent();
  seat_.executing.store(!running_.empty(), std::memory_order_relaxed);  // Relaxed: only statistics read it.
  if (track_.isOn()) track_.showAgain();
  foreseeOverrun();
}

}  // namespace ga
