#pragma once

#include <memory>
#include <unordered_map>

#include "client/client.h"
#include "lane/async_window.h"
#include "lane/picker.h"
#include "lane/seat.h"
#include "lane/visit.h"

namespace ga {

/// Why a lane takes no further task for now.
/// Shared with TypeScript.
enum class Hold : uint8_t {
  None,
  Loading,    // It is loading the module of a task.
  Exclusive,  // Its one task has returned a promise and shares the lane with no other.
};

/// A thread that runs tasks while it holds a slot. The object outlives its thread, and serves the
/// next thread in the same seat, so that other threads may always point to it.
struct SeatOfLane {
  Seat seat;
};

class Lane final : public SeatOfLane, public Client {
 public:
  Lane(Runtime& runtime, LanePool& pool, int index);

  void attach(ScriptThread& thread) override;
  void detach() override;
  bool turn() override;
  void onInterrupted() override;
  Handle yieldNow(Task* running, bool mayBlock) override;

  /// Begins the next task. False if there is none, or the event loop is due a turn.
  bool next();

  int index() const { return index_; }
  bool isSharing() const { return role() == Role::Sharing; }
  /// For the pool, while the lane is in a stretch.
  Loan* loan() const { return loan_.get(); }
  void setHold(Hold hold);
  // Relaxed: it is set before the lane's thread starts.
  bool isResident() const { return seat.home.load(std::memory_order_relaxed) != nullptr; }
  Tenure tenure() const { return {static_cast<size_t>(index_), seat.tenure.load(std::memory_order_relaxed)}; }
  // For the trace. A waiter goes on, and a task starts a child.
  void noteWaitOver(Task* waiter) {
    if (waiter && isTraced() && waiter->id() != shownTask_) trace(*waiter, false);
  }
  void noteChild(uint64_t id) {
    if (isTraced()) scheduler().timeline().markChild(loan_->slot(), id);
  }
  /// The lane takes no further task, and ends after those that it has.
  void wearOut() { isWorn_ = true; }
  /// Blocks until the owner has posted it. False if the thread is terminated first.
  bool orderParcel(uint64_t parcel);

  /// Bytes of stack that the thread has, and that a task can count on when it runs on a waiter's.
  static constexpr ptrdiff_t kStackSize = ptrdiff_t{32} * 1024 * 1024;
  static constexpr ptrdiff_t kStackForTask = ptrdiff_t{4} * 1024 * 1024;

 private:
  enum class Intake : uint8_t { Nothing, Children, Anything };

  // Relaxed: others change these only while the lane is idle or suspended, and it takes a mutex after that.
  Scheduler& scheduler() const { return *seat.scheduler.load(std::memory_order_relaxed); }
  Role role() const { return seat.role.load(std::memory_order_relaxed); }

  // Tasks: lane.cc.
  Task* take();
  bool mayTakeAsync() const;
  bool seesWork() const;
  size_t asyncLoad() const;
  void begin(Task& task, bool onWaitingStack) override;
  Task* removeRunning(Handle handle) override;
  [[gnu::noinline]] Task* takeChore();
  [[gnu::noinline]] void endChore();
  void followSetup(Task& setup);
  void onSetupThrown(const Result& result) override { endSetup_(result); }
  void reportLostState();
  bool isWindingDown() const { return (isRetiring_ && !servesOn()) || isWorn_; }
  Director* director() const { return Director::of(scheduler()); }
  void setOnLongTask(bool onLongTask);
  void startSearching();
  void stopSearching();
  void stopServing();
  TaskQueue* queueFor(const Scheduler& scheduler) override;

  // The event loop: lane_turn.cc.
  void serveSlice();
  void reviseRole();
  void reviseWindow();
  bool spinForWork();
  bool nap();
  /// False if the lane first has observers to run.
  bool leaveScheduler();
  void takeOfferedSlot();
  bool takeTurns();
  void serveScheduler();
  void sleepIdle();
  void sleepWithTasks();
  [[gnu::noinline]] void giveBackSlot();
  [[gnu::noinline]] bool requestSlot();

  // lane_directed.cc.
  bool hasMailToServe();
  void yieldFloor();
  void leaveLine();

  // Waiting: lane_wait.cc.
  bool linger(Future& future, Task* waiter, Help help, Wake& wake) override;
  bool mayRunOnThisStack(const Task* waiter) const;

  bool mayReach(const Task& task) const { return task.isNested() && task.mayRunOnWaiter(scheduler()); }
  bool tryClaim(Task& task, Help help);
  [[gnu::noinline]] Task* claimDescendant(Scope& root, Help help);
  Duration patienceFor(Scope* work) const;
  bool isLastResident() const { return isResident() && scheduler().crew.tied.load() + 1 >= scheduler().ownLanes(); }
  [[gnu::noinline]] bool isOnlyLaneFor(Future& future) const;
  void parkOwn() override;
  void resumeOwn() override;
  Loan* ownLoan() override { return loan_.get(); }

  // Preemption: lane_stretch.cc. A stretch begins at `now_`.
  // Relaxed: the lane ends a stretch with an exchange, and an interrupt orders the rest.
  bool isOverrunning() const { return seat.stretchSince.load(std::memory_order_relaxed) == Seat::kOverrunning; }
  void onSlotBack() override;
  [[gnu::noinline]] void beginStretch();
  [[gnu::noinline]] void endStretch();
  /// False if the thread is terminated while it waits for its slot.
  [[gnu::noinline]] bool restartStretch();
  void foreseeOverrun();
  void attributeStretch(Function& function);
  [[gnu::noinline]] void recordRun(Function& function, Time since);

  // lane_trace.cc.
  bool isTraced() const { return loan_ && scheduler().timeline().isOn() && loan_->isLent(); }
  [[gnu::noinline]] void trace(Task& task, bool begins);
  [[gnu::noinline]] void traceCallbacks();
  [[gnu::noinline]] void traceAgain();

  // Force: lane_stop.cc.
  [[gnu::noinline]] void attend() override;
  Task* loopHeldUpBy(Task& task) const;
  void abandon(Handle handle);
  /// No lane can take the place of a retiring resident before its tasks have ended, and those may need queued ones.
  bool holdsUpSuccessor() const { return isRetiring_ && isResident() && running_.size() > abandoned_; }
  /// A lane that is to halt for a loop would take new tasks with it.
  bool servesOn() const { return isReprieved_ && loopForcedAt_ == kNever; }
  [[gnu::noinline]] void noteTurnWhileRetiring();
  void onSlept(Duration time) override;
  Intake intake() const { return isRetiring_ ? intakeWhileRetiring() : Intake::Anything; }
  Intake intakeWhileRetiring() const;
  [[gnu::noinline]] void onAbandonedEnd(Handle handle);
  void checkTurning();
  void halt(std::string cause);

  LanePool& pool_;
  const int index_;

  Picker picker_;
  AsyncWindow window_;
  Visit visit_;
  Time loopForcedAt_ = kNever;
  /// No other task begins here before it ends.
  const Task* chore_ = nullptr;
  std::function<void(const Result&)> endSetup_;
  /// On a debug scheduler, the lane's place in line while its async tasks await.
  std::unique_ptr<Director::Sleeper> sleeper_;
  /// Other threads read these two only while the lane is suspended, or the loan while it is in a stretch.
  Ref<Loan> loan_;
  Role roleBeforeWait_ = Role::Idle;
  Hold hold_ = Hold::None;
  /// Of the latest task in this call of `serve`.
  bool hasJustBegun_ = false;
  size_t expectedAtBegin_ = 0;
  bool searching_ = false;
  bool onLongTask_ = false;
  /// How many of the running tasks are abandoned. With the first, the lane begins to retire.
  size_t abandoned_ = 0;
  /// For those of them that are calls of a loop.
  std::unordered_map<Handle, Task*> standIns_;
  bool isRetiring_ = false;
  /// It is a retiring resident, and has taken any task again.
  bool isReprieved_ = false;
  bool isHalting_ = false;
  bool isWorn_ = false;
  /// It has run something other than chores.
  bool hasState_ = false;
  Timers::Key turningTimer_;
  std::string shownName_;
  uint64_t shownTask_ = 0;
  unsigned begunAtLastPark_ = 0;
  /// The latest reading of the clock; brief tasks seldom pay for one.
  Time now_;
  Time sliceEnd_;
  Time slotSince_;
  Time fairPickDue_;
  Time idleSince_;
  Time stretchSince_;
  Time lastOverrun_;
  Time retiringSince_;
  /// Kept only while it is retiring, and put later by the time that it has slept since.
  Time lastTurn_;
};

}  // namespace ga
