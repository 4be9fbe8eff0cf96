#include "pool/registry.h"

namespace ga {
namespace {

Stats::Times timesOf(const Histogram& histogram) {
  return {histogram.percentile(0.5), histogram.percentile(0.99), histogram.most()};
}

}  // namespace

void Registry::add(Ref<Scheduler> scheduler) {
  const Guard guard(mutex_);
  if (trace_) scheduler->timeline().start(trace_, scheduler->number, scheduler->title);
  if (schedulers_.size() < kBuiltIn) {
    schedulers_.push_back(std::move(scheduler));
    return;
  }
  scheduler->isResting.store(true);
  resting_.emplace(scheduler.get(), scheduler);
}

bool Registry::wake(Scheduler& scheduler) {
  const Guard guard(mutex_);
  if (auto found = resting_.extract(&scheduler)) schedulers_.push_back(std::move(found.mapped()));
  scheduler.isResting.store(false);
  return schedulers_.size() > kBuiltIn + kMostIdle;
}

std::vector<Ref<Scheduler>> Registry::rest(const std::function<bool(Scheduler&)>& idle) {
  std::vector<Ref<Scheduler>> rested;
  const Guard guard(mutex_);
  if (schedulers_.size() <= kBuiltIn + kMostIdle) return rested;
  size_t kept = 0;
  for (size_t i = schedulers_.size(); i-- > kBuiltIn;) {
    Scheduler& scheduler = *schedulers_[i];
    if (!idle(scheduler) || ++kept <= kMostIdle) continue;
    scheduler.isResting.store(true);
    if (!idle(scheduler)) {
      scheduler.isResting.store(false);
      continue;
    }
    rested.push_back(schedulers_[i]);
    resting_.emplace(&scheduler, std::move(schedulers_[i]));
  }
  std::erase_if(schedulers_, [](const Ref<Scheduler>& each) { return !each; });
  return rested;
}

std::vector<Ref<Scheduler>> Registry::list() {
  const Guard guard(mutex_);
  return schedulers_;
}

std::vector<Ref<Scheduler>> Registry::sweep(const std::function<bool(Scheduler&)>& done) {
  std::vector<Ref<Scheduler>> swept;
  const Guard guard(mutex_);
  const auto take = [&](const Ref<Scheduler>& scheduler) {
    if (!done(*scheduler)) return false;
    swept.push_back(scheduler);
    return true;
  };
  std::erase_if(schedulers_, take);
  if (hasReleased_.exchange(false)) std::erase_if(resting_, [&](const auto& entry) { return take(entry.second); });
  for (const Ref<Scheduler>& scheduler : swept) {
    pastCounters_.absorb(scheduler->counters());
    pastUsage_.absorb(scheduler->usage());
    scheduler->timeline().stop();
  }
  return swept;
}

bool Registry::hasRunners() {
  const Guard guard(mutex_);
  return std::ranges::any_of(schedulers_, [](const Ref<Scheduler>& each) { return each->natives.runners.load() > 0; });
}

size_t Registry::countQueuedOn(Scheduler& scheduler) const {
  size_t queued = scheduler.queued() + scheduler.companies.size() + scheduler.natives.size();
  if (scheduler.crew.engaged() + scheduler.crew.overrunning.load() <= 0) return queued;
  for (const auto& seat : seats_.all()) {
    if (seat->scheduler.load() == &scheduler) queued += seat->queue.size();
  }
  return queued;
}

size_t Registry::countQueued() {
  const Guard guard(mutex_);
  size_t queued = 0;
  for (const Ref<Scheduler>& scheduler : schedulers_) queued += countQueuedOn(*scheduler);
  return queued;
}

Stats Registry::stats(Scheduler* only, int slots) {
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
    visitAll(add);
  }
  for (const auto& seat : seats_.all()) {
    if (only ? seat->scheduler.load() != only && seat->home.load() != only : seat->role.load() == Role::Vacant)
      continue;
    ++stats.lanes;
    stats.running += seat->executing.load() ? 1 : 0;
  }
  stats.completed = counters[Counter::Completed];
  stats.failed = counters[Counter::Failed];
  stats.cancelled = counters[Counter::Cancelled];
  stats.steals = counters[Counter::Steals];
  stats.suspensions = counters[Counter::Suspensions];
  stats.preemptions = counters[Counter::Preemptions];
  stats.utilization = usage.shareOf(only ? only->shape().totalSlots() : slots);
  stats.queueTime = timesOf(counters.times(0).queued);
  stats.runTime = timesOf(counters.times(0).running);
  const uint64_t left = counters[Counter::Begun] + counters[Counter::NeverBegun];
  const uint64_t accounted = stats.completed + stats.failed + stats.cancelled + stats.running;
  stats.waiting = left > accounted ? left - accounted : 0;
  return stats;
}

void Registry::listQueued(std::vector<Ref<Task>>& into) {
  const auto add = [&](TaskQueue& queue) {
    for (Ref<Task>& task : queue.oldest(SIZE_MAX)) into.push_back(std::move(task));
  };
  for (const Ref<Scheduler>& scheduler : list()) {
    scheduler->visitQueues(add);
    add(scheduler->natives.roots);
    if (Sequencer* sequencer = scheduler->sequencer()) add(sequencer->agenda());
  }
  for (const auto& seat : seats_.all()) add(seat->queue);
}

bool Registry::startTrace(Ref<TraceFile> file) {
  const Guard guard(mutex_);
  if (trace_) return false;
  visitAll([&](Scheduler& each) { each.timeline().start(file, each.number, each.title); });
  trace_ = std::move(file);
  return true;
}

bool Registry::isTracing() {
  const Guard guard(mutex_);
  return static_cast<bool>(trace_);
}

int Registry::stopTrace() {
  const Guard guard(mutex_);
  visitAll([](Scheduler& each) { each.timeline().stop(); });
  return trace_ ? std::exchange(trace_, nullptr)->close() : 0;
}

}  // namespace ga
