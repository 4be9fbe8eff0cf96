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

/// Fails the children that no resident will take: all are waiting, or a dedicated child finds none without a task.
/// Returns when to look again.
Time LanePool::checkResidents(Scheduler& arena) {
  const Time now = Clock::now();
  const auto dueTime = [&](Time& since, bool isStalled) {
    since = isStalled && !arena.isPaused() ? std::min(since, now) : kNever;
    const Time due = since == kNever ? kNever : since + stallTimeout();
    if (now >= due) since = kNever;
    return due;
  };
  Time tiedDue;
  Time takenDue;
  {
    const Guard guard(mutex_);
    Crew& crew = arena.crew;
    const bool hasDedicated = arena.hasDedicatedChildren();
    const int taken = crew.tied.load() + crew.sharing.load();
    tiedDue = dueTime(crew.allTiedSince, crew.areAllResidentsTied() && (hasDedicated || arena.async.nested.size() > 0));
    takenDue = dueTime(crew.allTakenSince, hasDedicated && taken > 0 && taken == crew.residents.load());
  }
  // Each may have left its child to the others. The one that wakes is the last, and takes it.
  if (tiedDue != kNever && arena.crew.isRescueDue.exchange(false)) askTiedLanesToHelp(&arena);
  const Time due = std::min(tiedDue, takenDue);
  if (now < due) return due;
  const bool areAllTied = now >= tiedDue;
  const std::string time = std::to_string(stallTimeout() / 1ms) + " ms";
  const std::string cause = areAllTied ? "every lane of its arena has been blocked in wait() or dedicated for " + time +
                                             ". Make such tasks async"
                                       : "it is dedicated, and every lane of its arena has had other tasks for " +
                                             time + ". Start it in another arena";
  arena.endQueued({Outcome::Limit, Message::ofText(cause + ", or give the arena more lanes")},
                  [&](const TaskQueue& queue, bool) {
                    return &queue == &arena.synchronous.nested || (areAllTied && &queue == &arena.async.nested);
                  });
  return std::max(tiedDue, takenDue);
}

}  // namespace ga
