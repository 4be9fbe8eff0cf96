#pragma once

// Decides the order of everything on a debug scheduler, so that it does not depend on which thread
// happens to wake first.
//
// One thread at a time has the floor. Its new tasks go on the agenda instead of a queue. When it has
// ended a task or must wait, it yields, and the director picks the next step: to start a task, or to
// wake a sleeper whose wait is over. Whatever a step changes is in place before it yields, so each
// pick sees the same choices on every run.
//
// A task that is picked goes to the sleeper that waits for it if that can run it. Otherwise it goes to
// the scheduler's queues, and the lane that takes it takes the floor.
//
// With no step left, the clock jumps to its next timer. While a task waits for something outside, such
// as a file, it runs at the wall clock's pace instead: a jump would time that task out at once.

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/scheduler.h"
#include "debug/virtual_clock.h"

namespace ga {

class Director final : public Sequencer, public Resumable {
 public:
  /// A thread that has yielded the floor and wants it back. It lives on that thread.
  struct Sleeper {
    /// Identifies the thread.
    const void* thread = nullptr;
    /// These are called on any thread, under the director's mutex.
    std::function<bool()> isReady{};
    std::function<void()> wake{};
    std::function<bool(const Task&)> mayRun{};
    /// For a blocked stack: what it waits for, and its task if it is in one.
    Future* awaited = nullptr;
    Task* waiter = nullptr;
    /// Its event loop has timers or I/O of the user's.
    std::atomic<bool> expectsEvents{false};

    // The director's answer, set before `released`.
    Task* handed = nullptr;
    std::string deadlock{};
    std::atomic<bool> released{false};
  };

  /// Without a seed, waited-for tasks go first and the rest in the order they were started.
  Director(Scheduler& scheduler, std::optional<uint64_t> seed, std::function<void()> onStall)
      : scheduler_(scheduler), seed_(seed), onStall_(std::move(onStall)) {}

  /// Null unless it is a debug scheduler.
  static Director* of(const Scheduler& scheduler) { return static_cast<Director*>(scheduler.sequencer()); }

  void track(Task& task) override;
  void submit(Task& task) override;
  Timers& timers() override { return *clock_; }
  TaskQueue& agenda() override { return agenda_; }
  /// For the report of a deadlock, and for the clock. `task` is null for the caller of `execute`.
  void noteAwait(const Task* task, Future& awaited);
  /// One more, or one fewer, is away in another scheduler.
  void noteOutside(int change) { outside_.fetch_add(change); }

  /// A lane has begun the task that was picked.
  void takeFloor(const void* thread);
  bool hasFloor(const void* thread) const { return floor_.load() == thread; }
  void yield(const void* thread);
  /// Yields, if the thread has the floor, and puts it in line.
  void sleep(Sleeper& sleeper);
  /// Takes a sleeper out of line. It may have been released, and so have the floor, just before.
  void withdraw(Sleeper& sleeper);
  /// Something from outside may have made a sleeper ready.
  void poke();
  void resume() override { poke(); }

  /// Lets the clock go on. False if it has no timer.
  bool passTime();
  /// There are tasks or sleepers, and no step to take.
  bool isStalled();
  /// For when nothing else in the runtime can end the stall either.
  void breakDeadlock();

 private:
  struct Tracked {
    uint64_t number;
    Ref<Task> task;
    Ref<Future> awaited;
  };

  void advance() GA_REQUIRES(mutex_);
  bool stepClock() GA_REQUIRES(mutex_);
  bool stepInOrder() GA_REQUIRES(mutex_);
  bool stepAtRandom() GA_REQUIRES(mutex_);
  uint64_t rankOf(const Task* task) const GA_REQUIRES(mutex_);
  Task* claimAwaited(Scope& work) const;
  bool mayRunOnSleeper(const Task& task) const;
  bool waitsFor(const Sleeper& sleeper, Task& task) const;
  void start(Task& task) GA_REQUIRES(mutex_);
  void release(Sleeper& sleeper) GA_REQUIRES(mutex_);

  std::string describeWaits() GA_REQUIRES(mutex_);

  Scheduler& scheduler_;
  const std::optional<uint64_t> seed_;
  const std::function<void()> onStall_;
  TaskQueue agenda_;
  const Ref<VirtualClock> clock_ = makeRef<VirtualClock>();
  std::atomic<int> outside_{0};

  Mutex mutex_;
  /// Written under the mutex.
  std::atomic<const void*> floor_{nullptr};
  /// Picked and queued, and not yet taken by a lane.
  Ref<Task> picked_ GA_GUARDED_BY(mutex_);
  std::vector<Sleeper*> sleepers_ GA_GUARDED_BY(mutex_);
  std::unordered_map<const Task*, Tracked> tasks_ GA_GUARDED_BY(mutex_);
  uint64_t tracked_ GA_GUARDED_BY(mutex_) = 0;
  /// Counts the steps that changed something, so that the others do not change the order.
  uint64_t steps_ GA_GUARDED_BY(mutex_) = 0;
  /// Since when the clock has been following the wall clock.
  Time pacedSince_ GA_GUARDED_BY(mutex_) = kNever;
};

}  // namespace ga
