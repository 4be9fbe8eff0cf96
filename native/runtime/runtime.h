#pragma once

#include <atomic>
#include <functional>

#include "core/failure_log.h"
#include "core/function.h"
#include "pool/lane_pool.h"
#include "runner/library.h"
#include "runtime/declarations.h"
#include "runtime/owner.h"

namespace ga {

/// Everything that belongs to one loaded copy of the library: its owner, lanes and schedulers.
class Runtime {
 public:
  struct Engines {
    Scheduler::EngineFactory green;
    Scheduler::EngineFactory arena;
    std::function<std::unique_ptr<EngineGroup>()> group;
  };

  struct Options {
    int workers = 1;
    LanePool::Limits limits;
    size_t stackSize = Shape().stackSize;
    size_t mostStacks = 0;
    /// They are the application's, not defaults.
    bool isChosen = false;
  };

  explicit Runtime(Engines engines);
  ~Runtime();
  /// Like `delete`, but it leaves a thread behind to do that if native tasks are still running.
  static void dispose(Runtime* runtime);

  /// The owner only. False if the runtime is running. A library's arena may have started it without the
  /// application's knowing, so chosen options still replace defaults while only such arenas have been used.
  bool start(const Options& options);

  /// Starts those that nothing could do without, before lanes take the last. False if the system refuses.
  bool startThreads();

  /// The owner only, once no task and no lane is left.
  void stop();

  Scheduler& green() { return *green_; }
  Scheduler& defaultArena() { return *defaultArena_; }
  Ref<Scheduler> makeArena(const Shape& shape, Chore setup = {});
  Ref<Scheduler> makeDebugScheduler(std::optional<uint64_t> seed);
  /// Starts the arena's engine and lanes, and settles `future` when they are there and set up.
  void initialize(Scheduler& arena, Ref<Future> future);
  /// Refuses work from outside, and settles `future` when the rest has ended, and its own lanes too.
  void close(Scheduler& arena, Ref<Future> future);
  Ref<Group> makeGroup(Task* maker) { return makeRef<Group>(maker, engines_.group(), failures_); }

  /// The CPUs of a thread that is in no constrained arena.
  const Affinity& homeAffinity() const { return homeAffinity_; }
  bool hasConstrainedArenas() const { return hasConstrainedArenas_.load(); }

  Owner& owner() { return owner_; }
  LanePool& pool() { return pool_; }
  /// Of one scheduler, or of all.
  Stats stats(Scheduler* only) { return pool_.registry().stats(only, green_->slots()); }
  FunctionRegistry& functions() { return functions_; }
  Declarations& declarations() { return declarations_; }
  FailureLog& failures() { return failures_; }
  Timers& timers() { return *timers_; }
  Roster& roster() { return roster_; }
  /// What the tasks with the flag Yield have for a function.
  Function& yieldMarker(bool async) { return async ? asyncYield_ : synchronousYield_; }
  Libraries& libraries() { return libraries_; }

  /// `message` lies where a task can find it without being given it: in a module or a table.
  void noteWithinReach(const Message& message) {
    if (message.connectsTasks() && !areAllConnected_.load()) areAllConnected_.store(true);
  }
  /// It could wait for a task other than its descendants, through what it was given or can find.
  // Relaxed: the call that has put such a thing within reach is ordered before any task that waits on it.
  bool mayWaitForOthers(const Task& task) const {
    return !task.isSelfSufficient() || areAllConnected_.load(std::memory_order_relaxed);
  }

  /// The process is about to terminate the lanes.
  bool isExiting() { return pool_.supply().isExiting.load(); }

 private:
  Ref<Scheduler> makeScheduler(Scheduler::Kind kind, const Shape& shape, Scheduler::EngineFactory factory);
  /// Without a title it is called by its kind and number.
  Ref<Scheduler> publish(Ref<Scheduler> scheduler, std::string title = {});

  const Engines engines_;
  const Affinity homeAffinity_ = Affinity::ofThisThread();
  std::atomic<bool> hasConstrainedArenas_{false};
  std::atomic<bool> areAllConnected_{false};
  bool running_ = false;
  bool hasChosenOptions_ = false;

  std::atomic<uint64_t> schedulersMade_{0};
  FunctionRegistry functions_;
  Declarations declarations_;
  Roster roster_;
  Libraries libraries_{functions_};
  Function synchronousYield_{0, {}, "yieldNow()"};
  Function asyncYield_{0, {}, "yieldNow()"};
  const Ref<WallTimers> timers_ = makeRef<WallTimers>();
  Address ownerAddress_{false};
  FailureLog failures_{[this] { ownerAddress_.doorbell.ringEventLoop(); }};
  Owner owner_{*this, ownerAddress_};
  LanePool pool_{*this, owner_.orders()};
  const Ref<Scheduler> green_;
  const Ref<Scheduler> defaultArena_;
};

}  // namespace ga
