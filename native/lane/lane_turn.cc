// A lane's event loop runs callbacks of tasks only while the lane holds a slot. Each turn ends here:
// the lane serves its queues, gives the slot back, sleeps on the loop's descriptor in the loop's
// place, and takes a slot again before the loop handles what woke it.

#include <climits>

#include "core/spin.h"
#include "lane/lane.h"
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
  if (isRetiring_) noteTurnWhileRetiring();
  if (address_.isSummoned() || (isRetiring_ && running_.size() == abandoned_)) attend();
  if (isStopping()) return false;
  if (role() == Role::Away) pool_.setRole(*this, Role::Idle);
  serveScheduler();
  if (!loan_) {
    sleepIdle();
    // A callback may take any time, so the lane cannot be counted on while its loop runs them.
    while (!loan_ && !isStopping() && role() != Role::Leaving && !pool_.leaveIdle(*this, Role::Away)) serveScheduler();
    if (role() == Role::Away && address_.inbox.hasMail()) thread().serve();
  }
  if (role() == Role::Leaving) thread().exit();
  return false;
}

void Lane::serveScheduler() {
  if (!loan_) takeOfferedSlot();
  now_ = Clock::now();
  if (loan_ && restartStretch()) serveSlice();
}

void Lane::serveSlice() {
  sliceEnd_ = now_ + kSlice;
  if (now_ >= fairPickDue_) {
    fairPickDue_ = sliceEnd_;
    picker_.beFair();
  }
  reviseRole();  // Callbacks may have ended tasks since the last turn.
  for (;;) {
    if (hasMailToServe() || seesWork()) {
      leaveLine();
      if (address_.inbox.hasMail()) foreseeOverrun();
      hasJustBegun_ = false;
      thread().serve();
      now_ = Clock::now();
      if (isStopping() || (isOverrunning() && !restartStretch())) return;
      reviseRole();
      if (now_ < sliceEnd_) continue;
      break;
    }
    yieldFloor();
    if (isRetiring_ && running_.size() == abandoned_) return;
    if (!running_.empty() && thread().timeout() == 0) break;
    if (spinForWork()) {
      if (hasMailToServe() || seesWork()) continue;
      break;
    }
    if (!running_.empty()) {
      sleepWithTasks();
      return;
    }
    if (nap()) continue;
    if (leaveScheduler()) return;
  }
  if (!running_.empty() || isRetiring_ || !pool_.isWantedElsewhere(scheduler()) || !leaveScheduler()) {
    if (takeTurns()) foreseeOverrun();
  }
}

void Lane::reviseRole() {
  Role next = role();
  const bool willServeOn = hold_ == Hold::Loading || (chore_ && running_.size() == 1);
  if (running_.empty() && !isRetiring_) {
    // Staying spares the pool a search for another lane to take the async tasks.
    const bool stays = next == Role::Sharing && scheduler().asyncWork() > 0 && !scheduler().hasDedicatedChildren();
    if (!stays || visit_.isEnding() || isWorn_) next = Role::Serving;
    window_.reset();
  } else if (isWindingDown() || hold_ == Hold::Exclusive || (willServeOn && handles_.expected() > 0)) {
    next = Role::Tied;
  } else if (!willServeOn) {
    next = Role::Sharing;
  }
  if (next != role()) {
    stopServing();
    pool_.setRole(*this, next);
  }
  if (next == Role::Sharing) reviseWindow();
}

void Lane::reviseWindow() {
  const Scheduler& current = scheduler();
  // A further lane is a better home for a task than a fuller window, if one can be had.
  const bool limiting = hold_ == Hold::None && !chore_ && current.asyncWork() > 0 && !window_.hasRoom(asyncLoad()) &&
                        !pool_.expectsLaneForAsync(current);
  window_.review(now_, asyncLoad(), limiting);
}

/// True if there is something to do, for the lane or for its event loop.
bool Lane::spinForWork() {
  Scheduler& current = scheduler();
  const bool hasTasks = !running_.empty();
  if (!hasTasks) {
    if (visit_.isEnding() || isWorn_) return false;
    // Spinners take CPU time from those who have work, so half the slots at most may spin.
    const bool enoughSpin = !searching_ && 2 * current.crew.searching.load() >= current.slots();
    if (enoughSpin || pool_.isSurplus(current)) return false;
    startSearching();
    // With every CPU taken, this lane has probably got its own from the thread that waits for the result.
    if (current.crew.overrunning.load() > 0) std::this_thread::yield();
  }
  const Time start = Clock::now();
  bool found = false;
  spinUntil(kSpinTime, [&] {
    found = hasMailToServe() || seesWork() || (hasTasks && thread().poll(0));
    return found || current.isContended() || (!hasTasks && pool_.isShort());
  });
  if (hasTasks) window_.addIdleTime(Clock::now() - start);
  return found;
}

/// True if there is something to do. lane_pool_naps.cc has the protocol.
bool Lane::nap() {
  Scheduler& current = scheduler();
  // Observers are told at once that the lane has left, and callbacks that tasks have left behind are not put off.
  if (visit_.isOpen() || isWorn_ || isStopping() || !pool_.mayNap(current) || thread().timeout() == 0) return false;
  endStretch();
  stopSearching();
  setOnLongTask(false);
  current.onSlotsTaken(-1);
  LanePool::beginNap(seat, current);
  address_.doorbell.arm(Doorbell::State::Blocked);
  const bool isUnwanted = seat.napsOn.load() && !seesWork() && !address_.isSummoned() && pool_.mayNap(current);
  if (isUnwanted) address_.doorbell.sleepUntil(Clock::now() + kNapTime);
  address_.doorbell.disarm();
  searching_ = !LanePool::endNap(seat, current);
  current.onSlotsTaken(1);
  now_ = Clock::now();
  sliceEnd_ = std::max(sliceEnd_, now_ + 1us);  // The task that it was woken for comes before the event loop's turn.
  return restartStretch() && (searching_ || seesWork());
}

bool Lane::leaveScheduler() {
  if (visit_.isOpen() && !visit_.isEnding()) visit_.beginToEnd();
  if (visit_.hasChores()) return false;
  visit_.end(scheduler());
  yieldFloor();
  stopServing();
  giveBackSlot();
  seat.function.store(nullptr);
  idleSince_ = Clock::now();
  pool_.setRole(*this, isWorn_ ? Role::Leaving : Role::Idle);
  return true;
}

void Lane::takeOfferedSlot() {
  if (role() != Role::Serving) return;
  loan_ = pool_.takeOfferedLoan(*this);
  if (!loan_) return;
  searching_ = true;  // The pool has counted it.
  visit_.planSetup(scheduler(), tenure());
  blocking_.awaitSlot();
}

/// Goes to the back of the line if another carrier is ready and this lane has had its slice.
/// False if the thread is terminated meanwhile.
bool Lane::takeTurns() {
  if (!scheduler().isContended() || (!scheduler().mustGiveWay() && Clock::now() - slotSince_ < kSlice)) return true;
  if (isOverrunning()) return true;  // The preemptor sees to it.
  giveBackSlot();
  return requestSlot();
}

void Lane::sleepIdle() {
  // Results that are still to come may have callbacks here.
  const Duration left =
      handles_.expected() > 0 || isResident() ? kForever : idleSince_ + pool_.idleTimeout() - Clock::now();
  if (left <= Duration::zero()) {
    if (!pool_.retire(*this)) idleSince_ = Clock::now() + kSpareCheck;
    return;
  }
  address_.doorbell.arm(Doorbell::State::InEventLoop);
  if (seat.role.load() == Role::Idle && !address_.inbox.hasMail() && !address_.isSummoned())
    thread().poll(soonerTimeout(thread().timeout(), left));
  address_.doorbell.disarm();
}

void Lane::sleepWithTasks() {
  Scheduler& current = scheduler();
  const bool takesAsync = role() == Role::Sharing && hold_ == Hold::None && !chore_;
  giveBackSlot();
  pool_.balanceSlots(current);
  const Time start = Clock::now();
  address_.doorbell.arm(Doorbell::State::InEventLoop, hold_ != Hold::Loading && !thread().expectsEvents());
  int timeout = thread().timeout();
  if (takesAsync) {
    // Listening first and looking second, as a submitter pushes first and looks for listeners second.
    current.crew.listening.fetch_add(1);
    seat.listening.store(true);
    if (current.asyncWork() > 0) {
      pool_.stopListening(seat, current);
      timeout = soonerTimeout(timeout, mayTakeAsync() ? 0ms : kWindowReview);
    }
  }
  // Tied, it does not listen, or it would be woken in the place of a lane that takes any task.
  if (holdsUpSuccessor() && !takesAsync) timeout = soonerTimeout(timeout, kWindowReview);
  if (!hasMailToServe() && !address_.isSummoned()) thread().poll(timeout);
  if (isRetiring_) lastTurn_ = Clock::now();
  address_.doorbell.disarm();
  pool_.stopListening(seat, current);
  window_.addIdleTime(Clock::now() - start);
  requestSlot();
}

void Lane::giveBackSlot() {
  endStretch();
  seat.executing.store(false);
  std::exchange(loan_, nullptr)->giveBack();
}

bool Lane::requestSlot() {
  loan_ = Loan::request(scheduler(), address_.doorbell);
  pool_.balanceSlots(scheduler());
  const bool alive = blocking_.awaitSlot();
  seat.executing.store(!running_.empty());
  return alive;
}

}  // namespace ga
