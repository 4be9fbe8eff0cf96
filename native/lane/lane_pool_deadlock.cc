// How the monitor finds that a debug scheduler is deadlocked.

#include <algorithm>

#include "lane/lane.h"
#include "lane/lane_pool.h"
#include "runtime/runtime.h"

namespace ga {

/// A debug scheduler that has no step to take is deadlocked if no thread of the runtime can wake by itself.
Time LanePool::checkDeadlock() {
  constexpr Duration kInterval = 10ms;
  Time due = kNever;
  for (const Ref<Scheduler>& scheduler : schedulers()) {
    auto* const director = Director::of(*scheduler);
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
  if (!runtime_.timers().empty() || !runtime_.owner().address().doorbell.isHelpless()) return {};
  uint64_t rings = runtime_.owner().address().doorbell.rings();
  for (const auto& lane : lanes()) {
    const Role role = lane->seat.role.load();
    const bool hasTasks = role == Role::Serving || role == Role::Sharing || role == Role::Tied;
    if (role == Role::Away || (hasTasks && !lane->seat.address.doorbell.isHelpless())) return {};
    rings += lane->seat.address.doorbell.rings();
  }
  return rings;
}

}  // namespace ga
