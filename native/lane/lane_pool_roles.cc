// A lane's life as the pool sees it, from its arrival through its roles to its end.

#include "lane/lane.h"
#include "lane/lane_pool.h"
#include "runtime/runtime.h"

namespace ga {

void LanePool::countInCrew(Lane& lane, int change) {
  Scheduler* const scheduler = lane.seat.scheduler.load();
  const Role role = lane.seat.role.load();
  if (!scheduler) return;
  if (lane.seat.overrunning) {
    scheduler->crew.overrunning.fetch_add(change);
    if (role != Role::Tied) overrunningUntied_.fetch_add(change);
    if (role == Role::Serving) overrunningServers_ += change;
  } else if (role == Role::Serving || role == Role::Sharing) {
    (role == Role::Serving ? scheduler->crew.serving : scheduler->crew.sharing).fetch_add(change);
  } else if (role == Role::Tied) {
    scheduler->crew.tied.fetch_add(change);
    if (lane.seat.preparing) scheduler->crew.tiedPreparing.fetch_add(change);
  }
}

/// The one place where a role changes, and with it every count that follows from roles.
void LanePool::changeRole(Lane& lane, Role role) {
  Seat& seat = lane.seat;
  countInCrew(lane, -1);
  const Role was = seat.role.exchange(role);
  countInCrew(lane, 1);
  if (!lane.isResident()) {
    roleCounts_[static_cast<size_t>(was)].fetch_sub(1);
    roleCounts_[static_cast<size_t>(role)].fetch_add(1);
    if (was == Role::Idle) std::erase(idle_, &lane);
    if (role == Role::Idle) idle_.push_back(&lane);
    if (role == Role::Idle) lastRelief_ = Clock::now();
  } else {
    Scheduler& home = *seat.home.load();
    home.crew.allTiedSince = kNever;
    if (role != Role::Tied && role != Role::Sharing) home.crew.allTakenSince = kNever;
    if (role == Role::Tied || role == Role::Vacant || home.hasDedicatedChildren()) monitor_.arm();
  }
  if (role == Role::Idle || role == Role::Leaving || role == Role::Vacant) {
    const Scheduler* const left = seat.scheduler.exchange(nullptr);
    if (left && left->isClosed()) monitor_.arm();
  }
  if (dismissing_ && role == Role::Vacant) runtime_.owner().summon();
}

void LanePool::arrive(Lane& lane) {
  {
    const Guard guard(mutex_);
    startFails_ = false;
    lane.seat.terminated.store(false);
  }
  setRole(lane, Role::Idle);
}

void LanePool::depart(Lane& lane) {
  const Guard guard(mutex_);
  withdrawOffer(lane);
  std::erase(orders_.toTerminate, lane.index());
  changeRole(lane, Role::Vacant);
  lane.seat.preparing = false;
  setHome(lane, nullptr);
  rebalance(nullptr);
}

void LanePool::setRole(Lane& lane, Role role) {
  const Guard guard(mutex_);
  Scheduler* const home = lane.seat.home.load();
  Scheduler* const scheduler = home ? home : lane.seat.scheduler.load();
  changeRole(lane, role);
  if (scheduler || isShort()) rebalance(scheduler);
  const bool isUnwanted = dismissing_ || (home && home->crew.isDisbanded);
  if (isUnwanted && lane.seat.role.load() == Role::Idle) changeRole(lane, Role::Leaving);
}

void LanePool::setPreparing(Lane& lane, bool preparing) {
  const Guard guard(mutex_);
  if (lane.seat.preparing == preparing) return;
  countInCrew(lane, -1);
  lane.seat.preparing = preparing;
  countInCrew(lane, 1);
  if (lane.seat.role.load() == Role::Tied) rebalance(lane.seat.scheduler.load());
}

Role LanePool::tie(Lane& lane) {
  const Guard guard(mutex_);
  Scheduler* const scheduler = lane.seat.scheduler.load();
  withdrawOffer(lane);
  const Role before = lane.seat.role.load();
  changeRole(lane, Role::Tied);
  rebalance(scheduler);
  return before;
}

/// For a lane that was recruited before its first turn, and blocks or dies before it gets there.
void LanePool::withdrawOffer(Lane& lane) {
  const Ref<Loan> loan = std::move(lane.seat.offeredLoan);
  if (!loan) return;
  loan->giveBack();
  lane.seat.scheduler.load()->crew.searching.fetch_sub(1);
  changeRole(lane, Role::Idle);
}

Ref<Loan> LanePool::takeOfferedLoan(Lane& lane) {
  const Guard guard(mutex_);
  return std::move(lane.seat.offeredLoan);
}

bool LanePool::leaveIdle(Lane& lane, Role role) {
  const Guard guard(mutex_);
  if (lane.seat.role.load() != Role::Idle) return false;
  changeRole(lane, role);
  return true;
}

bool LanePool::retire(Lane& lane) {
  const Guard guard(mutex_);
  if (lane.seat.role.load() != Role::Idle || !warmUps_.empty() || (freeLanes() == 1 && wantsSpare())) return false;
  changeRole(lane, Role::Leaving);
  return true;
}

void LanePool::requestTermination(Lane& lane) {
  const Guard guard(mutex_);
  orders_.toTerminate.push_back(lane.index());
  runtime_.owner().summon();
}

LanePool::Orders LanePool::takeOrders() {
  const Guard guard(mutex_);
  return std::exchange(orders_, {});
}

void LanePool::failToStart(int index, const std::string& cause) {
  Lane& failed = lane(static_cast<size_t>(index));
  if (failed.seat.role.load() != Role::Starting) return;
  // Trying again would fail again, for ever, so the tasks that have no lane take the error.
  const Result result{Outcome::LaneLost, Message::ofText("it could not start: " + cause)};
  {
    const Guard guard(mutex_);
    startFails_ = true;
  }
  rejectUnserved(result);
  failWarmUps(nullptr, result);
  depart(failed);
}

bool LanePool::dismissLanes(bool wanted) {
  const Guard guard(mutex_);
  for (const auto& lane : lanes()) {
    if (wanted && lane->seat.role.load() == Role::Idle) dismiss(*lane);
  }
  if (wanted) rouseNappers();
  dismissing_ = wanted && hasLanes();
  return wanted && !dismissing_;
}

}  // namespace ga
