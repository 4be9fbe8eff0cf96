// The pool's part in preemption: finding the lanes that overrun, and keeping the counts in step.
//
// A stretch is a time in which a lane executes without coming back to the scheduler.
//
//   lane:    publishes when its stretch began; at its end, swaps in kNever.
//   monitor: under the mutex, swaps the same beginning for kOverrunning.
//
// A lane that gets kOverrunning back takes the mutex before it does anything else.

#include "lane/lane.h"
#include "lane/lane_pool.h"
#include "runtime/runtime.h"

namespace ga {

void LanePool::beginOverrun(Lane& lane) {
  const Guard guard(mutex_);
  if (lane.seat.stretchSince.exchange(Seat::kOverrunning) == Seat::kOverrunning) return;
  preemptor_.add(lane, *lane.loan(), {});
  setOverrunning(lane, true);
  rebalance(&runtime_.green());
}

void LanePool::endOverrun(Lane& lane) {
  const Guard guard(mutex_);
  preemptor_.remove(lane);
  setOverrunning(lane, false);
}

void LanePool::setOverrunning(Lane& lane, bool overrunning) {
  countInCrew(lane, -1);
  lane.seat.overrunning = overrunning;
  countInCrew(lane, 1);
  preemptor_.publishRoom(mayTieUpLane());
}

void LanePool::noteWaitingForTurn(Lane& lane) {
  const Guard guard(mutex_);
  preemptor_.noteWaiting(lane);
  preemptor_.balance();
}

void LanePool::noteTurn(Lane& lane) {
  const Guard guard(mutex_);
  preemptor_.noteExecuting(lane);
  preemptor_.balance();
}

void LanePool::balanceSlowly() {
  const Guard guard(mutex_);
  preemptor_.balance();
}

/// Returns when to look again.
Time LanePool::checkOverruns() {
  // Looking on for a while spares the lanes of occasional tasks the cost of waking the monitor.
  constexpr Duration kLongestQuiet = 100ms;
  if (watch_.load() == Watch::Off) return kNever;
  Scheduler& green = runtime_.green();
  const Guard guard(mutex_);
  const Time now = Clock::now();
  Time due = now + quantum();
  bool active = watch_.exchange(Watch::Quiet) == Watch::Active || green.queuedLengthy() > 0;
  for (const auto& lane : lanes()) {
    Seat& seat = lane->seat;
    Time since = seat.stretchSince.load();
    active = active || since != kNever;
    if (since == kNever || since == Seat::kOverrunning) continue;
    if (now < since + quantum()) {
      due = std::min(due, since + quantum());
    } else if (seat.stretchSince.compare_exchange_strong(since, Seat::kOverrunning)) {
      Function* const function = seat.function.load();
      if (function) function->recordOverrun(true);
      if (function && function->isLengthy()) green.setLengthyAside();
      preemptor_.add(*lane, *lane->loan(), now - since);
      setOverrunning(*lane, true);
    }
  }
  if (!preemptor_.empty()) {
    preemptor_.rotate();
    preemptor_.publishRoom(mayTieUpLane());
    rebalance(&green);
  }
  if (active) lastActive_ = now;
  Watch quiet = Watch::Quiet;
  return now - lastActive_ >= kLongestQuiet && watch_.compare_exchange_strong(quiet, Watch::Off) ? kNever : due;
}

}  // namespace ga
