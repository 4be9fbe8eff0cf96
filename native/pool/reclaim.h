#pragma once

#include "pool/stall_watch.h"

namespace ga {

class Runtime;

/// An arena with lanes of its own, and a stream, keep their lanes until their objects have been collected. So while
/// tasks wait for a lane the threads are asked to collect: before the pool grows, and before it gives up.
class Reclaim {
 public:
  explicit Reclaim(Runtime& runtime) : runtime_(runtime) {}

  /// At each look of the monitor. True while a collection may yet free a lane for tasks that are stuck.
  bool check(const Stall& stall, Time now);

 private:
  bool mayGarbageKeepLanes() const;
  void ask(bool isUrgent) const;

  Runtime& runtime_;
  Time askedAt_;
  /// The last time that the owner had yet to answer an urgent request. kNever unless tasks are stuck.
  Time unansweredAt_ = kNever;
};

}  // namespace ga
