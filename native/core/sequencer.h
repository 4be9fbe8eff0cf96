#pragma once

#include "core/task_queue.h"
#include "core/timers.h"

namespace ga {

/// Stands between a scheduler and its queues, to decide the order of its tasks.
class Sequencer {
 public:
  virtual ~Sequencer() = default;
  /// The task now belongs to the scheduler, though it may not be ready.
  virtual void track(Task& task) = 0;
  /// The task is ready. The sequencer passes it to `Scheduler::enqueue`, or has it run, when it sees fit.
  virtual void submit(Task& task) = 0;
  /// The clock of its tasks' sleeps and timeouts.
  virtual Timers& timers() = 0;
  /// The tasks that are ready, and that it has not passed on.
  virtual TaskQueue& agenda() = 0;
};

}  // namespace ga
