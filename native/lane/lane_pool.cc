#include "lane/lane_pool.h"

#include <algorithm>

#include "lane/lane.h"
#include "runner/runner.h"
#include "runtime/runtime.h"

namespace ga {

LanePool::LanePool(Runtime& runtime) : runtime_(runtime) {}

LanePool::~LanePool() { stopThreads(); }

void LanePool::setLimits(const Limits& limits) {
  const Guard guard(mutex_);
  maxLanes_.store(limits.maxLanes);
  maxQueued_.store(limits.maxQueued);
  idleTimeout_.store(limits.idleTimeout);
  stallTimeout_.store(limits.stallTimeout);
  quantum_.store(std::min(limits.quantum, kLongestQuantum));
  while (!idle_.empty()) dismiss(*idle_.back());
  preemptor_.configure(runtime_.green(), quantum());
  watch_.store(Watch::Off);
}

void LanePool::add(Ref<Scheduler> scheduler) {
  const Guard guard(mutex_);
  if (trace_) scheduler->timeline().start(trace_, scheduler->number, scheduler->title);
  schedulers_.push_back(std::move(scheduler));
}

size_t LanePool::synchronousWork(const Scheduler& scheduler) const {
  size_t work = scheduler.synchronous.size() + (mayTieUpLane() ? scheduler.held.size() : 0) +
                scheduler.lengthyWork(scheduler.synchronous);
  if (!scheduler.crew.maySteal.load()) return work;
  for (const auto& lane : lanes()) {
    const Seat& seat = lane->seat;
    if (seat.scheduler.load() == &scheduler) work += seat.queue.size();
  }
  return work;
}

/// How many more lanes the scheduler could keep busy now.
int LanePool::demand(const Scheduler& scheduler) const {
  const Crew& crew = scheduler.crew;
  const int64_t vacancies = scheduler.vacancies();
  if (vacancies <= 0 || scheduler.isPaused()) return 0;
  const int64_t unclaimed = static_cast<int64_t>(synchronousWork(scheduler)) - crew.searching.load();
  const int64_t forSynchronous = std::min(vacancies, unclaimed);
  const int sharing = crew.sharing.load();
  const size_t asyncWork = scheduler.async.size() + scheduler.lengthyWork(scheduler.async, sharing);
  const int64_t forAsync = std::min(vacancies - sharing, unclaimed + static_cast<int64_t>(asyncWork));
  const int64_t most = scheduler.hasOwnLanes() ? scheduler.ownLanes() - crew.engaged() : vacancies;
  return static_cast<int>(std::max(std::min(std::max(forSynchronous, forAsync), most), int64_t{0}));
}

bool LanePool::expectsLaneForAsync(const Scheduler& scheduler) const {
  const Crew& crew = scheduler.crew;
  if (crew.sharing.load() >= scheduler.freshSlots()) return false;
  const int unengaged =
      scheduler.hasOwnLanes() ? crew.residents.load() - crew.engaged() : count(Role::Starting) + count(Role::Idle);
  return crew.searching.load() > 0 || (scheduler.vacancies() > crew.sharing.load() && unengaged > 0);
}

/// Lanes that will not be free for a while.
int LanePool::occupied() const { return count(Role::Tied) + overrunningUntied_.load(); }

bool LanePool::mayTieUpLane() const {
  constexpr int kReservedShare = 4;
  const int reserve = usingReserve_.load() ? 1 : std::max(1, sharedSeats() / kReservedShare);
  return occupied() < std::max(1, sharedSeats() - reserve);
}

void LanePool::offer(Scheduler& scheduler, Work work) {
  const Crew& crew = scheduler.crew;
  if (work.async && crew.listening.load() > 0) wakeListener(scheduler);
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
  if (scheduler.crew.napping.load() > 0) rouseNappers();
  balanceSlots(scheduler);
}

void LanePool::reinforce(Scheduler& scheduler) {
  if (scheduler.crew.napping.load() > 0) callNappers(scheduler);
  if (demand(scheduler) > 0) {
    const Guard guard(mutex_);
    rebalance(&scheduler);
  } else if (scheduler.crew.searching.load() > 0 || scheduler.asyncWork() > 0 || scheduler.hasDedicatedChildren()) {
    monitor_.arm();  // The lane that is counted on may go for another task instead, or never come free.
  }
}

void LanePool::stopListening(Seat& seat, Scheduler& scheduler) {
  if (seat.listening.exchange(false)) scheduler.crew.listening.fetch_sub(1);
}

void LanePool::wakeListener(Scheduler& scheduler) {
  // Under the mutex a lane keeps its scheduler, so its flag is counted in this crew.
  const Guard guard(mutex_);
  const size_t seats = lanes().size();
  ++rotation_;
  for (size_t i = 0; i < seats; ++i) {
    Lane& candidate = lane((rotation_ + i) % seats);
    if (candidate.seat.scheduler.load() != &scheduler || !candidate.seat.listening.load()) continue;
    stopListening(candidate.seat, scheduler);
    candidate.seat.address.doorbell.ring();
    return;
  }
}

void LanePool::noteShortage() {
  const Guard guard(mutex_);
  if (!isShort()) rebalance(nullptr);
}

/// Gives idle lanes to the scheduler. Returns how many more it needs.
int LanePool::recruit(Scheduler& scheduler) {
  int wanted = demand(scheduler);
  if (wanted > 0) rouseNappers();
  if (scheduler.hasOwnLanes()) return recruitResidents(scheduler, wanted);
  for (; wanted > 0 && !idle_.empty(); --wanted) enlist(*idle_.back(), scheduler);
  return wanted;
}

void LanePool::enlist(Lane& lane, Scheduler& scheduler) {
  lane.seat.scheduler.store(&scheduler);
  scheduler.crew.searching.fetch_add(1);
  changeRole(lane, Role::Serving);
  lane.seat.offeredLoan = Loan::request(scheduler, lane.seat.address.doorbell);
}

void LanePool::dismiss(Lane& lane) {
  changeRole(lane, Role::Leaving);
  lane.seat.address.doorbell.ring();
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
    // Its spinners and nappers have nothing to do, so they are about to be free.
    if (missing == 0 && scheduler.queued() == 0 && !scheduler.hasOwnLanes())
      searching += scheduler.crew.searching.load() + scheduler.crew.napping.load();
    holding = holding || scheduler.hasHeldWork();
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
int LanePool::requestLanes(int wanted, Scheduler* home) {
  const auto mostSeats = static_cast<size_t>(maxLanes_.load());
  for (size_t index = 0; wanted > 0 && index < mostSeats; ++index) {
    if (index == lanes().size()) {
      lanes_[index] = std::make_unique<Lane>(runtime_, *this, static_cast<int>(index));
      roleCounts_[static_cast<size_t>(Role::Vacant)].fetch_add(1);
      seatCount_.store(index + 1);
    }
    if (lane(index).seat.role.load() != Role::Vacant) continue;
    setHome(lane(index), home);
    changeRole(lane(index), Role::Starting);
    orders_.toStart.push_back(static_cast<int>(index));
    runtime_.owner().summon();
    --wanted;
  }
  return wanted;
}

}  // namespace ga
