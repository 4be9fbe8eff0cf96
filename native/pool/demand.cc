#include "pool/demand.h"

namespace ga {
namespace {

/// Lanes that take in a flood of async tasks are stopped by their collectors now and then. The rest of it waits for
/// them as a lengthy task would.
bool isFlooded(const Seats& seats, const Scheduler& scheduler) {
  constexpr size_t kFlood = 1024;
  const auto takesItIn = [&](const auto& seat) {
    return seat->scheduler.load() == &scheduler && seat->role.load() == Role::Sharing;
  };
  return scheduler.async.size() > kFlood && scheduler.crew.roomForLengthy.load() <= 0 && seats.mayTieUpLane() &&
         std::ranges::count_if(seats.all(), takesItIn) >= scheduler.slots();
}

}  // namespace

size_t synchronousWork(const Seats& seats, const Scheduler& scheduler) {
  size_t work = scheduler.synchronous.size() + scheduler.lengthyWork();
  if (scheduler.held.size() > 0 && seats.mayTieUpLane()) work += scheduler.held.size();
  if (!scheduler.crew.maySteal.load()) return work;
  for (const auto& seat : seats.all()) {
    if (seat->scheduler.load() == &scheduler) work += seat->queue.size();
  }
  return work;
}

int demand(const Seats& seats, const Scheduler& scheduler) {
  const Crew& crew = scheduler.crew;
  const int64_t vacancies = scheduler.vacancies();
  if (vacancies <= 0 || scheduler.isPaused()) return 0;
  const int64_t unclaimed = static_cast<int64_t>(synchronousWork(seats, scheduler)) - crew.searching.load();
  const int64_t forSynchronous = std::min(vacancies, unclaimed);
  const int sharing = crew.sharing.load();
  const size_t asyncWork = isFlooded(seats, scheduler) ? 0 : scheduler.async.size();
  const int64_t forAsync = std::min(vacancies - sharing, unclaimed + static_cast<int64_t>(asyncWork));
  const int64_t most = scheduler.hasOwnLanes() ? scheduler.allowedLanes() - crew.engaged() : vacancies;
  return static_cast<int>(std::max(std::min(std::max(forSynchronous, forAsync), most), int64_t{0}));
}

bool expectsLaneForAsync(const Seats& seats, const Scheduler& scheduler) {
  const Crew& crew = scheduler.crew;
  if (crew.sharing.load() >= scheduler.freshSlots()) return false;
  const int unengaged = scheduler.hasOwnLanes() ? crew.residents.load() - crew.engaged()
                                                : seats.count(Role::Starting) + seats.count(Role::Idle);
  return crew.searching.load() > 0 || (scheduler.vacancies() > crew.sharing.load() && unengaged > 0);
}

bool lacksLane(const Scheduler& scheduler) {
  const Crew& crew = scheduler.crew;
  if (scheduler.isPaused() || crew.serving.load() > 0) return false;
  return scheduler.queued() > (crew.sharing.load() > 0 ? scheduler.async.size() : 0);
}

}  // namespace ga
