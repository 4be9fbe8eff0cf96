// The pool's view over all schedulers: what the monitor checks, and what the owner asks.

#include <algorithm>
#include <string>

#include "lane/lane.h"
#include "lane/lane_pool.h"
#include "lane/runtime.h"

namespace ga {
namespace {

void endAll(TaskQueue& queue, const Scheduler& scheduler, const Result& result) {
  while (Task* task = queue.pop(TaskQueue::End::Oldest, scheduler)) task->end(Result(result));
}

}  // namespace

std::vector<Ref<Scheduler>> LanePool::schedulers() {
  const Guard guard(mutex_);
  return schedulers_;
}

Monitor::Report LanePool::patrol() {
  sweep();
  Monitor::Report report;
  const Time overrunsDue = checkOverruns();
  for (const Ref<Scheduler>& scheduler : schedulers()) {
    if (scheduler->asyncWork() > 0 && scheduler->crew.listening.load() > 0) {
      wakeListener(*scheduler);
      report.busy = true;
    }
    if (demand(*scheduler) == 0) {
      report.busy = report.busy || (scheduler->crew.searching.load() > 0 && scheduler->queued() > 0);
      continue;
    }
    if (hasBacklog(*scheduler)) {
      const Guard guard(mutex_);
      rebalance(scheduler.get());
      if (isShort()) continue;  // The next lane to come free is recruited without the monitor.
    }
    report.busy = true;
  }
  report.due = std::min({overrunsDue, checkShortage(), checkDeadlock()});
  return report;
}

bool LanePool::hasBacklog(Scheduler& scheduler) const {
  bool backlog = false;
  scheduler.visitQueues([&](TaskQueue& queue, bool) { backlog = queue.hasBacklog() || backlog; });
  for (size_t i = 0, seats = seatCount(); i < seats; ++i) {
    Seat& seat = lane(i).seat;
    if (seat.scheduler.load() == &scheduler) backlog = seat.queue.hasBacklog() || backlog;
  }
  return backlog;
}

void LanePool::sweep() {
  std::vector<Ref<Scheduler>> swept;
  {
    const Guard guard(mutex_);
    std::erase_if(schedulers_, [&](const Ref<Scheduler>& scheduler) {
      const bool finished =
          (scheduler->isClosed() || scheduler->isUnique()) && scheduler->isQuiet() && !hasLanesOn(*scheduler);
      if (finished) swept.push_back(scheduler);
      return finished;
    });
    for (const Ref<Scheduler>& scheduler : swept) pastCounters_.absorb(scheduler->counters());
  }
  for (const Ref<Scheduler>& scheduler : swept) scheduler->stopEngine();
}

bool LanePool::hasLanesOn(const Scheduler& scheduler) const {
  for (size_t i = 0, seats = seatCount(); i < seats; ++i) {
    if (lane(i).seat.scheduler.load() == &scheduler) return true;
  }
  return false;
}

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
    stalled = now - lastRelief_ >= limits_.stallTimeout;
    if (stalled) lastRelief_ = now;
  }
  if (exhausted && rescueDue_.exchange(false)) askTiedLanesToHelp();
  if (stalled) rejectUnserved(limitReached());
  if (heldStalled) {
    for (const Ref<Scheduler>& scheduler : schedulers()) {
      if (!scheduler->isPaused()) endAll(scheduler->held, *scheduler, limitReached());
    }
  }
  return now + kInterval;
}

/// Lets held tasks into the reserve when they have waited a while: the tied lanes may wait for them.
bool LanePool::heldHaveStalled(Time now) {
  constexpr int kShareBeforeUsingReserve = 40;
  const bool holding = std::any_of(schedulers_.begin(), schedulers_.end(),
                                   [](const Ref<Scheduler>& scheduler) { return scheduler->held.size() > 0; });
  if (heldProgress_.exchange(false) || !holding || mayTieUpLane() || runtime_.green().crew.overrunning.load() > 0)
    lastHeldProgress_ = now;
  const Duration waited = now - lastHeldProgress_;
  if (waited >= limits_.stallTimeout / kShareBeforeUsingReserve) usingReserve_.store(true);
  return waited >= limits_.stallTimeout;
}

// When thieves have spread a chain of waits over every lane, the end of the chain has no lane left.
// Any of the waiters can run it.
void LanePool::askTiedLanesToHelp() {
  for (size_t i = 0, seats = seatCount(); i < seats; ++i) {
    Seat& seat = lane(i).seat;
    if (seat.role.load() != Role::Tied || !seat.mayHelp.load()) continue;
    seat.askedToHelp.store(true);
    lane(i).inbox().alert();
  }
}

/// A debug scheduler that has no step to take is deadlocked if no thread of the runtime can wake by itself.
Time LanePool::checkDeadlock() {
  constexpr Duration kInterval = 10ms;
  Time due = kNever;
  for (const Ref<Scheduler>& scheduler : schedulers()) {
    auto* const director = static_cast<Director*>(scheduler->sequencer());
    if (director && director->passTime()) due = Clock::now() + kInterval;
    if (!director || !director->isStalled()) continue;
    // Looking twice rules out a wake-up that passes from a thread not yet seen to one seen already.
    const std::optional<uint64_t> rings = countRingsIfHelpless();
    if (rings && director->isStalled() && rings == countRingsIfHelpless()) director->breakDeadlock();
    due = Clock::now() + kInterval;
  }
  return due;
}

std::optional<uint64_t> LanePool::countRingsIfHelpless() {
  const Guard guard(mutex_);
  for (const Ref<Scheduler>& scheduler : schedulers_) {
    if (scheduler->isPreemptive() && scheduler->natives.runners.load() > 0) return {};
    if (scheduler->crew.carriers.load() > 0 || (scheduler->queued() > 0 && !scheduler->isPaused())) return {};
  }
  if (!runtime_.timers().empty() || !runtime_.owner().doorbell().isHelpless()) return {};
  uint64_t rings = runtime_.owner().doorbell().rings();
  for (size_t i = 0, seats = seatCount(); i < seats; ++i) {
    const Role role = lane(i).seat.role.load();
    const bool hasTasks = role == Role::Serving || role == Role::Sharing || role == Role::Tied;
    if (role == Role::Away || (hasTasks && !lane(i).doorbell().isHelpless())) return {};
    rings += lane(i).doorbell().rings();
  }
  return rings;
}

Result LanePool::limitReached() const {
  return {Outcome::Limit, Message::ofText("no lane came free for " + std::to_string(limits_.stallTimeout / 1ms) +
                                          " ms, with maxLanes at " + std::to_string(limits_.maxLanes) +
                                          ". Each task that blocks in wait() or is dedicated keeps a lane: make such "
                                          "tasks async, or raise maxLanes with init()")};
}

/// Ends the queued tasks that no lane is there to take.
void LanePool::rejectUnserved(const Result& result) {
  for (const Ref<Scheduler>& scheduler : schedulers()) {
    if (scheduler->crew.serving.load() > 0 || (scheduler->isPaused() && isFailure(result.outcome))) continue;
    if (scheduler->crew.overrunning.load() > 0) continue;
    scheduler->visitQueues([&](TaskQueue& queue, bool isAsync) {
      if (!isAsync || scheduler->crew.sharing.load() == 0) endAll(queue, *scheduler, result);
    });
  }
}

void LanePool::cancelQueued() { rejectUnserved({Outcome::Cancelled}); }

bool LanePool::hasRunners() {
  const Guard guard(mutex_);
  return std::any_of(schedulers_.begin(), schedulers_.end(),
                     [](const Ref<Scheduler>& scheduler) { return scheduler->natives.runners.load() > 0; });
}

Ref<Scheduler> LanePool::findBusyScheduler() {
  const Guard guard(mutex_);
  const auto busy = std::find_if(schedulers_.begin(), schedulers_.end(),
                                 [](const Ref<Scheduler>& scheduler) { return !scheduler->isQuiet(); });
  return busy == schedulers_.end() ? nullptr : *busy;
}

void LanePool::stopThreads() {
  monitor_.stop();
  for (const Ref<Scheduler>& scheduler : schedulers()) scheduler->stopEngine();
}

Stats LanePool::stats(Scheduler* only) {
  const Guard guard(mutex_);
  Stats stats;
  Counters counters;
  const auto add = [&](Scheduler& scheduler) {
    counters.absorb(scheduler.counters());
    stats.queued += scheduler.queued() + scheduler.natives.size();
    for (const NativeWork::Desk& desk : scheduler.natives.desks) stats.running += desk.executing.load() ? 1 : 0;
  };
  if (only) {
    add(*only);
  } else {
    counters.absorb(pastCounters_);
    for (const Ref<Scheduler>& scheduler : schedulers_) add(*scheduler);
  }
  for (size_t i = 0, seats = seatCount(); i < seats; ++i) {
    const Seat& seat = lane(i).seat;
    if (only ? seat.scheduler.load() != only : seat.role.load() == Role::Vacant) continue;
    ++stats.lanes;
    stats.queued += seat.queue.size();
    stats.running += seat.executing.load() ? 1 : 0;
  }
  stats.completed = counters[Counter::Completed];
  stats.failed = counters[Counter::Failed];
  stats.cancelled = counters[Counter::Cancelled];
  stats.steals = counters[Counter::Steals];
  stats.suspensions = counters[Counter::Suspensions];
  stats.preemptions = counters[Counter::Preemptions];
  const uint64_t left = counters[Counter::Begun] + counters[Counter::NeverBegun];
  const uint64_t accounted = stats.completed + stats.failed + stats.cancelled + stats.running;
  stats.waiting = left > accounted ? left - accounted : 0;
  return stats;
}

}  // namespace ga
