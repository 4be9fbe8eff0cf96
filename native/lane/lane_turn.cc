// A lane's event loop runs callbacks of tasks only while the lane holds a slot. Each turn ends here:
// the lane serves its queues, gives the slot back, sleeps on the loop's descriptor in the loop's
// place, and takes a slot again before the loop handles what woke it.

#include <climits>

#include "core/spin.h"
#include "lane/lane.h"
#include "pool/demand.h"
#include "pool/naps.h"
#include "runtime/runtime.h"

namespace ga {
namespace {

/// The sooner of an event loop's timeout and a duration.
int soonerTimeout(int timeoutMs, Duration other) {
  const auto otherMs = std::clamp<int64_t>(std::chrono::ceil<std::chrono::milliseconds>(other).count(), 0, INT_MAX);
  return static_cast<int>(timeoutMs < 0 ? otherMs : std::min<int64_t>(timeoutMs, otherMs));
}

}  // namespace

bool Lane::turn() {
  if (address_.isSummoned()) attend();
  watchRetirement();
  if (isStopping()) return false;
  if (role() == Role::Away) pool_.setRole(seat_, Role::Idle);
  serveScheduler();
  if (!slot_) {
    if (role() != Role::Leaving) sleepIdle();
    // A callback may take any time, so the lane cannot be counted on while its loop runs them.
    while (!slot_ && !isStopping() && role() != Role::Leaving && !pool_.goAway(seat_)) serveScheduler();
    if (role() == Role::Away && address_.inbox.hasMail()) thread().serve();
  }
  if (role() == Role::Leaving && !isStopping()) sleepWhileLeaving();
  return false;
}

void Lane::watchRetirement() {
  if (!retirement_.isWatchful()) return;
  retirement_.onTurn();
  if (ending_.mayBeCalledOff() && retirement_.tryRecover()) ending_.callOff();
  if (running_.empty()) onEmptied();
}

void Lane::serveScheduler() {
  if (Ref<Loan> offered = !slot_ && role() == Role::Serving ? pool_.takeOfferedLoan(seat_) : nullptr) {
    searching_ = true;  // The pool has counted it.
    if (!retirement_.hasBegun()) visit_.planSetup(scheduler(), seat_.tenure());
    slot_.take(std::move(offered));
  }
  slot_.readClock();
  if (slot_ && slot_.restartStretch()) serveSlice();
}

void Lane::serveSlice() {
  sliceEnd_ = slot_.now() + kSlice;
  if (slot_.now() >= fairPickDue_) {
    fairPickDue_ = sliceEnd_;
    picker_.beFair();
  }
  for (;;) {
    reviseRole();  // Callbacks and tasks may have ended others.
    if (place_.hasMailToServe() || seesWork()) {
      if (slot_.now() >= sliceEnd_) break;
      place_.leave();
      if (address_.inbox.hasMail()) foreseeOverrun();
      hasJustBegun_ = false;
      thread().serve();
      slot_.readClock();
      watchRetirement();
      if (isStopping() || (slot_.isOverrunning() && !slot_.restartStretch())) return;
      if (slot_.now() < sliceEnd_) continue;
      reviseRole();
      break;
    }
    if (running_.empty() && role() != Role::Serving) {
      // It has stayed for a task that another lane has taken.
      picker_.leaveCompany(scheduler());
      pool_.setRole(seat_, Role::Serving);
      continue;
    }
    yieldFloor();
    if (retirement_.hasOnlyAbandoned()) {
      const Duration limit = ending_.advance(retirement_.causeOfEnding());
      if (!thread().isStopping()) sleepWithTasks(limit);
      return;
    }
    if (!running_.empty() && thread().timeout() == 0) break;
    if (spinForWork()) {
      if (place_.hasMailToServe() || seesWork()) continue;
      break;
    }
    if (!running_.empty()) {
      sleepWithTasks();
      return;
    }
    if (nap()) continue;
    if (leaveScheduler()) return;
  }
  if (!running_.empty() || !pool_.isWantedElsewhere(scheduler()) || !leaveScheduler()) {
    if (slot_.takeTurns()) foreseeOverrun();
  }
}

void Lane::reviseRole() {
  Scheduler& current = scheduler();
  Role next = role();
  const bool isLoading = hold_ == Hold::Loading || hold_ == Hold::Loaded;
  const bool willServeOn = isLoading || (visit_.isInChore() && running_.size() == 1);
  if (running_.empty()) {
    if (!staysForAsync()) {
      next = Role::Serving;
      picker_.leaveCompany(current);
    } else if (picker_.isHost()) {
      next = Role::Tied;
    }
    window_.reset();
  } else if (intake() == Intake::Nothing || hold_ == Hold::Exclusive || (willServeOn && handles_.expected() > 0)) {
    next = Role::Tied;
  } else if (!willServeOn) {
    next = picker_.isKeptApart() ? Role::Tied : Role::Sharing;
    if (picker_.isKeptApart()) picker_.host(current);
  }
  if (next != role()) {
    hasBeenTied_ = hasBeenTied_ || next == Role::Tied;
    stopServing();
    pool_.setRole(seat_, next);
  }
  if (takesAsync()) reviseWindow();
}

void Lane::reviseWindow() {
  const Scheduler& current = scheduler();
  // A further lane is a better home for a task than a fuller window, if one can be had.
  const bool limiting = hold_ == Hold::None && !visit_.isInChore() && picker_.asyncWork(current) > 0 &&
                        !window_.hasRoom(asyncLoad()) &&
                        (picker_.isHost() || !expectsLaneForAsync(pool_.seats(), current));
  window_.review(slot_.now(), asyncLoad(), limiting);
}

void Lane::yieldFloor() {
  Director* const director = Director::of(scheduler());
  if (director && hold_ != Hold::Loading) place_.yield(*director, !running_.empty(), thread());
}

/// True if there is something to do, for the lane or for its event loop.
bool Lane::spinForWork() {
  Scheduler& current = scheduler();
  const bool hasTasks = !running_.empty();
  if (!hasTasks) {
    if (visit_.isEnding() || retirement_.hasBegun()) return false;
    // Spinners take CPU time from those who have work, so half the slots at most may spin.
    const bool enoughSpin = !searching_ && 2 * current.crew.searching.load() >= current.slots();
    if (enoughSpin || isOverstaffed(current)) return false;
    setSearching(true);
    // With every CPU taken, this lane has probably got its own from the thread that waits for the result.
    if (current.crew.overrunning.load() > 0) std::this_thread::yield();
  }
  const Time start = Clock::now();
  bool found = false;
  spinUntil(kSpinTime, [&] {
    found = place_.hasMailToServe() || seesWork() || (hasTasks && thread().poll(0));
    return found || current.isContended() || (!hasTasks && pool_.isShort());
  });
  if (hasTasks) window_.addIdleTime(Clock::now() - start);
  return found;
}

/// True if there is something to do. pool/naps.h has the protocol.
bool Lane::nap() {
  Scheduler& current = scheduler();
  const auto mayNap = [&] { return !pool_.isShort() && allowsNaps(current); };
  // Observers are told at once that the lane has left, and callbacks that tasks have left behind are not put off.
  if (visit_.isOpen() || retirement_.hasBegun() || isStopping() || !mayNap() || thread().timeout() == 0) return false;
  setOnLongTask(false);
  const bool isAlive = napWhile([&] { return !seesWork() && !address_.isSummoned() && mayNap(); });
  // The task that it was woken for comes before the event loop's turn.
  sliceEnd_ = std::max(sliceEnd_, slot_.now() + Duration(1));
  return isAlive && (searching_ || seesWork());
}

/// Afterwards the lane is searching if it has been called. False if the thread is being terminated.
bool Lane::napWhile(const std::function<bool()>& isUnwanted) {
  Scheduler& current = scheduler();
  slot_.endStretch();
  setSearching(false);
  current.onSlotsTaken(-1);
  beginNap(seat_, current);
  address_.doorbell.arm(Doorbell::State::Blocked);
  if (seat_.napsOn.load() && isUnwanted()) address_.doorbell.sleepUntil(Clock::now() + kNapTime);
  address_.doorbell.disarm();
  searching_ = !endNap(seat_, current);
  current.onSlotsTaken(1);
  slot_.readClock();
  return slot_.restartStretch();
}

bool Lane::leaveScheduler() {
  if (visit_.isOpen() && !visit_.isEnding()) visit_.beginToEnd();
  if (visit_.hasChores()) return false;
  visit_.end(scheduler());
  picker_.leaveCompany(scheduler());
  yieldFloor();
  stopServing();
  slot_.giveBack();
  seat_.function.store(nullptr);
  idleSince_ = Clock::now();
  pool_.setRole(seat_, retirement_.hasBegun() ? Role::Leaving : Role::Idle);
  return true;
}

void Lane::sleepIdle() {
  const Scheduler* const home = seat_.home.load();
  // Results that are still to come may have callbacks here.
  const bool stays = handles_.expected() > 0 || (home && home->crew.extraLanes.load() == 0);
  const Duration left = stays ? kForever : idleSince_ + pool_.idleTimeout() - Clock::now();
  if (left <= Duration::zero() || retirement_.hasBegun()) {
    const bool isIdle = retirement_.hasBegun() || !ending_.hasLiveHandles();
    if (!isIdle || !pool_.leaveIfUnneeded(seat_)) idleSince_ = Clock::now() + kSpareCheck;
    return;
  }
  address_.doorbell.arm(Doorbell::State::InEventLoop);
  if (seat_.role.load() == Role::Idle && !address_.inbox.hasMail() && !address_.isSummoned())
    thread().poll(soonerTimeout(thread().timeout(), left));
  address_.doorbell.disarm();
}

void Lane::sleepWhileLeaving() {
  if (address_.inbox.hasMail()) thread().serve();
  const Duration limit = ending_.advance(retirement_.causeOfEnding());
  address_.doorbell.arm(Doorbell::State::InEventLoop);
  const bool maySleep = !address_.inbox.hasMail() && !address_.isSummoned();
  if (maySleep && thread().poll(soonerTimeout(thread().timeout(), limit))) ending_.noteEvent();
  address_.doorbell.disarm();
}

void Lane::sleepWithTasks(Duration limit) {
  Scheduler& current = scheduler();
  const bool isOpen = takesAsync() && hold_ == Hold::None && !visit_.isInChore() && intake() != Intake::Nothing;
  slot_.giveBack();
  pool_.overruns().balanceSlots(current);
  const Time start = Clock::now();
  const bool expectsOnlyTasks = handles_.expected() > 0 && handles_.expected() == handles_.keepingAlive();
  seat_.waitsFor.store(expectsOnlyTasks ? WaitsFor::Tasks : WaitsFor::Anything);
  address_.doorbell.arm(Doorbell::State::InEventLoop);
  int timeout = limit == kForever ? thread().timeout() : soonerTimeout(thread().timeout(), limit);
  // Listening first and looking second, as a submitter pushes first and looks for listeners second.
  if (isOpen && !picker_.isHost()) {
    current.crew.listening.fetch_add(1);
    seat_.listening.store(true);
  }
  const bool isWorkQueued = isOpen && picker_.asyncWork(current) > 0;
  if (isWorkQueued) {
    stopListening(seat_, current);
    timeout = soonerTimeout(timeout, seesWork() ? Duration::zero() : kWindowReview);
  }
  if (!place_.hasMailToServe() && !address_.isSummoned()) {
    const bool wakesByItself = isWorkQueued || hold_ == Hold::Loading || limit != kForever || thread().expectsEvents();
    if (!wakesByItself) address_.doorbell.noteHelpless();
    thread().poll(timeout);
  }
  address_.doorbell.disarm();
  stopListening(seat_, current);
  const Duration slept = Clock::now() - start;
  window_.addIdleTime(slept);
  retirement_.onSlept(slept);
  slot_.request();
}

// A resident goes on taking tasks, since there may be no other lane for those that the waiter needs.
void Lane::bury() {
  if (!seat_.isResident()) {
    seat_.isBuried.store(true);
    roleBeforeBurial_ = role();
  }
  thread().runLoopOnce();
}

void Lane::unbury() {
  if (seat_.isBuried.exchange(false) && role() != roleBeforeBurial_) pool_.setRole(seat_, roleBeforeBurial_);
}

void Lane::turnUnderWaiter() {
  if (address_.isSummoned()) attend();
  sliceEnd_ = slot_.readClock() + kSlice;
  if (!slot_.restartStretch()) return;
  reviseRole();
  if (place_.hasMailToServe() || seesWork()) {
    place_.leave();
    hasJustBegun_ = false;
    thread().serve();
  } else if (thread().timeout() != 0) {
    yieldFloor();
    sleepWithTasks();
  }
  if (!isStopping() && slot_.takeTurns()) thread().runLoopOnce();
}

}  // namespace ga
