#pragma once

#include <string>

#include "pool/role_table.h"
#include "runtime/orders.h"

namespace ga {

/// Has the owner start lanes, and holds back for a while after one could not start.
class Launcher {
 public:
  Launcher(RoleTable& roles, Orders& orders) : roles_(roles), orders_(orders) {}

  /// Returns how many of them it cannot have now.
  int launch(int wanted, Scheduler* home) {
    if (wanted > 0 && isFailing() && Clock::now() < retryAt_) return wanted;
    for (Seat* seat = nullptr; wanted > 0 && (seat = roles_.take(home)); --wanted) orders_.start(seat->index);
    return std::max(wanted, 0);
  }

  void noteArrival() {
    failure_.clear();
    lastNews_ = Clock::now();
  }
  /// Without `pause` the next launch is tried at once.
  void noteFailure(std::string cause, bool pause) {
    failure_ = std::move(cause);
    lastNews_ = Clock::now();
    retryAt_ = pause ? lastNews_ + kLaunchRetry : lastNews_;
  }
  bool isFailing() const { return !failure_.empty(); }
  const std::string& failure() const { return failure_; }
  /// When a lane last arrived, or was found not to.
  Time lastNews() const { return lastNews_; }

 private:
  RoleTable& roles_;
  Orders& orders_;
  /// Why the latest lane could not start.
  std::string failure_;
  Time retryAt_;
  Time lastNews_;
};

}  // namespace ga
