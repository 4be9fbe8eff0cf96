#pragma once

#include "client/client.h"
#include "lane/slot_hold.h"

namespace ga {

/// Finds out whose fault it is when a lane overruns, and teaches the scheduler. A lane does not see whose callback it
/// is running, so among the calls of several async functions it has to guess.
class Blame final : public SlotHold::Holder {
 public:
  Blame(Seat& seat, const HandleTable<Running>& running, const Overruns& overruns)
      : seat_(seat), running_(running), overruns_(overruns) {}

  /// For a task that runs on no waiter's stack.
  void noteBegun(Function& function) {
    // Relaxed: only this thread writes it.
    if (seat_.function.load(std::memory_order_relaxed) != &function)
      seat_.function.store(running_.size() == 1 ? &function : nullptr);
  }
  void noteEndInOverrun(Function& function) {
    if (ends_++ == 0) firstToEnd_ = &function;
  }
  void onOverrunEnd(Duration computed, Duration blocked) override;

 private:
  Seat& seat_;
  const HandleTable<Running>& running_;
  const Overruns& overruns_;
  /// The tasks that have ended during this overrun.
  int ends_ = 0;
  Function* firstToEnd_ = nullptr;
};

}  // namespace ga
