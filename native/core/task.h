#pragma once

// One call of a function.
//
//   Held ──last hold lifted──► Open ──end──► Returned ──last child ends──► Ended ──complete──► its future settles
//
// While Open, a task is in a queue or belongs to whoever took it out, and that party alone calls
// `end`. Taking it out happens under the queue's lock, so of a lane that wants to run it and a
// thread that wants to cancel it exactly one succeeds.
//
//   runner:    publish its inbox, and later, behind a fence, read the cancelled flag before each sleep.
//   canceller: set the flag, then alert the inbox if there is one.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/async_value.h"
#include "core/function.h"
#include "core/future.h"
#include "core/ledger.h"
#include "core/parker.h"
#include "core/recycler.h"
#include "core/scope.h"
#include "core/starvation.h"
#include "core/timers.h"

namespace ga {

class Scheduler;
class TaskQueue;

/// Shared with TypeScript.
enum class TaskFlag : uint16_t {
  Detached = 1,
  Dedicated = 2,
  Chore = 4,  // An observer's or a setup function, which the lane runs for itself.
  HasDependencies = 8,
  HasTimeout = 16,
  HasSignal = 32,
  Yield = 64,        // It calls nothing, and ends when its turn comes.
  Background = 128,  // It does not keep the process alive.
  Setup = 256,
  HasLocals = 512,
  Loop = 1024,   // It calls the body of a parallel loop, and so is never abandoned.
  Piece = 2048,  // It was split off its parent's range. Its failure stops the whole loop.
  Call = 4096,   // Its parent is a piece. It is not abandoned if it may reach shared memory.
  UnderBackground = 8192,
  Item = 16384,  // Of a parallel stream. The same holds.
};

using TaskFlags = uint16_t;

template <class... Flags>
constexpr TaskFlags flagsOf(Flags... flags) {
  return static_cast<TaskFlags>((static_cast<unsigned>(flags) | ...));
}

/// What a task's lane is to do about it once its grace is over.
enum class Force : uint8_t {
  None,
  Abandon,  // It was cancelled alone, so its lane may have tasks that go on.
  Halt,     // So were all the tasks of its fate.
};

class Task final : public Future, public Scope, public Recycled<Task> {
 public:
  /// What a call may have besides its arguments.
  struct Extras {
    /// Empty unless it differs from the function's.
    std::string name{};
    /// The task starts when all have values, and fails with the first that has none.
    std::vector<Ref<Future>> dependencies{};
    /// Released when the task has ended.
    std::vector<Ref<Turn>> turns{};
    /// With the flag HasTimeout.
    Duration timeout{};
    std::optional<Duration> grace{};
    /// With the flag HasSignal: a number that no other signal has.
    uint64_t signal = 0;
  };

  /// How its scheduler has counted it.
  struct Pass {
    Ledger::Ticket ticket = Ledger::kNoTicket;
    bool countsAsPending = false;
  };

  /// What a snapshot sees of a task.
  struct Portrait {
    enum class Stage : uint8_t { Held, Queued, Begun, Returned, Ended };

    Stage stage = Stage::Ended;
    std::string name{};
    std::string scheduler{};
    /// Apart from the tasks that name it in `awaitedBy`.
    Waits waits{};
    /// The numbers of the channels and Completers that it was given or has made.
    std::vector<uint64_t> objects{};
    /// Of the thread that runs its JavaScript. Only to be compared.
    const Inbox* runner = nullptr;
  };

  /// While it lasts, a native task waits on the channel, or sleeps if that is null.
  class Blockage {
   public:
    Blockage(Task& task, const Shared* channel, bool sends) : task_(task) {
      // Relaxed: only snapshots read it.
      task.blockage_.store(channel ? 2 * channel->objectNumber() + (sends ? 1 : 0) : kSleep, std::memory_order_relaxed);
    }
    Blockage(const Blockage&) = delete;
    Blockage& operator=(const Blockage&) = delete;
    ~Blockage() { task_.blockage_.store(0, std::memory_order_relaxed); }

    static constexpr uint64_t kSleep = 1;

   private:
    Task& task_;
  };

  Task(uint64_t id, Function& function, Scheduler& scheduler, TaskFlags flags, Message&& arguments);

  uint64_t id() const { return id_; }
  Function& function() const { return function_; }
  /// Valid until the task completes.
  Scheduler& scheduler() const { return *scheduler_.load(std::memory_order_relaxed); }
  // Relaxed: it changes only for a deferred task, before that is queued.
  bool isOn(const Scheduler* scheduler) const { return scheduler_.load(std::memory_order_relaxed) == scheduler; }
  TaskFlags flags() const { return flags_; }
  bool has(TaskFlag flag) const { return (flags_ & flagsOf(flag)) != 0; }
  /// In an arena with lanes of its own every task does, since there may be no other lane.
  bool sharesLane() const { return (function_.isAsync() || onOwnLanes_) && !has(TaskFlag::Dedicated); }
  /// Nothing about the task keeps it, or its descendants, off the stack of a waiter on `scheduler`.
  bool mayRunOnWaiter(const Scheduler& scheduler) const {
    constexpr unsigned kHarmless = flagsOf(TaskFlag::HasDependencies, TaskFlag::HasLocals, TaskFlag::Loop,
                                           TaskFlag::Piece, TaskFlag::Call, TaskFlag::Item, TaskFlag::UnderBackground);
    return (flags_ & ~kHarmless) == 0 && isOn(&scheduler);
  }
  /// It was given nothing through which it could wait for a task other than its descendants.
  bool isSelfSufficient() const { return isSelfSufficient_; }
  /// It has been taken for a long call, and has waited for room.
  void noteSetAside() { wasSetAside_ = true; }
  bool isExpectedToOverrun() const { return wasSetAside_ ? function_.tendsToOverrun() : function_.isLengthy(); }
  bool isInBackground() const { return has(TaskFlag::Background) || has(TaskFlag::UnderBackground); }
  /// Some task may be blocked until this one ends.
  bool isNested() const { return nested_; }
  /// Its parent, if it has one, is not what keeps its scheduler busy.
  bool hasTicket() const { return ticket_ != Ledger::kNoTicket; }
  /// It is stopped by force even if it is a child.
  bool mayBeForcedAlone() const {
    return has(TaskFlag::HasTimeout) || has(TaskFlag::HasSignal) || has(TaskFlag::Dedicated);
  }
  /// By the end of its own grace, or of an ancestor's.
  Force force() const { return force_.load(); }
  /// The task above it, or itself, that a timeout or a signal has stopped and that will be forced. Null if none.
  Task* stoppedHolder() const;
  bool isQueued() const { return queue_.load() != nullptr; }
  bool isRunning() const { return runner_.load() != nullptr; }

  // Before `start`.
  [[gnu::noinline]] void setExtras(Extras&& extras);
  void setPass(Pass pass) {
    ticket_ = pass.ticket;
    countsAsPending_ = pass.countsAsPending;
  }

  /// Empty unless the task was given a name other than its function's.
  std::string name();

  /// Links the task into `parent`, if any, and queues it: in `local` if that is given and fits.
  void start(Scope* parent, bool nested, TaskQueue* local);

  /// Like `start`, for a caller that runs the task itself. False if it has been cancelled, and has ended.
  bool startUnqueued(Task& parent);

  /// Like `start`, but the task is held until `schedule`.
  void startDeferred(Scope& group, bool nested);
  /// False if the task has ended, in which case the pass is still the caller's.
  bool schedule(Scheduler& scheduler, Pass pass);
  /// For the thread that runs the task.
  Result takeDependency(size_t index);
  std::vector<Ref<Turn>> turns();

  /// Takes the task out of its queue, and returns that. Null if it is in none.
  TaskQueue* claim();
  /// Called by whoever took the task out of its queue to run it. Returns the arguments.
  Message begin(Inbox* runner, uint8_t shard);
  /// For a native task, which has that in the place of an inbox.
  Parker& parker() { return parker_; }
  // Relaxed: a failure that this misses nudges the parker.
  bool hasUnobservedFailure() { return childFailed_.load(std::memory_order_relaxed) && findUnobservedFailure(); }
  void end(Result&& result);
  /// Ends the task with the result of `source` when that settles. Until then it needs no lane.
  void endWith(Future& source);

  /// `watcher` rejects when the task is cancelled, and is fulfilled if the task ends otherwise.
  void watchCancellation(Ref<Future> watcher);

  /// The request is withdrawn when the task is cancelled or its body ends.
  [[gnu::noinline]] void addRequest(Request& request);
  /// From now on, a child's unobserved failure is also the request's.
  [[gnu::noinline]] void awaitRequest(Request& request);

  /// A child's failure that nothing has observed, or null.
  [[gnu::noinline]] Ref<Future> findUnobservedFailure();

  /// The time that `lane` adds up while the task runs there does not count.
  void startTimeout(Starvation* lane = nullptr);
  /// `cancel`, by the task's signal.
  void abort();
  /// Cancels the loop that this task is, or is a piece of, which then ends with `failure` if that is its first.
  [[gnu::noinline]] void failLoop(const Result& failure);

  /// A child that is never run, and keeps this task from completing until `runner` ends it.
  Task& adoptStandIn(uint64_t id, Inbox& runner);

  /// What the task ends with if it is cancelled, instead of Cancelled.
  void setCancellationResult(const Result& result);

  // For statistics, snapshots and traces: task_portrait.cc.
  /// A task of a brief function is timed only now and then, and stands for that many.
  void noteReady() {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    if (!function_.isBrief()) {
      startTiming(1);
    } else if (id_ * kGoldenRatio < UINT64_MAX / kTasksForSample) {
      startTiming(kTasksForSample);
    }
  }
  void noteStolen() { stolen_ = true; }
  bool isStolen() const { return stolen_; }
  void noteWait(Future& future);
  [[gnu::noinline]] void noteHeld(const Shared& object);
  /// Its own name, or its function's.
  std::string label();
  std::string describe() override;
  void explain(Waits& into) override { into.push_back({describe(), {id_}}); }
  /// What the task waits for, as far as it knows itself.
  std::string describeWait();
  /// Its text is empty if there is none.
  Wait nativeWait() const;
  Portrait portray();

  void cancel() override;
  Scope* work() override { return this; }
  // The reader of a stream may begin at any time, so its failure is reported only at exit.
  bool isOrphan() const override { return parent_ == nullptr && !has(TaskFlag::Background); }
  Task* asTask() override { return this; }

 private:
  friend class Group;
  friend class Roster;
  friend class Scope;
  friend class TaskQueue;

  enum class Phase : uint8_t { Held, Open, Returned, Ended };
  static constexpr uint8_t kTasksForSample = 64;
  static constexpr uint8_t kNoPage = UINT8_MAX;

  struct Dependency {
    /// Null once it has settled.
    Ref<Future> source;
    Result result;
    /// Among the listeners of `source`, which keep the task.
    Place place{};
  };

  /// What most tasks do without.
  struct Rare {
    std::string name;
    std::vector<Dependency> dependencies;
    std::vector<Ref<Turn>> turns;
    size_t holds = 0;
    bool isDeferred = false;
    Result cancellationResult{Outcome::Pending};
    Ref<Future> cancellationWatcher;
    /// Children that failed while nobody had observed them.
    std::vector<Ref<Future>> failures;
    std::vector<Ref<Request>> requests;
    /// What it waits for, if that is neither a task nor one of its requests.
    Ref<Future> otherWait;
    std::vector<uint64_t> objects;
    Duration timeout{};
    std::optional<Duration> grace;
    uint64_t signal = 0;
    /// Its lane's while it runs, how much of that has been seen, and what the timeout has yet to be put off by.
    Starvation* starvation = nullptr;
    Duration starvationSeen{};
    Duration owedTime{};
    Timers::Key timeoutTimer;
    Timers::Key graceTimer;
  };

  Shared& self() override { return *this; }
  Adoption adopt(Scope& child) override;
  void disown(Scope& child, Future* failure, Aftermath& aftermath) override;
  void cancelSelf(Aftermath& aftermath) override;

  Rare& rare();
  void advance(Phase from, Phase to) GA_REQUIRES(lock_);
  void endBody(Result&& result, Aftermath& aftermath) GA_REQUIRES(lock_);
  void review(Aftermath& aftermath) GA_REQUIRES(lock_);
  Future* unobservedFailure() const;
  Result finalResult();
  void complete(Aftermath& aftermath);
  [[gnu::noinline]] void releaseRare(const Result& result);

  // task_holds.cc.
  [[gnu::noinline]] std::vector<Ref<Future>> beginHolding();
  [[gnu::noinline]] void listenTo(const std::vector<Ref<Future>>& sources, TaskQueue* local);
  void onDependency(size_t index, const Result& result);
  bool liftHold() GA_REQUIRES(lock_);
  void submitHeld(TaskQueue* local = nullptr);

  // task_requests.cc.
  [[gnu::noinline]] void interruptRequests(Future& failure, Aftermath& aftermath) GA_REQUIRES(lock_);
  [[gnu::noinline]] void dropRequests(bool returned, Aftermath& aftermath) GA_REQUIRES(lock_);

  // task_portrait.cc.
  [[gnu::noinline]] void startTiming(uint8_t weight);
  [[gnu::noinline]] void recordQueueTime();
  [[gnu::noinline]] void recordRunTime();
  [[gnu::noinline]] void noteOtherWait(Future& future);

  // task_stop.cc.
  /// Before it has a parent. 0 if it has none.
  [[gnu::noinline]] uint64_t findOwnFate() const;
  [[gnu::noinline]] void takeFate(uint64_t own);
  void takeStarvedTime(bool goesOn) GA_REQUIRES(lock_);
  void timeOutAfter(Duration delay) GA_REQUIRES(lock_);
  /// Cancels the task, and forces it after its grace.
  void stop();
  void timeOut();
  [[gnu::noinline]] void startGrace() GA_REQUIRES(lock_);
  void forceAfter(Duration delay) GA_REQUIRES(lock_);
  void forceTree();

  Phase phase_ GA_GUARDED_BY(lock_) = Phase::Open;
  /// The task is going to fail, so its children are cancelled.
  bool doomed_ GA_GUARDED_BY(lock_) = false;
  /// How the body ended. The message waits in `message_`.
  Outcome bodyOutcome_ = Outcome::Pending;
  const TaskFlags flags_;
  bool onOwnLanes_;
  const bool isSelfSufficient_;
  bool wasSetAside_ = false;
  bool countsAsPending_ = false;
  /// Of the roster. It belongs to whoever may end the task.
  uint8_t page_ = kNoPage;
  bool nested_ = false;
  std::atomic<bool> begun_{false};
  bool stolen_ = false;
  /// 0 unless it is being timed, since it was ready or since it began.
  uint8_t weight_ = 0;
  uint8_t shard_ = 0;
  std::atomic<Force> force_{Force::None};
  /// By its own timeout or signal.
  std::atomic<bool> stopped_{false};
  std::atomic<bool> childFailed_{false};
  const uint64_t id_;
  Function& function_;
  std::atomic<Scheduler*> scheduler_;
  Ledger::Ticket ticket_ = Ledger::kNoTicket;
  std::atomic<Inbox*> runner_{nullptr};
  Parker parker_;
  Time timedSince_;
  std::atomic<uint64_t> blockage_{0};
  /// Written under that queue's lock, which also guards the link.
  std::atomic<TaskQueue*> queue_{nullptr};
  Link<Task> queueLink_;
  /// Guarded by the lock between `start` and Ended, and single-threaded outside.
  std::unique_ptr<Rare> rare_;
};

}  // namespace ga
