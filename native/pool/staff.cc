#include "pool/staff.h"

namespace ga {

int SharedStaff::recruit(Scheduler& scheduler, int wanted) {
  for (; wanted > 0 && !roles_.idle().empty(); --wanted) roles_.enlist(*roles_.idle().back(), scheduler);
  return wanted;
}

int SharedStaff::launch(int wanted) {
  const int seated = std::max(std::min(wanted, seats_.allowed() - seats_.sharedLanes()), 0);
  return std::max(wanted - seated, 0) + launcher_.launch(seated, nullptr);
}

void SharedStaff::keepSpare() {
  if (seats_.free() == 0 && wantsSpare()) launch(1);
}

int OwnStaff::recruit(Scheduler& arena, int wanted) {
  int coming = 0;
  for (const auto& seat : seats_.all()) {
    if (wanted <= 0) break;
    if (seat->home.load() != &arena) continue;
    const Role role = seat->role.load();
    if (role == Role::Starting || role == Role::Away) ++coming;
    if (role != Role::Idle) continue;
    roles_.enlist(*seat, arena);
    --wanted;
  }
  return launch(arena, wanted - coming);
}

/// Idle lanes make way for those that there is no seat for.
int OwnStaff::launch(Scheduler& arena, int wanted) {
  const int missing = launcher_.launch(std::min(wanted, arena.allowedLanes() - arena.crew.residents.load()), &arena);
  while (seats_.count(Role::Leaving) < missing && !roles_.idle().empty()) roles_.dismiss(*roles_.idle().front());
  return missing;
}

bool OwnStaff::canSpare(const Seat& seat) const {
  const Scheduler& arena = *seat.home.load();
  const auto stays = [&](const auto& other) {
    return other->home.load() == &arena && other->role.load() != Role::Leaving && !other->retiring.load();
  };
  return std::ranges::count_if(seats_.all(), stays) > arena.ownLanes();
}

void OwnStaff::disband(Scheduler& arena) {
  arena.crew.isDisbanded = true;
  for (const auto& seat : seats_.all()) {
    if (seat->home.load() == &arena && seat->role.load() == Role::Idle) roles_.dismiss(*seat);
  }
}

}  // namespace ga
