#pragma once

#include "client/blocking.h"
#include "pool/overruns.h"

namespace ga {

/// The slot that a lane has, and its side of preemption. pool/overruns.h and pool/preemptor.h have the protocols.
/// The calls that may block return false if the thread is terminated meanwhile.
class SlotHold {
 public:
  class Holder {
   public:
    /// A stretch that overran has ended. It has `computed` that much since, or has been `blocked` in a system call.
    virtual void onOverrunEnd(Duration computed, Duration blocked) = 0;

   protected:
    ~Holder() = default;
  };

  SlotHold(Seat& seat, Overruns& overruns, Blocking& blocking, Holder& holder)
      : seat_(seat), overruns_(overruns), blocking_(blocking), holder_(holder) {}

  /// It holds one, or has asked for it or parked it.
  explicit operator bool() const { return static_cast<bool>(seat_.loan); }
  Loan* loan() const { return seat_.loan.get(); }

  /// The latest reading of the clock; brief tasks seldom pay for one. A stretch begins there.
  Time now() const { return now_; }
  Time readClock() { return now_ = Clock::now(); }

  bool take(Ref<Loan> offered);
  [[gnu::noinline]] bool request();
  [[gnu::noinline]] void giveBack();
  void park();
  /// Any thread. Once it has returned, the lane may have left the scheduler.
  void resume();
  void onLent();
  /// Goes to the back of the line if another carrier is ready and this lane has had its slice.
  bool takeTurns() { return !scheduler().isContended() || giveWay(); }

  // Relaxed: the lane ends a stretch with an exchange, and an interrupt orders the rest.
  bool isOverrunning() const { return seat_.stretchSince.load(std::memory_order_relaxed) == Seat::kOverrunning; }
  [[gnu::noinline]] void endStretch();
  [[gnu::noinline]] bool restartStretch();
  /// Loading takes long once, and says nothing about the tasks. For the stretches that begin from now on.
  void setLoading(bool isLoading) { isLoading_ = isLoading; }
  /// Before code that is known to be long. Fresh work then need not wait a quantum.
  [[gnu::noinline]] void foreseeOverrun();
  /// For a task that began then and ends now. True for only one of those that were pending during an overrun.
  bool hasOverrunSince(Time begin);
  /// In an interrupt: waits for a turn if the slot has been revoked. True if it has waited and has it again.
  bool awaitTurnIfRevoked();

 private:
  Scheduler& scheduler() const { return *seat_.scheduler.load(std::memory_order_relaxed); }
  [[gnu::noinline]] bool giveWay();
  [[gnu::noinline]] void beginStretch();

  Seat& seat_;
  Overruns& overruns_;
  Blocking& blocking_;
  Holder& holder_;
  bool isLoading_ = false;
  Time now_;
  Time lentSince_;
  Time stretchSince_;
  Time lastOverrun_;
  /// For how much of this stretch it has waited for its turn.
  Duration revoked_{};
};

}  // namespace ga
