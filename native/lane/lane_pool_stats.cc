// What the pool counts, lists and traces over all its schedulers.

#include "lane/lane.h"
#include "lane/lane_pool.h"
#include "runtime/runtime.h"

namespace ga {
namespace {

Stats::Times timesOf(const Histogram& histogram) {
  return {histogram.percentile(0.5), histogram.percentile(0.99), histogram.most()};
}

}  // namespace

size_t LanePool::countQueuedOn(const Scheduler& scheduler) const {
  size_t queued = scheduler.queued() + scheduler.natives.size();
  if (scheduler.crew.serving.load() + scheduler.crew.overrunning.load() <= 0) return queued;
  for (const auto& lane : lanes()) {
    if (lane->seat.scheduler.load() == &scheduler) queued += lane->seat.queue.size();
  }
  return queued;
}

size_t LanePool::countQueued() {
  const Guard guard(mutex_);
  size_t queued = 0;
  for (const Ref<Scheduler>& scheduler : schedulers_) queued += countQueuedOn(*scheduler);
  return queued;
}

Stats LanePool::stats(Scheduler* only) {
  const Guard guard(mutex_);
  Stats stats;
  Counters counters;
  SlotMeter::Reading usage;
  const auto add = [&](Scheduler& scheduler) {
    counters.absorb(scheduler.counters());
    usage.absorb(scheduler.usage());
    stats.queued += countQueuedOn(scheduler);
    for (const NativeWork::Desk& desk : scheduler.natives.desks) stats.running += desk.executing.load() ? 1 : 0;
  };
  if (only) {
    add(*only);
  } else {
    counters.absorb(pastCounters_);
    usage = pastUsage_;
    for (const Ref<Scheduler>& scheduler : schedulers_) add(*scheduler);
  }
  for (const auto& lane : lanes()) {
    const Seat& seat = lane->seat;
    if (only ? seat.scheduler.load() != only && seat.home.load() != only : seat.role.load() == Role::Vacant) continue;
    ++stats.lanes;
    stats.running += seat.executing.load() ? 1 : 0;
  }
  stats.completed = counters[Counter::Completed];
  stats.failed = counters[Counter::Failed];
  stats.cancelled = counters[Counter::Cancelled];
  stats.steals = counters[Counter::Steals];
  stats.suspensions = counters[Counter::Suspensions];
  stats.preemptions = counters[Counter::Preemptions];
  stats.utilization = usage.shareOf(only ? only->shape().totalSlots() : runtime_.green().slots());
  stats.queueTime = timesOf(counters.times(0).queued);
  stats.runTime = timesOf(counters.times(0).running);
  const uint64_t left = counters[Counter::Begun] + counters[Counter::NeverBegun];
  const uint64_t accounted = stats.completed + stats.failed + stats.cancelled + stats.running;
  stats.waiting = left > accounted ? left - accounted : 0;
  return stats;
}

void LanePool::listQueued(std::vector<Ref<Task>>& into) {
  const auto list = [&](TaskQueue& queue, bool = false) {
    for (Ref<Task>& task : queue.oldest(SIZE_MAX)) into.push_back(std::move(task));
  };
  for (const Ref<Scheduler>& scheduler : schedulers()) {
    scheduler->visitQueues(list);
    list(scheduler->natives.roots);
    if (Sequencer* sequencer = scheduler->sequencer()) list(sequencer->agenda());
  }
  for (const auto& lane : lanes()) list(lane->seat.queue);
}

bool LanePool::startTrace(Ref<TraceFile> file) {
  const Guard guard(mutex_);
  if (trace_) return false;
  trace_ = std::move(file);
  for (const Ref<Scheduler>& each : schedulers_) each->timeline().start(trace_, each->number, each->title);
  return true;
}

bool LanePool::isTracing() {
  const Guard guard(mutex_);
  return static_cast<bool>(trace_);
}

int LanePool::stopTrace() {
  const Guard guard(mutex_);
  for (const Ref<Scheduler>& scheduler : schedulers_) scheduler->timeline().stop();
  return trace_ ? std::exchange(trace_, nullptr)->close() : 0;
}

}  // namespace ga
