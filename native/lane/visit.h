#pragma once

#include <deque>
#include <vector>

#include "core/scheduler.h"
#include "pool/warm_ups.h"

namespace ga {

/// A lane's stay with a scheduler, as that scheduler's setup and observers see it. Their functions run as
/// chores: tasks that never see a queue, and that the lane runs before any other.
class Visit {
 public:
  /// `lane` is the one whose visit this is.
  bool isCurrent(const Scheduler& scheduler, Tenure lane) const {
    return version_ == scheduler.observers().version() && !hasChores() && !lacksSetup(scheduler, lane);
  }
  bool isOpen() const { return ticket_ != Ledger::kNoTicket; }
  bool isEnding() const { return ending_; }

  void planSetup(const Scheduler& scheduler, Tenure lane) { owesSetup_ = lacksSetup(scheduler, lane); }
  /// Plans the exits of observers that are gone, and the entries of new ones.
  void update(Scheduler& scheduler);
  /// Plans every exit.
  void beginToEnd();
  void end(Scheduler& scheduler);

  /// Null if there is none.
  Task* takeChore(Scheduler& scheduler, uint64_t id, Tenure lane, WarmUps& warmUps);
  /// No other task begins on the lane before its chore ends.
  bool isInChore() const { return chore_ != nullptr; }
  bool isChore(const Task& task) const { return chore_ == &task; }
  void endChore() { chore_ = nullptr; }
  /// A setup that has thrown has failed, although it settles only after its children.
  void endSetup(const Result& result) { endSetup_(result); }
  bool hasChores() const { return owesSetup_ || !chores_.empty(); }
  bool isExitNext() const { return !owesSetup_ && !chores_.empty() && chores_.front().isExit; }

 private:
  struct Planned {
    Chore chore;
    bool isExit = false;
  };

  static bool lacksSetup(const Scheduler& scheduler, Tenure lane) {
    return scheduler.setup() && scheduler.setup()->progressOf(lane) == Setup::Progress::None;
  }
  void followSetup(Task& setup, Tenure lane, WarmUps& warmUps);
  void replaceWith(std::vector<Observer> observers);

  uint32_t version_ = 0;
  bool ending_ = false;
  bool owesSetup_ = false;
  /// Makes closing the arena wait for the exits.
  Ledger::Ticket ticket_ = Ledger::kNoTicket;
  std::vector<Observer> entered_;
  std::deque<Planned> chores_;
  const Task* chore_ = nullptr;
  Future::Listener endSetup_;
};

}  // namespace ga
