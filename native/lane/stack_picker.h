#pragma once

#include "client/client.h"
#include "pool/seat.h"

namespace ga {

/// Chooses a task for the stack of one that waits: the awaited task, or one of its queued descendants. The waiter could
/// not go on before those end in any case. An unrelated task that blocked on top would keep it from going on.
class StackPicker {
 public:
  StackPicker(const Client& lane, Seat& seat, uint8_t shard, const Task& waiter, Help help)
      : lane_(lane), seat_(seat), scheduler_(waiter.scheduler()), shard_(shard), fate_(waiter.fate()), help_(help) {}

  Task* claim(Scope& work) {
    Task* const awaited = claimItself(work);
    return awaited ? awaited : claimDescendant(work);
  }
  Task* claimItself(Scope& work) {
    Task* const awaited = work.asTask();
    return awaited && tryClaim(*awaited) ? awaited : nullptr;
  }

 private:
  [[gnu::noinline]] Task* claimDescendant(Scope& root);
  bool mayReach(const Task& task) const {
    return task.isNested() && task.mayRunOnWaiter(scheduler_) && (task.fate() == fate_ || scheduler_.hasSingleLane());
  }
  bool tryClaim(Task& task);
  /// No other lane of the arena is left to run it.
  bool isLastResident() const {
    return scheduler_.hasOwnLanes() && scheduler_.crew.tied.load() + 1 >= scheduler_.allowedLanes();
  }

  const Client& lane_;
  Seat& seat_;
  Scheduler& scheduler_;
  const uint8_t shard_;
  const uint64_t fate_;
  const Help help_;
};

}  // namespace ga
