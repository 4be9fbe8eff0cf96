#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>

#include "core/counters.h"
#include "core/engine.h"
#include "core/failure_log.h"
#include "core/ledger.h"
#include "core/lengthy_queue.h"
#include "core/native_work.h"
#include "core/observers.h"
#include "core/shape.h"
#include "core/task_queue.h"
#include "core/timers.h"

namespace ga {

class Scheduler;

/// Finds threads for queued tasks.
class Dispatcher {
 public:
  struct Work {
    bool async;
    bool brief;
    /// It went to the queue of the thread that started it, which may well run it itself.
    bool local;
  };

  /// Called after each push.
  virtual void offer(Scheduler& scheduler, Work work) = 0;
  virtual void offerNative(Scheduler& scheduler) = 0;

 protected:
  ~Dispatcher() = default;
};

/// Stands between a scheduler and its queues, to decide the order of its tasks.
class Sequencer {
 public:
  virtual ~Sequencer() = default;
  /// The task now belongs to the scheduler, though it may not be ready.
  virtual void track(Task& task) = 0;
  /// The task is ready. The sequencer passes it to `Scheduler::enqueue`, or has it run, when it sees fit.
  virtual void submit(Task& task) = 0;
  /// The clock of its tasks' sleeps and timeouts.
  virtual Timers& timers() = 0;
};

/// Who is taking a scheduler's tasks. The dispatcher keeps these.
struct Crew {
  static constexpr int kUnlimited = 1 << 20;
  /// Threads that take any task, and hold a slot or have asked for one.
  std::atomic<int> serving{0};
  /// Threads that are past their quantum, or expected to be. They count neither as serving nor as sharing.
  std::atomic<int> overrunning{0};
  /// How many more threads may begin a lengthy task, and whether one may take another thread's children.
  std::atomic<int> roomForLengthy{kUnlimited};
  std::atomic<bool> maySteal{true};
  /// Threads that are inside a task which is not brief.
  std::atomic<int> onLongTasks{0};
  /// Threads with pending async tasks, which take only more of those.
  std::atomic<int> sharing{0};
  /// Those of them that sleep until they are told of new work.
  std::atomic<int> listening{0};
  /// Carriers that hold a slot or wait for one, and those of them that wait.
  std::atomic<int> carriers{0};
  std::atomic<int> readyCarriers{0};
  /// Threads that have a carrier, parked or not.
  std::atomic<int> engineUsers{0};
  /// Serving threads that are about to look at the queues.
  alignas(kCacheLine) std::atomic<int> searching{0};
};

/// An engine's slots, and the tasks that wait for them: an arena, or the green scheduler.
class Scheduler final : public Shared {
 public:
  using EngineFactory = std::function<std::unique_ptr<Engine>(const Shape&, std::atomic<Pressure>&)>;
  enum class Kind : uint8_t { Green, Arena, Debug };

  struct Queues {
    /// Taken newest first and before roots: depth first keeps few tasks waiting at once.
    TaskQueue nested;
    TaskQueue roots;
    /// Not part of `size`: these begin only while there is room for them.
    LengthyQueue lengthy;

    size_t size() const { return nested.size() + roots.size(); }
  };

  Scheduler(Kind kind, const Shape& shape, EngineFactory makeEngine, Dispatcher& dispatcher, FailureLog& failures,
            Timers& wallTimers)
      : kind_(kind),
        shape_(shape),
        slots_(shape.taskSlots()),
        makeEngine_(std::move(makeEngine)),
        dispatcher_(dispatcher),
        failures_(failures),
        wallTimers_(&wallTimers) {}

  Kind kind() const { return kind_; }
  const Shape& shape() const { return shape_; }
  /// Most tasks that execute at once.
  int slots() const { return slots_.load(std::memory_order_relaxed); }
  /// Most threads for work that has not overrun. It has half the slots at least, taken from those that have.
  int freshSlots() const { return std::max(slots() - crew.overrunning.load(), (slots() + 1) / 2); }
  bool isPreemptive() const { return kind_ == Kind::Green; }
  /// Only while the engine is stopped, which is why reading it needs no order.
  void reshape(const Shape& shape) {
    shape_ = shape;
    slots_.store(shape.taskSlots());
  }

  /// Set before the first task, if at all.
  void setSequencer(std::unique_ptr<Sequencer> sequencer) { sequencer_ = std::move(sequencer); }
  Sequencer* sequencer() const { return sequencer_.get(); }

  /// A carrier is waiting for a slot that one of this scheduler's holds.
  bool isContended() const {
    // Relaxed: lanes keep asking.
    return pressure_.load(std::memory_order_relaxed) != Pressure::None ||
           (crew.readyCarriers.load(std::memory_order_relaxed) > 0 && crew.carriers.load() > slots());
  }
  bool mustGiveWay() const { return pressure_.load(std::memory_order_relaxed) == Pressure::Stop; }

  bool isPaused() const { return paused_.load(); }
  void setPaused(bool paused);
  /// A lane asks after it has taken a task. Asking before would let through one that was queued after
  /// `pause` had returned. Relaxed: the queue's lock orders it.
  bool mayBegin() const { return !paused_.load(std::memory_order_relaxed) && !mustGiveWay(); }

  /// Starts the engine if need be. It stays valid while the caller is counted in `crew.engineUsers`.
  Engine& engine();
  /// For a caller that is not counted there.
  void launch(Ref<Carrier> carrier);
  /// Joins the engine's threads, unless it is in use. It starts again when it is needed.
  bool stopEngine();

  void submit(Task& task, TaskQueue* local) { sequencer_ ? sequencer_->submit(task) : enqueue(task, local); }
  void enqueue(Task& task, TaskQueue* local);
  /// For a task that was taken and may not begin after all.
  void putBack(Task& task);
  /// Moves the tasks of functions that have turned out to be lengthy.
  void setLengthyAside();
  /// How many lengthy tasks may begin, if `taken` of the room is spoken for.
  size_t lengthyWork(const Queues& kind, int taken = 0) const {
    const int room = isPreemptive() ? crew.roomForLengthy.load() - taken : 0;
    return room > 0 ? std::min(kind.lengthy.size(), static_cast<size_t>(room)) : 0;
  }
  size_t asyncWork() const { return isPaused() ? 0 : async.size() + lengthyWork(async); }
  /// Calls `visit(queue, isAsync)` for each, with the queues of children last.
  template <class Visit>
  void visitQueues(Visit visit) {
    visit(held, false);
    for (Queues* kind : {&synchronous, &async}) {
      visit(kind->roots, kind == &async);
      for (TaskQueue& part : kind->lengthy.parts) visit(part, kind == &async);
    }
    for (Queues* kind : {&synchronous, &async}) visit(kind->nested, kind == &async);
  }
  size_t queuedLengthy() const { return synchronous.lengthy.size() + async.lengthy.size(); }
  size_t queued() const { return synchronous.size() + async.size() + held.size() + queuedLengthy(); }

  bool isClosed() const { return closed_.load(); }
  void close() { closed_.store(true); }

  Ledger& ledger() { return ledger_; }
  /// Counts the lanes that owe an observer its exit.
  Ledger& visits() { return visits_; }
  bool isQuiet() const { return ledger_.isEmpty() && visits_.isEmpty(); }
  Observers& observers() { return observers_; }
  const Observers& observers() const { return observers_; }
  Counters& counters() { return counters_; }
  FailureLog& failures() { return failures_; }
  Timers& timers() { return sequencer_ ? sequencer_->timers() : *wallTimers_; }
  Timers& wallTimers() { return *wallTimers_; }

  Queues synchronous;
  Queues async;
  /// Roots that would tie up a lane, put aside while too few lanes are left.
  TaskQueue held;
  NativeWork natives;
  Crew crew;

 private:
  Engine& startedEngine() GA_REQUIRES(engineMutex_);

  const Kind kind_;
  Shape shape_;
  std::atomic<int> slots_;
  std::atomic<bool> paused_{false};
  std::atomic<Pressure> pressure_{Pressure::None};
  std::atomic<bool> closed_{false};
  const EngineFactory makeEngine_;
  Dispatcher& dispatcher_;
  FailureLog& failures_;
  const Ref<Timers> wallTimers_;
  std::unique_ptr<Sequencer> sequencer_;
  Observers observers_;
  Ledger ledger_;
  Ledger visits_;
  Counters counters_;
  Mutex engineMutex_;
  /// Last, so that its carriers end while the crew is still there.
  std::unique_ptr<Engine> engine_ GA_GUARDED_BY(engineMutex_);
};

}  // namespace ga
