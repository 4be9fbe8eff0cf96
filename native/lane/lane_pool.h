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

#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "core/monitor.h"
#include "core/scheduler.h"
#include "lane/preemptor.h"
#include "lane/seat.h"

namespace ga {

class Lane;
class Runtime;

struct Stats {
  uint64_t queued = 0;
  uint64_t running = 0;
  uint64_t waiting = 0;
  uint64_t completed = 0;
  uint64_t failed = 0;
  uint64_t cancelled = 0;
  uint64_t steals = 0;
  uint64_t suspensions = 0;
  uint64_t preemptions = 0;
  uint64_t lanes = 0;
};

class LanePool final : public Dispatcher {
 public:
  static constexpr int kMostLanes = 1024;

  struct Limits {
    int maxLanes = 32;
    Duration idleTimeout = 30s;
    /// Tasks fail if no lane has been serving, and none has come free, for this long.
    Duration stallTimeout = 10s;
    Duration quantum = 10ms;
  };

  explicit LanePool(Runtime& runtime);
  ~LanePool();

  /// Only while there are no lanes.
  void setLimits(const Limits& limits);
  Duration idleTimeout() const { return limits_.idleTimeout; }
  Duration stallTimeout() const { return limits_.stallTimeout; }
  Duration quantum() const { return limits_.quantum; }

  void add(Ref<Scheduler> scheduler);
  Ref<Scheduler> findBusyScheduler();
  /// Starts lanes until that many are idle, and settles `future` when they have arrived.
  void warmUp(int lanes, Ref<Future> future);
  /// Has the monitor look soon: for arenas that are closed or out of reach, and for deadlocks.
  void patrolSoon() { monitor_.arm(); }
  /// Of one scheduler, or of all.
  Stats stats(Scheduler* only);

  // Submitters and lanes, without the mutex unless a lane has to be recruited.
  void offer(Scheduler& scheduler, Work work) override;
  void offerNative(Scheduler& scheduler) override;
  /// A lane has begun a long task, and asks for others to take over what it leaves.
  [[gnu::noinline]] void reinforce(Scheduler& scheduler);
  size_t seatCount() const { return seatCount_.load(); }
  Lane& lane(size_t index) const { return *lanes_[index]; }
  size_t synchronousWork(const Scheduler& scheduler) const;
  /// A waiter has come back, so one lane too many serves the scheduler.
  static bool isSurplus(const Scheduler& scheduler) { return scheduler.crew.serving.load() > scheduler.freshSlots(); }
  bool expectsLaneForAsync(const Scheduler& scheduler) const;
  bool hasIdleLane() const { return count(Role::Idle) > 0; }
  /// Some scheduler has tasks for which there is no lane yet.
  bool isShort() const { return short_.load(); }
  [[gnu::noinline]] void noteShortage();
  /// Another scheduler has tasks and no lane, and no more lanes can be started.
  bool isWantedElsewhere(const Scheduler& scheduler) const {
    const Scheduler* starved = starved_.load();
    return starved && starved != &scheduler;
  }
  /// A held task has begun.
  void noteHeldProgress() { heldProgress_.store(true); }
  /// A lane is tied by a task that it had not begun when tied lanes were last asked to help.
  void noteNewWait() { rescueDue_.store(true); }
  /// Enough lanes are left for a root task to tie one up. The rest are kept for the tasks that the
  /// tied ones wait for, and for those that never block.
  bool mayTieUpLane() const;
  /// One more lane could be tied, and another still take a task.
  bool hasLaneToSpare() const { return occupied() + 1 < limits_.maxLanes; }
  static void stopListening(Seat& seat, Scheduler& scheduler);

  // Preemption: lane_pool_overruns.cc.
  /// After a lane has begun a stretch.
  void watchOverruns() {
    if (watch_.load() != Watch::Active && watch_.exchange(Watch::Active) == Watch::Off) monitor_.arm();
  }
  /// For a stretch that is expected to overrun.
  void beginOverrun(Lane& lane);
  void endOverrun(Lane& lane);
  void noteWaitingForTurn(Lane& lane);
  void noteTurn(Lane& lane);
  /// True once after fresh work has taken a slot from a lane that overruns.
  bool takeNoticeOfPreemption() { return preempted_.load() && preempted_.exchange(false); }
  /// After a slot has been asked for or given back, other than with a change of role.
  void balanceSlots(const Scheduler& scheduler) {
    if (scheduler.crew.overrunning.load() > 0) balanceSlowly();
  }

  // Changes of role.
  void arrive(Lane& lane);
  void depart(Lane& lane);
  void setRole(Lane& lane, Role role);
  /// Makes the lane Tied, and returns the role to go back to.
  Role tie(Lane& lane);
  Ref<Loan> takeOfferedLoan(Lane& lane);
  /// False if the lane is not idle, as when it has just been recruited.
  bool leaveIdle(Lane& lane, Role role);
  /// For a lane that has been idle for long. False if it is needed as the spare, or no longer idle.
  bool retire(Lane& lane);
  void requestTermination(Lane& lane);

  // The owner.
  /// The terminations come first: their seats may be among the starts.
  struct Orders {
    std::vector<int> toTerminate;
    std::vector<int> toStart;
  };
  Orders takeOrders();
  /// The thread for this seat could not be started, or ended before it arrived.
  void failToStart(int index, const std::string& cause);
  /// While `dismiss` holds, lanes end as they become idle, and each summons the owner. True when none is left.
  bool dismissLanes(bool dismiss);
  bool hasLanes() const { return static_cast<int>(seatCount()) > count(Role::Vacant); }
  /// Joins the monitor and the engines' threads. They start again when they are needed.
  void stopThreads();
  bool hasRunners();
  /// Ends the tasks that are queued when the owner goes.
  void cancelQueued();

 private:
  enum class Watch : uint8_t { Off, Quiet, Active };

  int count(Role role) const { return roleCounts_[static_cast<size_t>(role)].load(); }
  int occupied() const;
  int demand(const Scheduler& scheduler) const;
  [[gnu::noinline]] void wakeListener(Scheduler& scheduler);
  void settleWarmUps(const Result& result);

  void changeRole(Lane& lane, Role role) GA_REQUIRES(mutex_);
  void countInCrew(const Lane& lane, int change) GA_REQUIRES(mutex_);
  void setOverrunning(Lane& lane, bool overrunning) GA_REQUIRES(mutex_);
  [[gnu::noinline]] void balanceSlowly();
  Time checkOverruns();
  int freeLanes() const GA_REQUIRES(mutex_);
  bool wantsSpare() const GA_REQUIRES(mutex_);
  void meetDemand(Scheduler* changed, bool countOnAway) GA_REQUIRES(mutex_);
  void withdrawOffer(Lane& lane) GA_REQUIRES(mutex_);
  int recruit(Scheduler& scheduler) GA_REQUIRES(mutex_);
  void rebalance(Scheduler* changed, bool countOnAway = true) GA_REQUIRES(mutex_);
  int requestLanes(int wanted) GA_REQUIRES(mutex_);

  // The monitor's thread: lane_pool_patrol.cc.
  Monitor::Report patrol();
  bool hasBacklog(Scheduler& scheduler) const;
  void sweep();
  bool hasLanesOn(const Scheduler& scheduler) const;
  Time checkShortage();
  Time checkDeadlock();
  std::optional<uint64_t> countRingsIfHelpless();
  bool heldHaveStalled(Time now) GA_REQUIRES(mutex_);
  void askTiedLanesToHelp();
  Result limitReached() const;
  void rejectUnserved(const Result& result);
  std::vector<Ref<Scheduler>> schedulers();

  Runtime& runtime_;
  Limits limits_;
  /// An entry is set before `seatCount_` covers it, and never changes.
  std::array<std::unique_ptr<Lane>, kMostLanes> lanes_;
  std::atomic<size_t> seatCount_{0};
  /// These are written under the mutex.
  std::array<std::atomic<int>, static_cast<size_t>(Role::Leaving) + 1> roleCounts_{};
  std::atomic<bool> short_{false};
  std::atomic<bool> usingReserve_{false};
  /// Only compared, never followed.
  std::atomic<const Scheduler*> starved_{nullptr};
  std::atomic<bool> heldProgress_{false};
  std::atomic<bool> rescueDue_{false};
  std::atomic<bool> preempted_{false};
  /// Lanes make it Active, and the monitor takes it back.
  alignas(kCacheLine) std::atomic<Watch> watch_{Watch::Off};

  alignas(kCacheLine) Mutex mutex_;
  std::vector<Ref<Scheduler>> schedulers_ GA_GUARDED_BY(mutex_);
  /// The last is the warmest.
  std::vector<Lane*> idle_ GA_GUARDED_BY(mutex_);
  Orders orders_ GA_GUARDED_BY(mutex_);
  Preemptor preemptor_ GA_GUARDED_BY(mutex_);
  int overrunningServers_ GA_GUARDED_BY(mutex_) = 0;
  /// The last lane failed to start, so no spare is asked for.
  bool startFails_ GA_GUARDED_BY(mutex_) = false;
  Time lastActive_ GA_GUARDED_BY(mutex_);
  std::vector<Ref<Future>> warmUps_ GA_GUARDED_BY(mutex_);
  size_t rotation_ GA_GUARDED_BY(mutex_) = 0;
  /// When a lane last came free, or a shortage began.
  Time lastRelief_ GA_GUARDED_BY(mutex_);
  Time shortSince_ GA_GUARDED_BY(mutex_);
  /// When a held task last could begin.
  Time lastHeldProgress_ GA_GUARDED_BY(mutex_);
  bool dismissing_ GA_GUARDED_BY(mutex_) = false;
  /// Of the schedulers that have been swept.
  Counters pastCounters_ GA_GUARDED_BY(mutex_);

  Monitor monitor_{[this] { return patrol(); }};
};

}  // namespace ga
