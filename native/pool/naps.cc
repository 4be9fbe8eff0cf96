#include "pool/naps.h"

#include "pool/demand.h"

namespace ga {

bool allowsNaps(const Scheduler& scheduler) {
  const Crew& crew = scheduler.crew;
  return !scheduler.isContended() && !scheduler.sequencer() && !scheduler.isClosed() &&
         crew.engineUsers.load() <= scheduler.slots() && crew.engaged() <= scheduler.slots() &&
         crew.overrunning.load() == 0 && scheduler.natives.runners.load() == 0;
}

bool allowsStandingBy(const Scheduler& scheduler) {
  const Crew& crew = scheduler.crew;
  const int others = crew.serving.load() + crew.overrunning.load() - crew.napping.load() - 1;
  return others > 0 && crew.serving.load() + crew.overrunning.load() <= scheduler.slots() && !scheduler.isContended() &&
         scheduler.natives.runners.load() == 0;
}

void beginNap(Seat& seat, Scheduler& scheduler) {
  scheduler.crew.napping.fetch_add(1);
  seat.napsOn.store(&scheduler);
}

bool endNap(Seat& seat, Scheduler& scheduler) {
  Scheduler* expected = &scheduler;
  if (!seat.napsOn.compare_exchange_strong(expected, nullptr)) return false;
  scheduler.crew.napping.fetch_sub(1);
  return true;
}

/// The lowest seats are called first, which keeps few lanes warm.
void callNappers(const Seats& seats, Scheduler& scheduler) {
  auto wanted = static_cast<int64_t>(synchronousWork(seats, scheduler) + scheduler.asyncWork());
  wanted -= scheduler.crew.searching.load();
  for (const auto& napper : seats.all()) {
    if (wanted <= 0) break;
    if (napper->napsOn.load() != &scheduler) continue;
    // Counted first, or the lane could uncount itself first, and a count below zero would be taken for demand.
    scheduler.crew.searching.fetch_add(1);
    if (endNap(*napper, scheduler)) {
      napper->address.doorbell.ring();
      --wanted;
    } else {
      scheduler.crew.searching.fetch_sub(1);
    }
  }
}

void rouseNappers(const Seats& seats) {
  for (const auto& seat : seats.all()) {
    if (seat->napsOn.load()) seat->address.doorbell.ring();
  }
}

}  // namespace ga
