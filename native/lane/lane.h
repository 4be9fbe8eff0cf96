#pragma once

#include "client/client.h"
#include "debug/place_in_line.h"
#include "lane/async_window.h"
#include "lane/blame.h"
#include "lane/ending.h"
#include "lane/picker.h"
#include "lane/retirement.h"
#include "lane/slot_hold.h"
#include "lane/track.h"
#include "lane/visit.h"
#include "runtime/printout.h"

namespace ga {

class StackPicker;

/// Why a lane takes no further task for now.
/// Shared with TypeScript.
enum class Hold : uint8_t {
  None,
  Loading,    // It is loading the module of a task.
  Loaded,     // That is done, and the task goes on at the lane's next turn.
  Exclusive,  // Its one task has returned a promise and shares the lane with no other.
};

/// A thread that runs tasks while it holds a slot. It is made anew for each thread in its seat.
class Lane final : public Client {
 public:
  Lane(Runtime& runtime, Seat& seat);

  void attach(ScriptThread& thread) override;
  void detach() override;
  bool turn() override;
  void onInterrupted() override;
  Handle yieldNow(Task* running, bool mayBlock) override;

  /// Begins the next task. False if there is none, or the event loop is due a turn.
  bool next();
  // For a wait that needs the event loop. The first two give that one turn, and the second sleeps first if nothing is
  // ready.
  void bury();
  void turnUnderWaiter();
  void unbury();

  Seat& seat() { return seat_; }
  Retirement& retirement() { return retirement_; }
  Ending& ending() { return ending_; }
  /// It may have other tasks pending.
  bool isSharing() const { return role() == Role::Sharing || running_.size() > 1; }
  void setHold(Hold hold);
  /// Fails the task for a stray error, if one is to blame, and has the lane end after its other tasks.
  void fault(Handle culprit, const std::string& cause);
  // For the trace. A waiter goes on, and a task starts a child.
  void noteWaitOver(Task* waiter) {
    if (waiter && track_.isOn() && !track_.shows(*waiter)) track_.show(*waiter, false);
  }
  void noteChild(uint64_t id) {
    if (track_.isOn()) track_.markChild(id);
  }
  /// Blocks until the owner has posted it. False if the thread is terminated first.
  bool orderParcel(uint64_t parcel);
  /// Blocks while the owner has much to print already.
  void print(Printout::Piece piece);

  /// Bytes of stack that the thread has, and that a task can count on when it runs on a waiter's.
  static constexpr ptrdiff_t kStackSize = ptrdiff_t{32} * 1024 * 1024;
  static constexpr ptrdiff_t kStackForTask = ptrdiff_t{4} * 1024 * 1024;

 private:
  using Intake = Retirement::Intake;

  // Relaxed: others change these only while the lane is idle or suspended, and it takes a mutex after that.
  Scheduler& scheduler() const { return *seat_.scheduler.load(std::memory_order_relaxed); }
  Role role() const { return seat_.role.load(std::memory_order_relaxed); }

  // Tasks: lane.cc.
  Task* take();
  Task* pick(Scheduler& current, Intake allowed);
  Intake intake() const {
    return seat_.isBuried.load(std::memory_order_relaxed) ? Intake::Nothing : retirement_.intake();
  }
  bool takesAsync() const;
  bool staysForAsync() const;
  bool mayTakeAsync() const { return takesAsync() && window_.hasRoom(asyncLoad()); }
  bool seesWork() const;
  size_t asyncLoad() const;
  void begin(Task& task, bool onWaitingStack) override;
  Task* removeRunning(Handle handle) override;
  void onEmptied();
  [[gnu::noinline]] void recordRun(Function& function, Time since);
  void foreseeOverrun() {
    if (expectsOverrun_ && !running_.empty()) slot_.foreseeOverrun();
  }
  [[gnu::noinline]] Task* takeChore();
  [[gnu::noinline]] void endChore();
  void onSetupThrown(const Result& result) override { visit_.endSetup(result); }
  void setOnLongTask(bool onLongTask);
  void setSearching(bool searching);
  void stopServing();
  TaskQueue* queueFor(const Scheduler& scheduler) override;
  [[gnu::noinline]] void attend() override;

  // The event loop: lane_turn.cc.
  void watchRetirement();
  void serveScheduler();
  void serveSlice();
  void reviseRole();
  void reviseWindow();
  void yieldFloor();
  bool spinForWork();
  bool nap();
  bool napWhile(const std::function<bool()>& isUnwanted);
  /// False if the lane first has observers to run.
  bool leaveScheduler();
  void sleepIdle();
  void sleepWhileLeaving();
  void sleepWithTasks(Duration limit = kForever);

  // Waiting: lane_wait.cc.
  bool linger(Future& future, Task* waiter, Help help, Wake& wake) override;
  bool mayRunOnThisStack(const Task* waiter) const;
  [[gnu::noinline]] void letOthersIn(bool areQueued);
  [[gnu::noinline]] Task* standBy(Future& future, Task& waiter, StackPicker& picker);
  bool isSlotWanted() const { return slot_ && scheduler().isContended(); }
  [[gnu::noinline]] bool isOnlyLaneFor(Future& future) const;
  void parkOwn() override;
  void resumeOwn() override;
  Loan* ownLoan() override { return slot_.loan(); }
  void onSlotBack() override;
  void onSlept(Duration time) override {
    if (!slot_.isOverrunning()) retirement_.onSlept(time);
  }

  LanePool& pool_;
  Seat& seat_;
  Picker picker_;
  Blame blame_;
  SlotHold slot_;
  Retirement retirement_{runtime_, seat_, *this, running_};
  Ending ending_{runtime_, seat_, *this};
  Track track_{seat_, running_};
  PlaceInLine place_{address_};
  AsyncWindow window_;
  Visit visit_;

  Hold hold_ = Hold::None;
  /// Another thread reads it while the lane is suspended.
  Role roleBeforeWait_ = Role::Idle;
  Role roleBeforeBurial_ = Role::Idle;
  /// Of the latest task in this call of `serve`.
  bool hasJustBegun_ = false;
  size_t expectedAtBegin_ = 0;
  /// It is counted in the crew as such.
  bool searching_ = false;
  bool onLongTask_ = false;
  /// These are about the tasks that it has now.
  bool expectsOverrun_ = false;
  bool hasBeenTied_ = false;
  /// It runs children for a waiter although it is Tied, so that another lane is recruited.
  bool hasSteppedAside_ = false;
  Time othersQueuedSince_ = kNever;
  unsigned begunAtLastPark_ = 0;
  Time sliceEnd_;
  Time fairPickDue_;
  Time idleSince_ = Clock::now();
};

}  // namespace ga
