#pragma once

// Why and how far a lane is ending, and what it does about tasks whose grace is over.
//
// JavaScript can be stopped only with its whole thread. So a lane that has only forced tasks halts, and has the owner
// terminate it. A timeout or a signal forces all the tasks of a fate, and a lane has no others, so it only has to wait
// until each has been marked. `cancel()` and a stray error hit one task of several. That one is abandoned: it counts
// as ended, whatever its code goes on to do. The lane then takes no further task, and ends after the last.
//
// A task that a timeout or a signal has stopped may end by itself and leave callbacks behind. A stand-in then keeps its
// future from rejecting until the lane's event loop has run dry, or the grace is over and the lane has gone.

#include <vector>

#include "client/client.h"
#include "lane/ending.h"
#include "pool/seat.h"

namespace ga {

class Retirement {
 public:
  /// In the order in which one replaces another.
  enum class Stage : uint8_t {
    None,
    Worn,        // Its heap is large.
    Abandoning,  // It has abandoned a task that was cancelled.
    Faulted,     // It has had an uncaught error, or a call of process.exit().
    Halting,
  };
  enum class Intake : uint8_t { Nothing, Children, Anything };

  Retirement(Runtime& runtime, Seat& seat, Client& client, HandleTable<Running>& running)
      : runtime_(runtime), seat_(seat), client_(client), running_(running) {}

  bool hasBegun() const { return stage_ != Stage::None; }
  Intake intake() const { return hasBegun() ? intakeWhileRetiring() : Intake::Anything; }
  /// How many of the running entries are tasks whose futures still depend on this lane.
  size_t countLive() const { return running_.size() - abandoned_; }
  bool isLive(Handle handle) const { return !running_[handle].abandoned; }
  bool isSingleLane() const { return seat_.isResident() && seat_.home.load()->hasSingleLane(); }
  bool hasOnlyAbandoned() const { return abandoned_ > 0 && countLive() == 0; }
  Ending::Cause causeOfEnding() const;
  /// It has to `attend` at each turn.
  bool isWatchful() const { return hasBegun() || !standIns_.empty(); }

  void wearOut() { advance(Stage::Worn); }
  /// Fails `culprit`, which may be kNoHandle.
  void fault(Handle culprit, const std::string& cause);
  void noteState() { hasState_ = true; }
  void forgetState() { hasState_ = false; }
  /// For a task that has left the running ones, and is about to end.
  [[gnu::noinline]] void onCancelledEnd(Task& task);
  void onAbandonedEnd() { --abandoned_; }

  /// At a turn of the event loop.
  [[gnu::noinline]] void onTurn();
  /// An arena's single lane goes on, with its state, if the tasks that it has abandoned have ended after all.
  bool tryRecover();
  void onSlept(Duration time);
  /// Looks for forced tasks, anywhere in the lane's code.
  [[gnu::noinline]] void attend();
  void halt(const std::string& cause);
  /// The thread is ending.
  void end(const std::string& cause);

 private:
  void advance(Stage stage);
  Intake intakeWhileRetiring() const;
  bool isDismissed() const { return seat_.role.load() == Role::Leaving && stage_ == Stage::None; }
  void loseState(const std::string& cause);
  bool mayAbandon(Task& task) const;
  void abandon(Handle handle, const Result& result);
  void checkTurning();

  Runtime& runtime_;
  Seat& seat_;
  Client& client_;
  HandleTable<Running>& running_;
  Stage stage_ = Stage::None;
  size_t abandoned_ = 0;
  std::vector<Handle> standIns_;
  /// It has run something other than chores, and has not reported the loss of that.
  bool hasState_ = false;
  /// From the first task that it abandons by force, and put later by the time that it has slept since.
  Time lastTurn_ = kNever;
  Timers::Key turningTimer_;
};

}  // namespace ga
