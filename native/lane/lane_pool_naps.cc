// A lane that finds no work naps for a moment before it gives its slot back. Recruiting it again would wake a carrier
// and then the lane, and leave the engine's worker spinning in between. A napper needs one wake-up.
//
//   lane:      count itself as napping, arm its doorbell, look at the queues, sleep.
//   submitter: push the task, read the count, claim a napper, and ring. The napper now counts as searching.
//
// A napper still counts as serving, and leaves as any lane does. So a ring that it misses costs the rest of the nap,
// and loses no task.

#include "lane/lane.h"
#include "lane/lane_pool.h"

namespace ga {

/// Nobody else has a claim to the slot.
bool LanePool::mayNap(const Scheduler& scheduler) const {
  const Crew& crew = scheduler.crew;
  return !isShort() && !scheduler.isContended() && !scheduler.sequencer() && !scheduler.isClosed() &&
         crew.engineUsers.load() <= scheduler.slots() && crew.engaged() <= scheduler.slots() &&
         crew.overrunning.load() == 0 && scheduler.natives.runners.load() == 0;
}

void LanePool::beginNap(Seat& seat, Scheduler& scheduler) {
  scheduler.crew.napping.fetch_add(1);
  seat.napsOn.store(&scheduler);
}

bool LanePool::endNap(Seat& seat, Scheduler& scheduler) {
  Scheduler* expected = &scheduler;
  if (!seat.napsOn.compare_exchange_strong(expected, nullptr)) return false;
  scheduler.crew.napping.fetch_sub(1);
  return true;
}

/// The lowest seats are called first, which keeps few lanes warm. The caller looks at the demand afterwards.
void LanePool::callNappers(Scheduler& scheduler) {
  auto wanted = static_cast<int64_t>(synchronousWork(scheduler) + scheduler.asyncWork());
  wanted -= scheduler.crew.searching.load();
  for (const auto& napper : lanes()) {
    if (wanted <= 0) break;
    if (napper->seat.napsOn.load() != &scheduler) continue;
    // Counted first, or the lane could uncount itself first, and a count below zero would be taken for demand.
    scheduler.crew.searching.fetch_add(1);
    if (endNap(napper->seat, scheduler)) {
      napper->seat.address.doorbell.ring();
      --wanted;
    } else {
      scheduler.crew.searching.fetch_sub(1);
    }
  }
}

void LanePool::rouseNappers() {
  for (const auto& lane : lanes()) {
    if (lane->seat.napsOn.load()) lane->seat.address.doorbell.ring();
  }
}

}  // namespace ga
