#pragma once

#include "core/scheduler.h"
#include "lane/seat.h"

namespace ga {

class LanePool;

/// Chooses a lane's next task from its scheduler's queues.
class Picker {
 public:
  Picker(LanePool& pool, Seat& seat, uint8_t shard) : pool_(pool), seat_(seat), shard_(shard) {}

  /// For a lane without pending tasks.
  Task* takeAny(Scheduler& scheduler);
  bool seesAny(const Scheduler& scheduler) const;
  bool seesSynchronous(const Scheduler& scheduler) const;

  Task* takeAsync(Scheduler& scheduler);

  /// The next pick is of the oldest task in some queue, which newer work might otherwise starve.
  void beFair() { fair_ = true; }

 private:
  Task* takeSynchronous(Scheduler& scheduler);
  Task* takeOldest(Scheduler& scheduler);
  Task* takeOldestAsync(Scheduler& scheduler);
  Task* takeRoot(Scheduler& scheduler);
  Task* takeLengthyRoot(Scheduler& scheduler);
  bool holdIfTying(Scheduler& scheduler, Task& task);
  Task* steal(Scheduler& scheduler);

  LanePool& pool_;
  Seat& seat_;
  const uint8_t shard_;
  bool fair_ = false;
  unsigned fairPicks_ = 0;
  bool asyncFirst_ = true;
};

}  // namespace ga
