#pragma once

#include "core/monitor.h"
#include "pool/shortage.h"

namespace ga {

/// One round of the monitor over all schedulers.
class Patrol {
 public:
  Patrol(Runtime& runtime, LanePool& pool) : runtime_(runtime), pool_(pool), shortage_(runtime, pool) {}

  Monitor::Report run();

 private:
  Time sweep();
  Time putToRest();
  bool isStaffed(const Scheduler& scheduler) const;
  bool checkCompanies(Scheduler& scheduler);
  bool checkQueues(Scheduler& scheduler);
  bool hasBacklog(Scheduler& scheduler) const;
  Time checkDeadlock(const Scheduler& scheduler);

  Runtime& runtime_;
  LanePool& pool_;
  Shortage shortage_;
};

}  // namespace ga
