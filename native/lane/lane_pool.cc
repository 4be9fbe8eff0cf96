#include "lane/lane_pool.h"

#include <algorithm>

#include "lane/lane.h"
#include "lane/runtime.h"
#include "runner/runner.h"

namespace ga {

LanePool::LanePool(Runtime& runtime) : runtime_(runtime) {}

LanePool::~LanePool() { stopThreads(); }

void LanePool::setLimits(const Limits& limits) {
  constexpr Duration kLongestQuantum = 24h;
  const Guard guard(mutex_);
  limits_ = limits;
  limits_.quantum = std::min(limits.quantum, kLongestQuantum);
  preemptor_.configure(runtime_.green(), limits_.quantum);
  watch_.store(Watch::Off);
}

void LanePool::add(Ref<Scheduler> scheduler) {
  const Guard guard(mutex_);
  schedulers_.push_back(std::move(scheduler));
}

size_t LanePool::synchronousWork(const Scheduler& scheduler) const {
  size_t work = scheduler.synchronous.size() + (mayTieUpLane() ? scheduler.held.size() : 0) +
                scheduler.lengthyWork(scheduler.synchronous);
  for (size_t i = 0, seats = scheduler.crew.maySteal.load() ? seatCount() : 0; i < seats; ++i) {
    const Seat& seat = lane(i).seat;
    if (seat.scheduler.load() == &scheduler) work += seat.queue.size();
  }
  return work;
}

/// How many more lanes the scheduler could keep busy now.
int LanePool::demand(const Scheduler& scheduler) const {
  const Crew& crew = scheduler.crew;
  const int64_t vacancies = scheduler.freshSlots() - crew.serving.load();
  if (vacancies <= 0 || scheduler.isPaused()) return 0;
  const int64_t unclaimed = static_cast<int64_t>(synchronousWork(scheduler)) - crew.searching.load();
  const int64_t forSynchronous = std::min(vacancies, unclaimed);
  const int sharing = crew.sharing.load();
  const size_t asyncWork = scheduler.async.size() + scheduler.lengthyWork(scheduler.async, sharing);
  const int64_t forAsync = std::min(vacancies - sharing, unclaimed + static_cast<int64_t>(asyncWork));
  return static_cast<int>(std::max({forSynchronous, forAsync, int64_t{0}}));
}

bool LanePool::expectsLaneForAsync(const Scheduler& scheduler) const {
  const Crew& crew = scheduler.crew;
  if (crew.sharing.load() >= scheduler.freshSlots()) return false;
  return crew.searching.load() > 0 || (crew.serving.load() + crew.sharing.load() < scheduler.freshSlots() &&
                                       count(Role::Starting) + count(Role::Idle) > 0);
}

/// Lanes that will not be free for a while. One that is both tied and overrunning counts twice.
int LanePool::occupied() const { return count(Role::Tied) + runtime_.green().crew.overrunning.load(); }

bool LanePool::mayTieUpLane() const {
  constexpr int kReservedShare = 4;
  const int reserve = usingReserve_.load() ? 1 : std::max(1, limits_.maxLanes / kReservedShare);
  return occupied() < std::max(1, limits_.maxLanes - reserve);
}

void LanePool::offer(Scheduler& scheduler, Work work) {
  const Crew& crew = scheduler.crew;
  if (work.async && crew.listening.load() > 0) wakeListener(scheduler);
  const int serving = crew.serving.load();
  if (serving >= scheduler.freshSlots()) return;
  if (work.brief && serving > (work.local ? 0 : crew.onLongTasks.load())) {
    monitor_.arm();
    return;
  }
  reinforce(scheduler);
}

void LanePool::offerNative(Scheduler& scheduler) {
  Runner::offer(scheduler);
  balanceSlots(scheduler);
}

void LanePool::reinforce(Scheduler& scheduler) {
  if (demand(scheduler) > 0) {
    const Guard guard(mutex_);
    rebalance(&scheduler);
  } else if (scheduler.crew.searching.load() > 0 || scheduler.asyncWork() > 0) {
    monitor_.arm();  // The lane that is counted on may go for another task instead.
  }
}

void LanePool::stopListening(Seat& seat, Scheduler& scheduler) {
  if (seat.listening.exchange(false)) scheduler.crew.listening.fetch_sub(1);
}

void LanePool::wakeListener(Scheduler& scheduler) {
  // Under the mutex a lane keeps its scheduler, so its flag is counted in this crew.
  const Guard guard(mutex_);
  const size_t seats = seatCount();
  ++rotation_;
  for (size_t i = 0; i < seats; ++i) {
    Lane& candidate = lane((rotation_ + i) % seats);
    if (candidate.seat.scheduler.load() != &scheduler || !candidate.seat.listening.load()) continue;
    stopListening(candidate.seat, scheduler);
    candidate.doorbell().ring();
    return;
  }
}

void LanePool::noteShortage() {
  const Guard guard(mutex_);
  if (!isShort()) rebalance(nullptr);
}

void LanePool::countInCrew(const Lane& lane, int change) {
  Scheduler* const scheduler = lane.seat.scheduler.load();
  const Role role = lane.seat.role.load();
  if (!scheduler) return;
  if (lane.seat.overrunning) {
    scheduler->crew.overrunning.fetch_add(change);
    if (role == Role::Serving) overrunningServers_ += change;
  } else if (role == Role::Serving || role == Role::Sharing) {
    (role == Role::Serving ? scheduler->crew.serving : scheduler->crew.sharing).fetch_add(change);
  }
}

/// The one place where a role changes, and with it every count that follows from roles.
void LanePool::changeRole(Lane& lane, Role role) {
  Seat& seat = lane.seat;
  countInCrew(lane, -1);
  const Role was = seat.role.exchange(role);
  countInCrew(lane, 1);
  roleCounts_[static_cast<size_t>(was)].fetch_sub(1);
  roleCounts_[static_cast<size_t>(role)].fetch_add(1);
  if (was == Role::Idle) std::erase(idle_, &lane);
  if (role == Role::Idle) idle_.push_back(&lane);
  if (role == Role::Idle) lastRelief_ = Clock::now();
  if (role == Role::Idle || role == Role::Vacant) {
    const Scheduler* const left = seat.scheduler.exchange(nullptr);
    if (left && left->isClosed()) monitor_.arm();
  }
  if (dismissing_ && role == Role::Vacant) runtime_.owner().summon();
}

/// Gives idle lanes to the scheduler. Returns how many more it needs.
int LanePool::recruit(Scheduler& scheduler) {
  int wanted = demand(scheduler);
  for (; wanted > 0 && !idle_.empty(); --wanted) {
    Lane& lane = *idle_.back();
    lane.seat.scheduler.store(&scheduler);
    scheduler.crew.searching.fetch_add(1);
    changeRole(lane, Role::Serving);
    lane.seat.offeredLoan = Loan::request(scheduler, lane.doorbell());
  }
  return wanted;
}

/// Lanes that could soon take a new task.
int LanePool::freeLanes() const {
  return count(Role::Idle) + count(Role::Starting) + count(Role::Away) + count(Role::Serving) - overrunningServers_;
}

/// Starting a lane takes far longer than a short task may wait.
bool LanePool::wantsSpare() const { return occupied() > 0 && !startFails_ && !runtime_.isExiting(); }

void LanePool::rebalance(Scheduler* changed, bool countOnAway) {
  meetDemand(changed, countOnAway);
  if (preemptor_.balance()) preempted_.store(true);
  if (freeLanes() == 0 && wantsSpare()) requestLanes(1);
}

/// Of `changed`, or of every scheduler if it is null or lanes are short.
void LanePool::meetDemand(Scheduler* changed, bool countOnAway) {
  if (changed && !isShort() && recruit(*changed) == 0) return;
  int wanted = 0;
  int searching = countOnAway ? count(Role::Away) : 0;
  bool holding = false;
  const Scheduler* laneless = nullptr;
  // Starting at another scheduler each time shares scarce lanes fairly.
  ++rotation_;
  for (size_t i = 0; i < schedulers_.size(); ++i) {
    Scheduler& scheduler = *schedulers_[(rotation_ + i) % schedulers_.size()];
    const int missing = recruit(scheduler);
    wanted += missing;
    if (missing > 0 && scheduler.crew.serving.load() == 0) laneless = &scheduler;
    // Its spinners have nothing to do, so they are about to be free.
    if (missing == 0 && scheduler.queued() == 0) searching += scheduler.crew.searching.load();
    holding = holding || (scheduler.held.size() > 0 && !scheduler.isPaused());
  }
  const bool isShort = wanted > 0 || holding;
  if (isShort && !short_.load()) {
    shortSince_ = lastRelief_ = lastHeldProgress_ = Clock::now();

    monitor_.arm();
  }
  short_.store(isShort);
  if (!holding) usingReserve_.store(false);
  const bool exhausted = requestLanes(wanted - searching - count(Role::Starting)) > 0;
  starved_.store(exhausted && count(Role::Starting) == 0 ? laneless : nullptr);
}

/// Returns how many of them there is no seat for.
int LanePool::requestLanes(int wanted) {
  const auto mostSeats = static_cast<size_t>(limits_.maxLanes);
  for (size_t index = 0; wanted > 0 && index < mostSeats; ++index) {
    if (index == seatCount()) {
      lanes_[index] = std::make_unique<Lane>(runtime_, *this, static_cast<int>(index));
      roleCounts_[static_cast<size_t>(Role::Vacant)].fetch_add(1);
      seatCount_.store(index + 1);
    }
    if (lane(index).seat.role.load() != Role::Vacant) continue;
    changeRole(lane(index), Role::Starting);
    orders_.toStart.push_back(static_cast<int>(index));
    runtime_.owner().summon();
    --wanted;
  }
  return wanted;
}

void LanePool::arrive(Lane& lane) {
  {
    const Guard guard(mutex_);
    startFails_ = false;
    lane.seat.terminated.store(false);
  }
  setRole(lane, Role::Idle);
  settleWarmUps({});
}

void LanePool::warmUp(int lanes, Ref<Future> future) {
  {
    const Guard guard(mutex_);
    requestLanes(lanes - count(Role::Idle) - count(Role::Starting));
    warmUps_.push_back(std::move(future));
  }
  settleWarmUps({});
}

/// A failure settles them at once, and success when no lane is starting any more.
void LanePool::settleWarmUps(const Result& result) {
  std::vector<Ref<Future>> due;
  {
    const Guard guard(mutex_);
    if (isFailure(result.outcome) || count(Role::Starting) == 0) due.swap(warmUps_);
  }
  for (const Ref<Future>& future : due) future->settle(Result(result));
}

void LanePool::depart(Lane& lane) {
  const Guard guard(mutex_);
  withdrawOffer(lane);
  std::erase(orders_.toTerminate, lane.index());
  changeRole(lane, Role::Vacant);
  rebalance(nullptr);
}

void LanePool::setRole(Lane& lane, Role role) {
  const Guard guard(mutex_);
  Scheduler* const scheduler = lane.seat.scheduler.load();
  changeRole(lane, role);
  if (scheduler || isShort()) rebalance(scheduler);

  if (dismissing_ && lane.seat.role.load() == Role::Idle) changeRole(lane, Role::Leaving);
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
  if (lane.seat.role.load() != Role::Idle || (freeLanes() == 1 && wantsSpare())) return false;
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
  settleWarmUps(result);
  depart(failed);
}

bool LanePool::dismissLanes(bool dismiss) {
  const Guard guard(mutex_);
  while (dismiss && !idle_.empty()) {
    Lane& lane = *idle_.back();
    changeRole(lane, Role::Leaving);
    lane.doorbell().ring();
  }
  dismissing_ = dismiss && hasLanes();
  return dismiss && !dismissing_;
}

}  // namespace ga
