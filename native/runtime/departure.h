#pragma once

#include <algorithm>
#include <vector>

#include "pool/seats.h"

namespace ga {

/// Which lanes a process that is exiting still waits for.
class Departure {
 public:
  /// A program that has run out of work waits for its lanes to end. One that is in haste only gives a moment to those
  /// that have no task.
  Departure(const Seats& seats, bool isInHaste) : isInHaste_(isInHaste) {
    for (const auto& seat : seats.all()) awaited_.push_back({seat.get(), seat->tasksBegun.load()});
  }

  bool isOver() {
    const Duration time = Clock::now() - since_;
    const bool isLate = time >= kHastyEnding + kExitListenerTime;
    std::erase_if(awaited_, [&](const Awaited& each) {
      const Role role = each.seat->role.load();
      const bool hasTasks = each.seat->hasTasks.load() || each.seat->tasksBegun.load() != each.tasksBegun;
      // The tasks that are left at a program's end are streams that nobody reads, and have been cancelled.
      const bool isLost = isInHaste_ ? isLate || hasTasks : isLate && each.seat->hasTasks.load();
      return role == Role::Vacant || role == Role::Starting || isLost;
    });
    return awaited_.empty() || time >= kLongestEnding + kExitListenerTime;
  }

 private:
  struct Awaited {
    const Seat* seat;
    unsigned tasksBegun;
  };

  const bool isInHaste_;
  const Time since_ = Clock::now();
  std::vector<Awaited> awaited_;
};

}  // namespace ga
