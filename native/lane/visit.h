#pragma once

#include <deque>
#include <vector>

#include "core/scheduler.h"

namespace ga {

/// A lane's stay with a scheduler, as that scheduler's observers see it. Their functions run as
/// chores: tasks that never see a queue, and that the lane runs before any other.
class Visit {
 public:
  bool isCurrent(const Scheduler& scheduler) const {
    return version_ == scheduler.observers().version() && chores_.empty();
  }
  bool isOpen() const { return ticket_ != Ledger::kNoTicket; }
  bool isEnding() const { return ending_; }

  /// Plans the exits of observers that are gone, and the entries of new ones.
  void update(Scheduler& scheduler);
  /// Plans every exit.
  void beginToEnd();
  void end(Scheduler& scheduler);

  /// Null if there is none.
  Task* takeChore(Scheduler& scheduler, uint64_t id);
  bool hasChores() const { return !chores_.empty(); }

 private:
  void replaceWith(std::vector<Observer> observers);

  uint32_t version_ = 0;
  bool ending_ = false;
  /// Makes closing the arena wait for the exits.
  Ledger::Ticket ticket_ = Ledger::kNoTicket;
  std::vector<Observer> entered_;
  std::deque<std::pair<Function*, Message>> chores_;
};

}  // namespace ga
