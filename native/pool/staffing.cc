#include "pool/staffing.h"

#include "pool/demand.h"
#include "pool/naps.h"

namespace ga {
namespace {

/// Its slots are all in use, partly by tied lanes, and none could be taken by preemption.
bool isSaturated(const Scheduler& scheduler) {
  const Crew& crew = scheduler.crew;
  return crew.tied.load() > 0 && crew.carriers.load() - crew.overrunning.load() >= scheduler.slots();
}

}  // namespace

void Staffing::rebalance(Scheduler* changed) {
  if (!changed || supply_.isShort.load() || recruit(*changed) > 0) meetAllDemand();
  if (preemptor.balance()) supply_.hasPreempted.store(true);
  if (!supply_.isExiting.load() && seats_.free() == 0 && !outlook.areEnough()) shared.keepSpare();
}

/// Gives idle lanes to the scheduler. Returns how many more it needs.
int Staffing::recruit(Scheduler& scheduler) {
  const int wanted = demand(seats_, scheduler);
  if (wanted <= 0) return 0;
  rouseNappers(seats_);
  return staffOf(scheduler.asHome()).recruit(scheduler, wanted);
}

void Staffing::meetAllDemand() {
  bool isShort = false;
  int wanted = -seats_.count(Role::Starting) - (outlook.awayReturn ? seats_.count(Role::Away) : 0);
  const Scheduler* laneless = nullptr;
  // Starting at another scheduler each time shares scarce lanes fairly.
  registry_.visitFrom(++rotation_, [&](Scheduler& scheduler) {
    const Crew& crew = scheduler.crew;
    const int missing = recruit(scheduler);
    isShort = isShort || missing > 0 || scheduler.hasHeldWork();
    if (missing > 0 && crew.serving.load() == 0) laneless = &scheduler;
    if (scheduler.hasOwnLanes()) return;
    // A further lane would only queue for a slot.
    if (missing > 0 &&
        (!outlook.tiedComeFree || !(isSaturated(scheduler) || (crew.tied.load() > 0 && outlook.areEnough()))))
      wanted += missing;
    // Its spinners and nappers have nothing to do, so they are about to be free.
    if (missing == 0 && scheduler.queued() == 0) wanted -= crew.searching.load() + crew.napping.load();
  });
  if (isShort && !supply_.isShort.load()) monitor_.arm();
  if (!isShort) outlook.awayReturn = true;
  supply_.isShort.store(isShort);
  const bool exhausted = shared.launch(wanted) > 0 || (laneless && laneless->hasOwnLanes());
  supply_.starved.store(exhausted && seats_.count(Role::Starting) == 0 ? laneless : nullptr);
}

// Under the mutex a lane keeps its scheduler, so its flag is counted in this crew.
void Staffing::wakeListener(Scheduler& scheduler) {
  const size_t size = seats_.all().size();
  ++rotation_;
  for (size_t i = 0; i < size; ++i) {
    Seat& seat = seats_.at((rotation_ + i) % size);
    if (seat.scheduler.load() != &scheduler || !seat.listening.load()) continue;
    stopListening(seat, scheduler);
    seat.address.doorbell.ring();
    return;
  }
}

}  // namespace ga
