// What the monitor does about tasks for which there is no lane.

#include <algorithm>
#include <string>

#include "lane/lane.h"
#include "lane/lane_pool.h"
#include "runtime/runtime.h"

namespace ga {

/// Deals with tasks that cannot get a lane because the lanes are tied. Returns when to look again.
Time LanePool::checkShortage() {
  constexpr Duration kInterval = 20ms;
  const Time now = Clock::now();
  bool exhausted = false;
  bool stalled = false;
  bool heldStalled = false;
  {
    const Guard guard(mutex_);
    if (!isShort()) return kNever;
    heldStalled = heldHaveStalled(now);
    rebalance(nullptr, now - shortSince_ < kInterval);
    // A serving lane will come free or be tied, and a busy owner will get round to starting one.
    if (count(Role::Serving) > 0 || !preemptor_.empty() || !orders_.toStart.empty()) lastRelief_ = now;
    exhausted = starved_.load() != nullptr;
    stalled = now - lastRelief_ >= stallTimeout();
    if (stalled) lastRelief_ = now;
  }
  if (exhausted && rescueDue_.exchange(false)) askTiedLanesToHelp(nullptr);
  if (stalled) rejectUnserved(limitReached());
  if (heldStalled) {
    for (const Ref<Scheduler>& scheduler : schedulers()) {
      if (scheduler->isPaused()) continue;
      scheduler->endQueued(limitReached(), [&](const TaskQueue& queue, bool) { return &queue == &scheduler->held; });
    }
  }
  return now + kInterval;
}

/// Lets held tasks into the reserve when they have waited a while: the tied lanes may wait for them.
bool LanePool::heldHaveStalled(Time now) {
  constexpr int kShareBeforeUsingReserve = 40;
  const bool holding = std::any_of(schedulers_.begin(), schedulers_.end(),
                                   [](const Ref<Scheduler>& scheduler) { return scheduler->hasHeldWork(); });
  if (heldProgress_.exchange(false) || !holding || mayTieUpLane()) lastHeldProgress_ = now;
  if (now - lastHeldProgress_ >= stallTimeout() / kShareBeforeUsingReserve) usingReserve_.store(true);
  // A task that computes may yet end and free its lane, so nothing fails meanwhile.
  if (runtime_.green().crew.overrunning.load() > 0) lastOverrun_ = now;
  return now - std::max(lastHeldProgress_, lastOverrun_) >= stallTimeout();
}

// When thieves have spread a chain of waits over every lane, the end of the chain has no lane left.
// Any of the waiters can run it.
void LanePool::askTiedLanesToHelp(const Scheduler* home) {
  for (const auto& lane : lanes()) {
    Seat& seat = lane->seat;
    if (seat.role.load() != Role::Tied || !seat.mayHelp.load() || (home && seat.home.load() != home)) continue;
    seat.askedToHelp.store(true);
    lane->seat.address.inbox.alert();
  }
}

Result LanePool::limitReached() const {
  // An owner that is blocked does not hear of a thread that dies before it has loaded the addon.
  if (count(Role::Starting) > 0) {
    return {Outcome::LaneLost,
            Message::ofText("it did not start within " + std::to_string(stallTimeout() / 1ms) +
                            " ms. A preloaded module may have thrown on it, or resourceLimits may be too small. Await "
                            "the task instead of waiting for it, and the error names the cause")};
  }
  return {Outcome::Limit, Message::ofText("no lane came free for " + std::to_string(stallTimeout() / 1ms) +
                                          " ms, with maxLanes at " + std::to_string(maxLanes_.load()) +
                                          ". Each task that blocks in wait() or is dedicated keeps a lane: make such "
                                          "tasks async, or raise maxLanes with init()")};
}

/// Ends the queued tasks that no lane is there to take.
void LanePool::rejectUnserved(const Result& result) {
  for (const Ref<Scheduler>& scheduler : schedulers()) {
    if (scheduler->crew.serving.load() > 0 || (scheduler->isPaused() && isFailure(result.outcome))) continue;
    const Crew& crew = scheduler->crew;
    if (crew.overrunning.load() > 0 || (scheduler->hasOwnLanes() && crew.tied.load() > 0)) continue;
    scheduler->endQueued(result, [&](const TaskQueue&, bool isAsync) { return !isAsync || crew.sharing.load() == 0; });
  }
}

}  // namespace ga
