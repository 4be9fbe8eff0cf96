// `Arena.initialize`. The monitor looks at each warm-up until the arena has enough lanes that are ready, so it
// does not matter what else recruits them or whether they die on the way.

#include "lane/lane.h"
#include "lane/lane_pool.h"

namespace ga {

void LanePool::warmUp(Scheduler& arena, Ref<Future> future) {
  const Guard guard(mutex_);
  warmUps_.push_back({Ref<Scheduler>(&arena), std::move(future)});
  advanceWarmUp(arena);
  monitor_.arm();
}

/// True if it is done.
bool LanePool::advanceWarmUp(Scheduler& arena) {
  Scheduler* const home = arena.hasOwnLanes() ? &arena : nullptr;
  int missing = home ? arena.ownLanes() : arena.slots();
  int coming = 0;
  std::vector<Lane*> toSetUp;
  for (const auto& lane : lanes()) {
    const Seat& seat = lane->seat;
    const Role role = seat.role.load();
    if (seat.home.load() != home || role == Role::Vacant || role == Role::Leaving) continue;
    const bool isFree = role == Role::Idle || role == Role::Away;
    if (role != Role::Starting && !isFree && seat.scheduler.load() != &arena) continue;
    const Setup* const setup = arena.setup();
    if (role != Role::Starting && (!setup || setup->progressOf(lane->tenure()) == Setup::Progress::Done)) {
      --missing;
    } else if (role == Role::Idle && setup->progressOf(lane->tenure()) == Setup::Progress::None) {
      toSetUp.push_back(lane.get());
    } else {
      ++coming;
    }
  }
  for (; coming < missing && !toSetUp.empty(); ++coming, toSetUp.pop_back()) enlist(*toSetUp.back(), arena);
  if (coming >= missing) return missing <= 0;
  const int unseated = home ? requestResidents(arena, missing - coming) : requestLanes(missing - coming);
  // With every seat taken, it makes do with the lanes that it has.
  return unseated == missing && count(Role::Leaving) == 0;
}

/// Returns when to look again.
Time LanePool::checkWarmUps() {
  constexpr Duration kInterval = 1ms;
  std::vector<WarmUp> done;
  bool anyLeft = false;
  {
    const Guard guard(mutex_);
    for (WarmUp& warmUp : std::exchange(warmUps_, {})) {
      (advanceWarmUp(*warmUp.arena) ? done : warmUps_).push_back(std::move(warmUp));
    }
    anyLeft = !warmUps_.empty();
  }
  for (const WarmUp& warmUp : done) warmUp.future->settle({});
  return anyLeft ? Clock::now() + kInterval : kNever;
}

void LanePool::failWarmUps(const Scheduler* arena, const Result& result) {
  std::vector<WarmUp> failed;
  {
    const Guard guard(mutex_);
    for (WarmUp& warmUp : std::exchange(warmUps_, {})) {
      (!arena || warmUp.arena.get() == arena ? failed : warmUps_).push_back(std::move(warmUp));
    }
  }
  for (const WarmUp& warmUp : failed) warmUp.future->settle(Result(result));
}

}  // namespace ga
