// Residents are the lanes of an arena that has its own. Each is a fresh thread, serves only that arena, and stays
// until it closes. They take seats, and are in none of the pool's other counts.

#include <algorithm>

#include "lane/lane.h"
#include "lane/lane_pool.h"

namespace ga {

/// For a vacant seat.
void LanePool::setHome(Lane& lane, Scheduler* home) {
  Scheduler* const former = lane.seat.home.exchange(home);
  if (former == home) return;
  const int change = home ? 1 : -1;
  (home ? home : former)->crew.residents.fetch_add(change);
  residents_.fetch_add(change);
  roleCounts_[static_cast<size_t>(Role::Vacant)].fetch_sub(change);
}

/// Returns how many more it needs that there is no seat for.
int LanePool::recruitResidents(Scheduler& arena, int wanted) {
  int coming = 0;
  for (const auto& lane : lanes()) {
    if (wanted <= 0) break;
    if (lane->seat.home.load() != &arena) continue;
    const Role role = lane->seat.role.load();
    if (role == Role::Starting || role == Role::Away) ++coming;
    if (role != Role::Idle) continue;
    enlist(*lane, arena);
    --wanted;
  }
  return requestResidents(arena, wanted - coming);
}

/// Idle lanes make way for those that there is no seat for, and how many those are is returned.
int LanePool::requestResidents(Scheduler& arena, int wanted) {
  const int missing =
      std::max(requestLanes(std::min(wanted, arena.ownLanes() - arena.crew.residents.load()), &arena), 0);
  while (count(Role::Leaving) < missing && !idle_.empty()) dismiss(*idle_.front());
  return missing;
}

void LanePool::disband(Scheduler& arena) {
  arena.crew.isDisbanded = true;
  for (const auto& lane : lanes()) {
    if (lane->seat.home.load() == &arena && lane->seat.role.load() == Role::Idle) dismiss(*lane);
  }
}

/// Fails the children that no resident will take, because all are waiting. Returns when to look again.
Time LanePool::checkResidents(Scheduler& arena) {
  const auto isForChildren = [&](const TaskQueue& queue, bool) {
    return &queue == &arena.async.nested || &queue == &arena.synchronous.nested;
  };
  const Time now = Clock::now();
  Time due = kNever;
  {
    const Guard guard(mutex_);
    Crew& crew = arena.crew;
    const bool isStalled = crew.tied.load() > 0 && crew.tied.load() == crew.residents.load() && !arena.isPaused() &&
                           arena.async.nested.size() + arena.synchronous.nested.size() > 0;
    crew.stalledSince = isStalled ? std::min(crew.stalledSince, now) : kNever;
    if (!isStalled) return kNever;
    due = crew.stalledSince + stallTimeout();
    if (now >= due) crew.stalledSince = kNever;
  }
  // Each may have left its child to the others. The one that wakes is the last, and takes it.
  if (arena.crew.isRescueDue.exchange(false)) askTiedLanesToHelp(&arena);
  if (now < due) return due;
  arena.endQueued(
      {Outcome::Limit, Message::ofText("every lane of its arena has been blocked in wait() or dedicated for " +
                                       std::to_string(stallTimeout() / 1ms) +
                                       " ms. Make such tasks async, or give the arena more lanes")},
      isForChildren);
  return kNever;
}

}  // namespace ga
