#include "pool/warm_ups.h"

#include "pool/lane_pool.h"

namespace ga {

void WarmUps::add(Scheduler& arena, Ref<Future> future) {
  const Guard guard(mutex_);
  waiting_.push_back({Ref<Scheduler>(&arena), std::move(future)});
  pool_.locked([&](Staffing& staffing) { advance(staffing, arena); });
  pool_.patrolSoon();
}

/// True if it is done.
bool WarmUps::advance(Staffing& staffing, Scheduler& arena) {
  const Scheduler* const home = arena.asHome();
  const Setup* const setup = arena.setup();
  int missing = home ? arena.ownLanes() : arena.slots();
  int coming = 0;
  bool isMakingWay = pool_.seats().count(Role::Leaving) > 0;
  std::vector<Seat*> toSetUp;
  for (const auto& seat : pool_.seats().all()) {
    const Role role = seat->role.load();
    if (seat->home.load() != home || role == Role::Vacant || role == Role::Leaving) continue;
    const bool isFree = role == Role::Idle || role == Role::Away;
    if (seat->retiring.load()) {
      isMakingWay = isMakingWay || home;
    } else if (role != Role::Starting && !isFree && seat->scheduler.load() != &arena) {
      continue;
    } else if (role != Role::Starting && (!setup || setup->progressOf(seat->tenure()) == Setup::Progress::Done)) {
      --missing;
    } else if (role == Role::Idle && setup->progressOf(seat->tenure()) == Setup::Progress::None) {
      toSetUp.push_back(seat.get());
    } else {
      ++coming;
    }
  }
  for (; coming < missing && !toSetUp.empty(); ++coming, toSetUp.pop_back()) {
    staffing.roles.enlist(*toSetUp.back(), arena);
  }
  if (coming >= missing) return missing <= 0;
  // With every seat taken, it makes do with the lanes that it has.
  return staffing.staffOf(home).launch(arena, missing - coming) == missing && !isMakingWay &&
         pool_.seats().count(Role::Leaving) == 0;
}

template <class Due>
void WarmUps::settle(const Result& result, Due due) {
  std::vector<WarmUp> over;
  {
    const Guard guard(mutex_);
    for (WarmUp& warmUp : std::exchange(waiting_, {}))
      (due(*warmUp.arena) ? over : waiting_).push_back(std::move(warmUp));
  }
  for (const WarmUp& warmUp : over) warmUp.future->settle(Result(result));
}

Time WarmUps::check() {
  settle({}, [this](Scheduler& arena) {
    return pool_.locked([&](Staffing& staffing) { return advance(staffing, arena); });
  });
  return isWaiting() ? Clock::now() + kWarmUpCheck : kNever;
}

void WarmUps::fail(const Scheduler* arena, const Result& result) {
  settle(result, [arena](const Scheduler& each) { return !arena || &each == arena; });
}

bool WarmUps::isWaiting() {
  const Guard guard(mutex_);
  return !waiting_.empty();
}

}  // namespace ga
