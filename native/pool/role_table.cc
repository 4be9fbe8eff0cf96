#include "pool/role_table.h"

#include "core/check.h"

namespace ga {

bool RoleTable::isLegal(Role from, Role to) {
  using enum Role;
  // A thread may die at any time. Once it has arrived, any code on it may block, and it then goes back to its role.
  if (to == Vacant) return from != Vacant;
  if (to == Tied) return from != Vacant && from != Starting;
  switch (from) {
    case Vacant:
      return to == Starting;
    case Starting:
    case Away:
      return to == Idle;
    case Idle:
      return to == Serving || to == Away || to == Leaving;
    case Serving:
      return to == Sharing || to == Idle || to == Leaving;
    case Sharing:
      return to == Serving || to == Idle || to == Leaving;
    case Tied:
      return to != Starting;
    case Leaving:
      return false;
  }
  return false;
}

void RoleTable::change(Seat& seat, Role role) {
  countInCrew(seat, -1);
  const Role was = seat.role.exchange(role);
  check(isLegal(was, role), "a lane's role changes as the role table allows");
  countInCrew(seat, 1);
  if (!seat.isResident()) {
    count(role, 1);
    count(was, -1);
    if (was == Role::Idle) std::erase(idle_, &seat);
    if (role == Role::Idle) idle_.push_back(&seat);
  } else if (role == Role::Tied || role == Role::Vacant || seat.home.load()->needsEmptyLane()) {
    monitor_.arm();
  }
  if (role == Role::Idle || role == Role::Leaving || role == Role::Vacant) {
    const Scheduler* const left = seat.scheduler.exchange(nullptr);
    if (left && left->isClosed()) monitor_.arm();
  }
}

void RoleTable::countInCrew(Seat& seat, int change) {
  Scheduler* const scheduler = seat.scheduler.load();
  const Role role = seat.role.load();
  if (!scheduler) return;
  Crew& crew = scheduler->crew;
  if (seat.overrunning) {
    crew.overrunning.fetch_add(change);
    if (role != Role::Tied) seats_.overrunningUntied_.fetch_add(change);
    if (role == Role::Serving) seats_.overrunningServers_.fetch_add(change);
  } else if (role == Role::Serving || role == Role::Sharing) {
    (role == Role::Serving ? crew.serving : crew.sharing).fetch_add(change);
  } else if (role == Role::Tied) {
    crew.tied.fetch_add(change);
    if (seat.preparing) crew.tiedPreparing.fetch_add(change);
  }
}

void RoleTable::recount(Seat& seat, bool& flag, bool value) {
  countInCrew(seat, -1);
  flag = value;
  countInCrew(seat, 1);
}

Seat* RoleTable::take(Scheduler* home) {
  const auto most = static_cast<size_t>(seats_.maxLanes());
  for (size_t index = 0; index < most; ++index) {
    if (index == seats_.all().size()) {
      seats_.seats_[index] = std::make_unique<Seat>(static_cast<int>(index));
      count(Role::Vacant, 1);
      seats_.size_.store(index + 1);
    }
    Seat& seat = seats_.at(index);
    if (seat.role.load() != Role::Vacant) continue;
    setHome(seat, home);
    change(seat, Role::Starting);
    return &seat;
  }
  return nullptr;
}

/// For a vacant seat.
void RoleTable::setHome(Seat& seat, Scheduler* home) {
  Scheduler* const former = seat.home.exchange(home);
  if (former == home) return;
  const int change = home ? 1 : -1;
  (home ? home : former)->crew.residents.fetch_add(change);
  seats_.residents_.fetch_add(change);
  count(Role::Vacant, -change);
}

void RoleTable::enlist(Seat& seat, Scheduler& scheduler) {
  seat.scheduler.store(&scheduler);
  scheduler.crew.searching.fetch_add(1);
  change(seat, Role::Serving);
  seat.offeredLoan = Loan::request(scheduler, seat.address);
}

void RoleTable::withdrawOffer(Seat& seat) {
  const Ref<Loan> loan = std::move(seat.offeredLoan);
  if (!loan) return;
  loan->giveBack();
  seat.scheduler.load()->crew.searching.fetch_sub(1);
  change(seat, Role::Idle);
}

void RoleTable::dismiss(Seat& seat) {
  change(seat, Role::Leaving);
  seat.address.doorbell.ring();
}

void RoleTable::vacate(Seat& seat) {
  withdrawOffer(seat);
  change(seat, Role::Vacant);
  seat.preparing = false;
  seat.retiring.store(false);
  setHome(seat, nullptr);
}

}  // namespace ga
