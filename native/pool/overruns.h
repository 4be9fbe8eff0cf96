#pragma once

// The pool's part in preemption: finding the lanes that overrun, and keeping the counts in step.
//
// A stretch is a time in which a lane executes without coming back to the scheduler.
//
//   lane:    publishes when its stretch began; at its end, swaps in kNever.
//   monitor: under the pool's mutex, swaps the same beginning for kOverrunning.
//
// A lane that gets kOverrunning back takes the mutex before it does anything else.

#include "pool/seat.h"

namespace ga {

class LanePool;
class Staffing;

class Overruns {
 public:
  explicit Overruns(LanePool& pool) : pool_(pool) {}

  /// Only while no lane is in a stretch.
  void configure(Scheduler& green, Duration quantum);
  Duration quantum() const { return quantum_.load(); }

  /// After a lane has begun a stretch.
  void watch() {
    if (watch_.load() != Watch::Active) startWatching();
  }
  /// For a stretch that is expected to overrun.
  void begin(Seat& seat);
  void end(Seat& seat);
  void noteWaitingForTurn(Seat& seat);
  void noteTurn(Seat& seat);
  /// After a slot has been asked for or given back, other than with a change of role.
  void balanceSlots(const Scheduler& scheduler) {
    if (scheduler.crew.overrunning.load() > 0) balanceSlowly();
  }

  /// The monitor's look. Returns when to look again.
  Time check();

 private:
  enum class Watch : uint8_t { Off, Quiet, Active };

  [[gnu::noinline]] void startWatching();
  [[gnu::noinline]] void balanceSlowly();
  Time markOverruns(Staffing& staffing);
  void learnFrom(Function& function);
  void setOverrunning(Staffing& staffing, Seat& seat, bool overrunning);

  LanePool& pool_;
  std::atomic<Duration> quantum_{};
  /// These two are guarded by the pool's mutex.
  Scheduler* green_ = nullptr;
  Time lastActive_;
  /// Lanes make it Active, and the monitor takes it back.
  alignas(kCacheLine) std::atomic<Watch> watch_{Watch::Off};
};

}  // namespace ga
