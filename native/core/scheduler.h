#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>

#include "core/companies.h"
#include "core/counters.h"
#include "core/crew.h"
#include "core/dispatcher.h"
#include "core/engine.h"
#include "core/failure_log.h"
#include "core/ledger.h"
#include "core/lengthy_queue.h"
#include "core/native_work.h"
#include "core/observers.h"
#include "core/roster.h"
#include "core/sequencer.h"
#include "core/setup.h"
#include "core/shape.h"
#include "core/slot_meter.h"
#include "core/task_queue.h"
#include "core/timeline.h"
#include "core/timers.h"
#include "core/weight.h"

namespace ga {

/// An engine's slots, and the tasks that wait for them: an arena, or the green scheduler.
class Scheduler final : public Shared, public EngineWatcher {
 public:
  using EngineFactory = std::function<std::unique_ptr<Engine>(const Shape&, std::atomic<Pressure>&)>;
  enum class Kind : uint8_t { Green, Arena, Debug };

  struct Queues {
    /// Taken newest first and before roots: depth first keeps few tasks waiting at once.
    TaskQueue nested;
    TaskQueue roots;

    size_t size() const { return nested.size() + roots.size(); }
  };

  /// What all the schedulers of a runtime share.
  struct Commons {
    Dispatcher& dispatcher;
    FailureLog& failures;
    Roster& roster;
    Timers& wallTimers;
  };

  Scheduler(Kind kind, const Shape& shape, EngineFactory makeEngine, const Commons& commons)
      : kind_(kind),
        shape_(shape),
        slots_(shape.taskSlots()),
        ownLanes_(shape.lanes),
        maxPending_(shape.maxPending),
        keepsState_(shape.lanes == 1 && !shape.restarts),
        makeEngine_(std::move(makeEngine)),
        dispatcher_(commons.dispatcher),
        failures_(commons.failures),
        roster_(commons.roster),
        wallTimers_(&commons.wallTimers) {}

  Kind kind() const { return kind_; }
  const Shape& shape() const { return shape_; }
  /// Most tasks that execute at once.
  int slots() const { return slots_.load(std::memory_order_relaxed); }
  /// Most threads for work that has not overrun. It has half the slots at least, taken from those that have.
  int freshSlots() const { return std::max(slots() - crew.overrunning.load(), (slots() + 1) / 2); }
  /// How many more threads may serve it.
  int vacancies() const { return freshSlots() - crew.serving.load() - crew.tiedPreparing.load(); }
  bool isPreemptive() const { return kind_ == Kind::Green; }
  /// It has no task, and its engine has not been started.
  bool isUnused();
  /// It does nothing once the engine has been started, which is why reading the shape after that needs no order.
  void reshape(const Shape& shape);

  int ownLanes() const { return ownLanes_; }
  bool hasOwnLanes() const { return ownLanes_ > 0; }
  int allowedLanes() const { return ownLanes_ + crew.extraLanes.load(); }
  /// Itself if it has its own lanes, and otherwise null.
  const Scheduler* asHome() const { return hasOwnLanes() ? this : nullptr; }
  /// All its tasks depend on the state of that lane, so they share it whatever their fates.
  bool hasSingleLane() const { return ownLanes_ == 1; }
  /// Tasks are queued that only a resident without pending ones can take. No others are queued as synchronous there.
  bool needsEmptyLane() const { return hasOwnLanes() && synchronous.size() > 0; }

  /// The loss of its single lane fails the tasks from outside, until `regainState`.
  bool keepsState() const { return keepsState_; }
  void loseState(const std::string& cause);
  void regainState() { hasLostState_.store(false); }
  /// True if it has ended the task for that reason.
  /// The children of tasks that are still on the old lane may run there.
  bool refuseIfStateIsLost(Task& task, bool evenChild = false) {
    return hasLostState_.load() && (evenChild || task.hasTicket()) && refuse(task);
  }

  /// These two are set before the first task, if at all.
  void setSetup(Chore chore) { setup_ = std::make_unique<Setup>(std::move(chore)); }
  Setup* setup() const { return setup_.get(); }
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
  bool hasHeldWork() const { return held.size() > 0 && !isPaused(); }
  void setPaused(bool paused);
  /// A lane asks after it has taken a task. Asking before would let through one that was queued after
  /// `pause` had returned. Relaxed: the queue's lock orders it.
  bool mayBegin() const { return !paused_.load(std::memory_order_relaxed) && !mustGiveWay(); }

  /// Starts the engine if need be. It stays valid while the caller is counted in `crew.engineUsers`.
  Engine& engine();
  /// For a caller that is not counted there.
  void launch(Ref<Carrier> carrier);
  bool hasCarriers();
  /// Joins the engine's threads, unless it is in use. It starts again when it is needed.
  bool stopEngine();
  /// The same, without waiting: also unless it has carriers.
  void stopIdleEngine();
  /// False if its engine has no thread for one more caller of `enter`, and can get none.
  bool prepareToEnter();
  /// Has its engine try again to start a thread that the system has refused. Fails the queued tasks if it has none.
  void retryThread();
  bool lacksThread() const { return lacksThread_.load(); }

  /// After counting new work in `ledger` or `visits`: pool/registry.h has the protocol.
  void wake() {
    if (isResting.load()) dispatcher_.wake(*this);
  }

  void submit(Task& task, TaskQueue* local) {
    task.noteReady();
    sequencer_ ? sequencer_->submit(task) : enqueue(task, local);
  }
  void enqueue(Task& task, TaskQueue* local);
  /// For a task that its company does not take.
  void enqueueForEmptyLane(Task& task) { push(task, false, nullptr); }
  /// For a task that was taken and may not begin after all.
  void putBack(Task& task);

  /// Whom the task may share a lane with, if it is async.
  Companies::Key companyOf(const Task& task) const {
    const Function& function = task.function();
    const bool computes = function.computes() && lanesToComputeOn() > 0;
    return {hasSingleLane() ? 0 : task.fate(), computes ? &function : nullptr};
  }
  /// It goes to the async queues.
  bool sharesAnyLane(const Task& task) const { return task.sharesLane() && !companyOf(task); }
  /// Queues the task with its company if that has that many hosts available.
  bool offerToCompany(Task& task, int leastHosts);
  int lanesToComputeOn() const { return lanesToComputeOn_.load(std::memory_order_relaxed); }

  /// Moves the function's queued tasks to the lengthy ones, unless they are fewer than `least`.
  void setAside(const Function& function, size_t least);
  /// How many lengthy tasks may begin.
  size_t lengthyWork() const {
    const int room = isPreemptive() ? crew.roomForLengthy.load() : 0;
    return room > 0 ? std::min(lengthy.size(), static_cast<size_t>(room)) : 0;
  }
  size_t asyncWork() const { return isPaused() ? 0 : async.size(); }
  /// Calls `visit` with each, the queues of children last.
  template <class Visit>
  void visitQueues(Visit visit) {
    visit(held);
    visit(synchronous.roots);
    lengthy.visitQueues(visit);
    visit(async.roots);
    companies.visitQueues(visit);
    visit(synchronous.nested);
    visit(async.nested);
  }
  /// Without those that wait for the hosts of their company.
  size_t queued() const { return synchronous.size() + async.size() + held.size() + lengthy.size(); }

  /// Ends the tasks that wait for a lane: in every queue, or in those that the test `applies` to.
  void endQueued(const Result& result, const std::function<bool(const TaskQueue&)>& applies = {});

  /// For an arena with `maxPending`.
  int64_t maxPending() const { return maxPending_; }
  bool tryAddPending();
  void removePending() { pending_.fetch_sub(1); }

  bool isClosed() const { return closed_.load(); }
  void close() { closed_.store(true); }

  Ledger& ledger() { return ledger_; }
  /// Counts the lanes that owe an observer its exit.
  Ledger& visits() { return visits_; }
  bool isQuiet() const { return ledger_.isEmpty() && visits_.isEmpty(); }
  Observers& observers() { return observers_; }
  const Observers& observers() const { return observers_; }
  Counters& counters() { return counters_; }
  void noteSteal(Task& task, uint8_t shard) {
    counters_.add(shard, Counter::Steals);
    task.noteStolen();
  }
  SlotMeter::Reading usage() { return meter_.change(0); }
  Timeline& timeline() { return timeline_; }
  void onSlotsTaken(int change) override { meter_.change(change); }
  void onNoThread() override;
  void onPreemption(size_t slot) override;
  void onResumption(size_t slot, const Carrier& carrier) override;
  FailureLog& failures() { return failures_; }
  Roster& roster() { return roster_; }
  const Dispatcher& dispatcher() const { return dispatcher_; }
  Timers& timers() { return sequencer_ ? sequencer_->timers() : *wallTimers_; }
  Timers& wallTimers() { return *wallTimers_; }

  /// For people. These are set before it is used.
  uint64_t number = 0;
  std::string title;
  /// The registry's.
  std::atomic<bool> isResting{false};

  /// For lanes without pending tasks, and for those whose tasks are in no company.
  Queues synchronous;
  Queues async;
  /// These begin only while there is room for them.
  LengthyQueue lengthy;
  Companies companies;
  /// Roots that would tie up a lane, put aside while too few lanes are left.
  TaskQueue held;
  NativeWork natives;
  Crew crew;

 private:
  Engine& startedEngine() GA_REQUIRES(engineMutex_);
  [[gnu::noinline]] bool refuse(Task& task);
  [[gnu::noinline]] void enqueueInCompany(Task& task);
  void push(Task& task, bool isAsync, TaskQueue* local);

  const Kind kind_;
  Shape shape_;
  std::atomic<int> slots_;
  const int ownLanes_;
  const int64_t maxPending_;
  const bool keepsState_;
  std::atomic<int> lanesToComputeOn_{0};
  std::atomic<bool> hasLostState_{false};
  std::atomic<bool> paused_{false};
  std::atomic<Pressure> pressure_{Pressure::None};
  std::atomic<bool> closed_{false};
  std::atomic<bool> lacksThread_{false};
  const Weight weight_{sizeof(Scheduler)};
  const EngineFactory makeEngine_;
  Dispatcher& dispatcher_;
  FailureLog& failures_;
  Roster& roster_;
  const Ref<Timers> wallTimers_;
  std::unique_ptr<Sequencer> sequencer_;
  std::unique_ptr<Setup> setup_;
  Observers observers_;
  Mutex lostStateMutex_;
  Result lostState_ GA_GUARDED_BY(lostStateMutex_);
  alignas(kCacheLine) std::atomic<int64_t> pending_{0};
  Ledger ledger_;
  Ledger visits_;
  Counters counters_;
  SlotMeter meter_;
  /// Every task asks whether it is on.
  alignas(kCacheLine) Timeline timeline_;
  Mutex engineMutex_;
  /// Last, so that its carriers end while the crew is still there.
  std::unique_ptr<Engine> engine_ GA_GUARDED_BY(engineMutex_);
};

}  // namespace ga
