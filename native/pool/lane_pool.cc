#include "pool/lane_pool.h"

#include "pool/demand.h"
#include "pool/naps.h"
#include "runner/runner.h"
#include "runtime/runtime.h"

namespace ga {

LanePool::LanePool(Runtime& runtime, Orders& orders) : runtime_(runtime), orders_(orders), patrol_(runtime, *this) {}

void LanePool::setLimits(const Limits& limits, Scheduler& green) {
  overruns_.configure(green, limits.quantum);
  const Guard guard(mutex_);
  seats_.setLimits(limits.usualLanes, limits.maxLanes);
  maxQueued_.store(limits.maxQueued);
  idleTimeout_.store(limits.idleTimeout);
  RoleTable& roles = staffing_.roles;
  while (!roles.idle().empty()) roles.dismiss(*roles.idle().back());
}

void LanePool::offer(Scheduler& scheduler, Work work) {
  const Crew& crew = scheduler.crew;
  if (work.async && crew.listening.load() > 0) {
    const Guard guard(mutex_);
    staffing_.wakeListener(scheduler);
  }
  const int serving = crew.serving.load() - crew.napping.load();
  if (serving >= scheduler.freshSlots() || (work.local && !crew.maySteal.load())) return;
  if (work.brief && serving > (work.local ? 0 : crew.onLongTasks.load())) {
    monitor_.arm();
    return;
  }
  reinforce(scheduler);
}

void LanePool::offerNative(Scheduler& scheduler) {
  Runner::offer(scheduler);
  if (scheduler.crew.napping.load() > 0) rouseNappers(seats_);
  overruns_.balanceSlots(scheduler);
}

void LanePool::reinforce(Scheduler& scheduler) {
  if (scheduler.crew.napping.load() > 0) callNappers(seats_, scheduler);
  if (demand(seats_, scheduler) > 0) {
    const Guard guard(mutex_);
    staffing_.rebalance(&scheduler);
  } else if (scheduler.crew.searching.load() > 0 || scheduler.asyncWork() > 0 || scheduler.needsEmptyLane()) {
    monitor_.arm();  // The lane that is counted on may go for another task instead, or never come free.
  }
}

void LanePool::noteShortage() {
  const Guard guard(mutex_);
  if (!isShort()) staffing_.rebalance(nullptr);
}

void LanePool::arrive(Seat& seat) {
  {
    const Guard guard(mutex_);
    staffing_.launcher.noteArrival();
    seat.terminated.store(false);
  }
  setRole(seat, Role::Idle);
}

void LanePool::setRole(Seat& seat, Role role) {
  const Guard guard(mutex_);
  Scheduler* const home = seat.home.load();
  Scheduler* const scheduler = home ? home : seat.scheduler.load();
  staffing_.roles.change(seat, role);
  if (scheduler || isShort()) staffing_.rebalance(scheduler);
  if (staffing_.isUnwanted(seat) && seat.role.load() == Role::Idle) staffing_.roles.change(seat, Role::Leaving);
}

void LanePool::setPreparing(Seat& seat, bool preparing) {
  const Guard guard(mutex_);
  if (seat.preparing == preparing) return;
  staffing_.roles.setPreparing(seat, preparing);
  if (seat.role.load() == Role::Tied) staffing_.rebalance(seat.scheduler.load());
}

Role LanePool::tie(Seat& seat) {
  const Guard guard(mutex_);
  Scheduler* const scheduler = seat.scheduler.load();
  staffing_.roles.withdrawOffer(seat);
  const Role before = seat.role.load();
  staffing_.roles.change(seat, Role::Tied);
  staffing_.rebalance(scheduler);
  return before;
}

Ref<Loan> LanePool::takeOfferedLoan(Seat& seat) {
  const Guard guard(mutex_);
  return std::move(seat.offeredLoan);
}

bool LanePool::goAway(Seat& seat) {
  const Guard guard(mutex_);
  if (seat.role.load() != Role::Idle) return false;
  staffing_.roles.change(seat, Role::Away);
  return true;
}

bool LanePool::leaveIfUnneeded(Seat& seat) {
  const bool mustGo = seat.retiring.load();
  if (!mustGo && warmUps_.isWaiting()) return false;
  const Guard guard(mutex_);
  if (seat.role.load() != Role::Idle || !(mustGo || staffing_.staffOf(seat.home.load()).canSpare(seat))) return false;
  staffing_.roles.change(seat, Role::Leaving);
  return true;
}

void LanePool::noteRetiring(Seat& seat) {
  const Guard guard(mutex_);
  Scheduler* const home = seat.home.load();
  // The state of a single lane must never be in two threads at once.
  if (seat.retiring.exchange(true) || !home || home->hasSingleLane()) return;
  home->crew.extraLanes.fetch_add(1);
  staffing_.rebalance(home);
}

void LanePool::depart(Seat& seat) {
  std::vector<Ref<Future>> closings;
  {
    const Guard guard(mutex_);
    orders_.spare(seat.index);
    if (Scheduler* home = seat.home.load()) {
      Crew& crew = home->crew;
      if (crew.extraLanes.load() > 0 && seat.role.load() != Role::Starting) crew.extraLanes.fetch_sub(1);
      if (crew.residents.load() == 1) closings = staffing_.own.takeClosings(*home);
    }
    staffing_.roles.vacate(seat);
    staffing_.rebalance(nullptr);
    if (staffing_.isDismissing) runtime_.owner().summon();
  }
  for (const Ref<Future>& closing : closings) closing->settle({});
}

bool LanePool::isUnwanted(const Seat& seat) {
  const Guard guard(mutex_);
  return staffing_.isUnwanted(seat);
}

void LanePool::disband(Scheduler& arena, Ref<Future> future) {
  if (arena.hasOwnLanes()) {
    const Guard guard(mutex_);
    staffing_.own.disband(arena);
    if (arena.crew.residents.load() > 0) {
      staffing_.own.addClosing(arena, std::move(future));
      return;
    }
  }
  future->settle({});
}

void LanePool::failToStart(Seat& seat, const std::string& cause) {
  if (seat.role.load() != Role::Starting) return;
  Scheduler* const home = seat.home.load();
  const bool hasOthers = (home ? home->crew.residents.load() : seats_.sharedLanes()) > 1;
  locked([&](Staffing& staffing) { staffing.launcher.noteFailure(cause, hasOthers); });
  const Result result = couldNotStart(cause);
  // With no lane to wait for, trying again would fail again for ever.
  for (const Ref<Scheduler>& scheduler : registry_.list()) {
    if (!hasOthers && scheduler->asHome() == home && !scheduler->isPaused()) scheduler->endQueued(result);
  }
  warmUps_.fail(nullptr, result);
  depart(seat);
}

bool LanePool::dismissLanes(bool wanted) {
  const Guard guard(mutex_);
  for (const auto& seat : seats_.all()) {
    if (wanted && seat->role.load() == Role::Idle) staffing_.roles.dismiss(*seat);
  }
  if (wanted) rouseNappers(seats_);
  staffing_.isDismissing = wanted && seats_.hasLanes();
  return wanted && !staffing_.isDismissing;
}

void LanePool::stopThreads() {
  monitor_.stop();
  for (const Ref<Scheduler>& scheduler : registry_.list()) scheduler->stopEngine();
}

}  // namespace ga
