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
#include <span>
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
  double utilization = 0;

  struct Times {
    Duration p50{};
    Duration p99{};
    Duration max{};
  };
  Times queueTime;
  Times runTime;
};

class LanePool final : public Dispatcher {
 public:
  struct Limits {
    int maxLanes = 32;
    Duration idleTimeout = 30s;
    /// Tasks fail if no lane has been serving, and none has come free, for this long.
    Duration stallTimeout = 10s;
    Duration quantum = 10ms;
    size_t maxQueued = 10'000'000;
  };

  explicit LanePool(Runtime& runtime);
  ~LanePool();

  /// Only while the green scheduler is unused. Idle lanes end, since they were started under other limits.
  void setLimits(const Limits& limits);
  Duration idleTimeout() const { return idleTimeout_.load(); }
  Duration stallTimeout() const { return stallTimeout_.load(); }
  Duration quantum() const { return quantum_.load(); }

  void add(Ref<Scheduler> scheduler);
  std::vector<Ref<Scheduler>> schedulers();
  /// Starts the arena's lanes, and settles `future` when they have arrived and run its setup.
  void warmUp(Scheduler& arena, Ref<Future> future);
  /// Of one arena, or of all.
  void failWarmUps(const Scheduler* arena, const Result& result);
  /// Has the monitor look soon: for arenas that are closed or out of reach, and for deadlocks.
  void patrolSoon() { monitor_.arm(); }
  // lane_pool_stats.cc.
  /// Of one scheduler, or of all.
  Stats stats(Scheduler* only);
  void listQueued(std::vector<Ref<Task>>& into);
  /// False if there is a trace already.
  bool startTrace(Ref<TraceFile> file);
  bool isTracing();
  /// Returns the number of the first error in writing it, or 0.
  int stopTrace();
  /// The tasks that are ready to start, over all schedulers.
  size_t countQueued();
  size_t maxQueued() const override { return maxQueued_.load(); }

  // Submitters and lanes, without the mutex unless a lane has to be recruited.
  void offer(Scheduler& scheduler, Work work) override;
  void offerNative(Scheduler& scheduler) override;
  /// A lane has begun a long task, and asks for others to take over what it leaves.
  [[gnu::noinline]] void reinforce(Scheduler& scheduler);
  /// One for each seat so far, vacant or not.
  std::span<const std::unique_ptr<Lane>> lanes() const { return {lanes_.data(), seatCount_.load()}; }
  Lane& lane(size_t index) const { return *lanes_[index]; }
  size_t synchronousWork(const Scheduler& scheduler) const;
  /// A waiter has come back, so one lane too many serves the scheduler.
  static bool isSurplus(const Scheduler& scheduler) { return scheduler.crew.serving.load() > scheduler.freshSlots(); }
  bool expectsLaneForAsync(const Scheduler& scheduler) const;
  bool hasIdleLane() const { return count(Role::Idle) > 0; }
  /// Some scheduler has tasks for which there is no lane yet.
  bool isShort() const { return short_.load(); }
  [[gnu::noinline]] void noteShortage() override;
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
  bool hasLaneToSpare(const Scheduler& scheduler) const {
    return scheduler.hasOwnLanes() ? scheduler.crew.engaged() < scheduler.ownLanes() : occupied() + 1 < sharedSeats();
  }
  static void stopListening(Seat& seat, Scheduler& scheduler);

  // lane_pool_naps.cc.
  bool mayNap(const Scheduler& scheduler) const;
  static void beginNap(Seat& seat, Scheduler& scheduler);
  /// False if another thread has ended it first.
  static bool endNap(Seat& seat, Scheduler& scheduler);
  /// Their slots or their lanes may be wanted, so they are to leave unless they see work.
  void rouseNappers();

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

  // Changes of role: lane_pool_roles.cc.
  void arrive(Lane& lane);
  void depart(Lane& lane);
  void setRole(Lane& lane, Role role);
  void setPreparing(Lane& lane, bool preparing);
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
  /// While it is `wanted`, lanes end as they become idle, and each summons the owner. True when none is left.
  bool dismissLanes(bool wanted);
  bool hasLanes() const { return static_cast<int>(lanes().size()) > count(Role::Vacant); }
  /// Joins the monitor and the engines' threads. They start again when they are needed.
  void stopThreads();
  bool hasRunners();
  /// Ends the tasks that are queued when the owner goes.
  void cancelQueued();

 private:
  enum class Watch : uint8_t { Off, Quiet, Active };

  struct WarmUp {
    Ref<Scheduler> arena;
    Ref<Future> future;
  };

  /// These two leave out the residents.
  int sharedSeats() const { return maxLanes_.load() - residents_.load(); }
  int count(Role role) const { return roleCounts_[static_cast<size_t>(role)].load(); }
  int occupied() const;
  int demand(const Scheduler& scheduler) const;
  [[gnu::noinline]] void wakeListener(Scheduler& scheduler);
  void callNappers(Scheduler& scheduler);

  void changeRole(Lane& lane, Role role) GA_REQUIRES(mutex_);
  void countInCrew(Lane& lane, int change) GA_REQUIRES(mutex_);
  void setOverrunning(Lane& lane, bool overrunning) GA_REQUIRES(mutex_);
  [[gnu::noinline]] void balanceSlowly();
  Time checkOverruns();
  int freeLanes() const GA_REQUIRES(mutex_);
  bool wantsSpare() const GA_REQUIRES(mutex_);
  void meetDemand(Scheduler* changed, bool countOnAway) GA_REQUIRES(mutex_);
  void withdrawOffer(Lane& lane) GA_REQUIRES(mutex_);
  int recruit(Scheduler& scheduler) GA_REQUIRES(mutex_);
  void rebalance(Scheduler* changed, bool countOnAway = true) GA_REQUIRES(mutex_);
  void enlist(Lane& lane, Scheduler& scheduler) GA_REQUIRES(mutex_);
  void dismiss(Lane& lane) GA_REQUIRES(mutex_);
  int requestLanes(int wanted, Scheduler* home = nullptr) GA_REQUIRES(mutex_);

  // Lanes that belong to one arena: lane_pool_residents.cc.
  void setHome(Lane& lane, Scheduler* home) GA_REQUIRES(mutex_);
  int recruitResidents(Scheduler& arena, int wanted) GA_REQUIRES(mutex_);
  int requestResidents(Scheduler& arena, int wanted) GA_REQUIRES(mutex_);
  void disband(Scheduler& arena) GA_REQUIRES(mutex_);
  Time checkResidents(Scheduler& arena);

  // lane_pool_warm_up.cc.
  Time checkWarmUps();
  bool advanceWarmUp(Scheduler& arena) GA_REQUIRES(mutex_);

  // The monitor's thread: lane_pool_patrol.cc.
  Monitor::Report patrol();
  bool hasBacklog(Scheduler& scheduler) const;
  void sweep();
  bool hasLanesOn(const Scheduler& scheduler) const;
  size_t countQueuedOn(const Scheduler& scheduler) const;
  // lane_pool_shortage.cc.
  Time checkShortage();
  bool heldHaveStalled(Time now) GA_REQUIRES(mutex_);
  void askTiedLanesToHelp(const Scheduler* home);
  Result limitReached() const;
  void rejectUnserved(const Result& result);
  // lane_pool_deadlock.cc.
  Time checkDeadlock();
  std::optional<uint64_t> countRingsIfHelpless();

  Runtime& runtime_;
  std::atomic<int> maxLanes_{Limits().maxLanes};
  std::atomic<size_t> maxQueued_{Limits().maxQueued};
  std::atomic<Duration> idleTimeout_{Limits().idleTimeout};
  std::atomic<Duration> stallTimeout_{Limits().stallTimeout};
  std::atomic<Duration> quantum_{Limits().quantum};
  /// An entry is set before `seatCount_` covers it, and never changes.
  std::array<std::unique_ptr<Lane>, kMostLanes> lanes_;
  std::atomic<size_t> seatCount_{0};
  /// These are written under the mutex.
  std::array<std::atomic<int>, static_cast<size_t>(Role::Leaving) + 1> roleCounts_{};
  std::atomic<int> residents_{0};
  std::atomic<int> overrunningUntied_{0};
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
  /// No resident is among them. The last is the warmest.
  std::vector<Lane*> idle_ GA_GUARDED_BY(mutex_);
  Orders orders_ GA_GUARDED_BY(mutex_);
  Preemptor preemptor_ GA_GUARDED_BY(mutex_);
  int overrunningServers_ GA_GUARDED_BY(mutex_) = 0;
  /// The last lane failed to start, so no spare is asked for.
  bool startFails_ GA_GUARDED_BY(mutex_) = false;
  Time lastActive_ GA_GUARDED_BY(mutex_);
  std::vector<WarmUp> warmUps_ GA_GUARDED_BY(mutex_);
  size_t rotation_ GA_GUARDED_BY(mutex_) = 0;
  /// When a lane last came free, or a shortage began.
  Time lastRelief_ GA_GUARDED_BY(mutex_);
  Time shortSince_ GA_GUARDED_BY(mutex_);
  /// When a held task last could begin.
  Time lastHeldProgress_ GA_GUARDED_BY(mutex_);
  Time lastOverrun_ GA_GUARDED_BY(mutex_);
  bool dismissing_ GA_GUARDED_BY(mutex_) = false;
  /// Of the schedulers that have been swept.
  Counters pastCounters_ GA_GUARDED_BY(mutex_);
  SlotMeter::Reading pastUsage_ GA_GUARDED_BY(mutex_);
  Ref<TraceFile> trace_ GA_GUARDED_BY(mutex_);

  Monitor monitor_{[this] { return patrol(); }};
};

}  // namespace ga
