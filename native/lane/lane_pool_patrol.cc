// The pool's view over all schedulers: what the monitor checks, and what the owner asks at the end.

#include <algorithm>

#include "lane/lane.h"
#include "lane/lane_pool.h"
#include "runtime/runtime.h"

namespace ga {

std::vector<Ref<Scheduler>> LanePool::schedulers() {
  const Guard guard(mutex_);
  return schedulers_;
}

Monitor::Report LanePool::patrol() {
  sweep();
  Monitor::Report report;
  report.due = std::min(checkOverruns(), checkWarmUps());
  for (const Ref<Scheduler>& scheduler : schedulers()) {
    if (scheduler->hasOwnLanes()) report.due = std::min(report.due, checkResidents(*scheduler));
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
  report.due = std::min({report.due, checkShortage(), checkDeadlock()});
  return report;
}

bool LanePool::hasBacklog(Scheduler& scheduler) const {
  bool backlog = false;
  scheduler.visitQueues([&](TaskQueue& queue, bool) { backlog = queue.hasBacklog() || backlog; });
  for (const auto& lane : lanes()) {
    Seat& seat = lane->seat;
    if (seat.scheduler.load() == &scheduler) backlog = seat.queue.hasBacklog() || backlog;
  }
  return backlog;
}

void LanePool::sweep() {
  std::vector<Ref<Scheduler>> swept;
  {
    const Guard guard(mutex_);
    std::erase_if(schedulers_, [&](const Ref<Scheduler>& scheduler) GA_REQUIRES(mutex_) {
      if (!(scheduler->isClosed() || scheduler->isUnique()) || !scheduler->isQuiet()) return false;
      if (scheduler->hasOwnLanes()) disband(*scheduler);
      if (hasLanesOn(*scheduler)) return false;
      swept.push_back(scheduler);
      return true;
    });
    for (const Ref<Scheduler>& scheduler : swept) {
      pastCounters_.absorb(scheduler->counters());
      pastUsage_.absorb(scheduler->usage());
      scheduler->timeline().stop();
    }
  }
  for (const Ref<Scheduler>& scheduler : swept) scheduler->stopEngine();
}

bool LanePool::hasLanesOn(const Scheduler& scheduler) const {
  for (const auto& lane : lanes()) {
    if (lane->seat.scheduler.load() == &scheduler || lane->seat.home.load() == &scheduler) return true;
  }
  return false;
}

void LanePool::cancelQueued() {
  rejectUnserved({Outcome::Cancelled});
  failWarmUps(nullptr, {Outcome::Cancelled});
}

bool LanePool::hasRunners() {
  const Guard guard(mutex_);
  return std::any_of(schedulers_.begin(), schedulers_.end(),
                     [](const Ref<Scheduler>& scheduler) { return scheduler->natives.runners.load() > 0; });
}

void LanePool::stopThreads() {
  monitor_.stop();
  for (const Ref<Scheduler>& scheduler : schedulers()) scheduler->stopEngine();
}

}  // namespace ga
