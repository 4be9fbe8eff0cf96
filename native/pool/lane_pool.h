#pragma once

// Gives lanes to the schedulers that have tasks for them.
//
//   submitter: push the task, then read the crew's counts; if no lane will come by, recruit one.
//   lane:      leave the crew's count, then look at the queues; if there is work, recruit one.
//
// All of these are sequentially consistent, so one side sees the other and no task is left behind.
// For a brief task, a lane that is serving counts as coming by: it will most likely be there sooner
// than a sleeping one, and the monitor recruits if it turns out not to be.
//
// Nothing settles a future under the pool's mutex, since that may come back here.

#include "pool/overruns.h"
#include "pool/patrol.h"
#include "pool/staffing.h"
#include "pool/warm_ups.h"

namespace ga {

class Runtime;

class LanePool final : public Dispatcher {
 public:
  struct Limits {
    /// There are more than the usual lanes only while the tasks could not go on with those.
    int usualLanes = 0;
    int maxLanes = 0;
    Duration idleTimeout{};
    Duration quantum{};
    size_t maxQueued = 0;
  };

  LanePool(Runtime& runtime, Orders& orders);
  ~LanePool() { stopThreads(); }

  /// Only while the green scheduler is unused. Idle lanes end, since they were started under other limits.
  void setLimits(const Limits& limits, Scheduler& green);
  Duration idleTimeout() const { return idleTimeout_.load(); }
  size_t maxQueued() const override { return maxQueued_.load(); }

  Seats& seats() { return seats_; }
  Registry& registry() { return registry_; }
  Supply& supply() { return supply_; }
  Overruns& overruns() { return overruns_; }
  WarmUps& warmUps() { return warmUps_; }
  /// Calls `use` with the staffing, under the mutex.
  template <class Use>
  auto locked(Use use) {
    const Guard guard(mutex_);
    return use(staffing_);
  }
  /// Has the monitor look soon.
  void patrolSoon() override { monitor_.arm(); }

  bool startMonitor() { return monitor_.start(); }
  void wake(Scheduler& scheduler) override {
    if (registry_.wake(scheduler)) patrolSoon();
  }

  // Submitters and lanes, without the mutex unless a lane has to be recruited.
  void offer(Scheduler& scheduler, Work work) override;
  void offerNative(Scheduler& scheduler) override;
  /// A lane has begun a long task, and asks for others to take over what it leaves.
  [[gnu::noinline]] void reinforce(Scheduler& scheduler);
  [[gnu::noinline]] void noteShortage() override;
  bool isShort() const { return supply_.isShort.load(); }
  /// Another scheduler has tasks and no lane, and no more lanes can be started.
  bool isWantedElsewhere(const Scheduler& scheduler) const {
    const Scheduler* starved = supply_.starved.load();
    return starved && starved != &scheduler;
  }

  // A lane's life, from its arrival to its end.
  void arrive(Seat& seat);
  void setRole(Seat& seat, Role role);
  void setPreparing(Seat& seat, bool preparing);
  /// Makes the lane Tied, and returns the role to go back to.
  Role tie(Seat& seat);
  Ref<Loan> takeOfferedLoan(Seat& seat);
  /// False if the lane is not idle, as when it has just been recruited.
  bool goAway(Seat& seat);
  /// For a lane that has been idle for long. False if it is still needed, or no longer idle.
  bool leaveIfUnneeded(Seat& seat);
  /// The lane ends after the tasks that it has, so another may take its place.
  void noteRetiring(Seat& seat);
  void depart(Seat& seat);
  /// It would not be replaced.
  bool isUnwanted(const Seat& seat);
  /// Ends the arena's own lanes, if it has any, and then settles `future`.
  void disband(Scheduler& arena, Ref<Future> future);

  // The owner.
  /// The thread for this seat could not be started, or ended before it arrived.
  void failToStart(Seat& seat, const std::string& cause);
  /// While it is `wanted`, lanes end as they become idle, and each summons the owner. True when none is left.
  bool dismissLanes(bool wanted);
  /// Joins the monitor and the engines' threads. They start again when they are needed.
  void stopThreads();

 private:
  Runtime& runtime_;
  Orders& orders_;
  std::atomic<size_t> maxQueued_{0};
  std::atomic<Duration> idleTimeout_{};
  Seats seats_;
  Supply supply_;
  Registry registry_{seats_};
  Overruns overruns_{*this};
  WarmUps warmUps_{*this};
  Patrol patrol_;
  /// Its thread uses all the others, and is joined before any of them goes.
  Monitor monitor_{[this] { return patrol_.run(); }};
  alignas(kCacheLine) Mutex mutex_;
  Staffing staffing_ GA_GUARDED_BY(mutex_){seats_, registry_, supply_, monitor_, orders_};
};

}  // namespace ga
