#pragma once

#include <string>
#include <vector>

#include "core/scheduler.h"
#include "pool/reclaim.h"
#include "pool/stall_watch.h"

namespace ga {

class LanePool;
class Runtime;

Result couldNotStart(const std::string& cause);

/// What the monitor does about tasks for which there is no lane: it observes, has `judge` decide, and acts.
class Shortage {
 public:
  Shortage(Runtime& runtime, LanePool& pool) : runtime_(runtime), pool_(pool) {}

  /// Returns when to look again.
  Time check();

 private:
  using Schedulers = std::vector<Ref<Scheduler>>;

  Schedulers findNeedy();
  bool haveSlotsBeenBusy(Time now);
  void observe(const Schedulers& needy, Time now);
  void askTiedLanesToHelp();
  void grow();
  bool addResidents(const Schedulers& needy, bool isStuck, Time now);
  void giveUp(const Schedulers& needy);
  std::string explain(const Scheduler& scheduler);

  Runtime& runtime_;
  LanePool& pool_;
  Stall stall_;
  Reclaim reclaim_{runtime_};
  /// Since when lanes have been short at all, and when the last full look was.
  Time shortSince_ = kNever;
  Time lastLook_;
};

}  // namespace ga
