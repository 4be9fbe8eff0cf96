#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <span>

#include "pool/seat.h"

namespace ga {

/// The seats, how many lanes have each role, and how many there may be. Any thread may read it, and the role table
/// changes it. The counts leave out residents, the lanes of an arena that has its own.
class Seats {
 public:
  /// An allowance that keeps not even the last seat free.
  static constexpr int kEverySeat = 2 * kMostLanes;

  /// One for each so far, vacant or not.
  std::span<const std::unique_ptr<Seat>> all() const { return {seats_.data(), size_.load()}; }
  Seat& at(size_t index) const { return *seats_[index]; }
  int count(Role role) const { return roleCounts_[static_cast<size_t>(role)].load(); }
  int sharedLanes() const { return static_cast<int>(size_.load()) - count(Role::Vacant) - residents_.load(); }
  bool hasLanes() const { return static_cast<int>(size_.load()) > count(Role::Vacant); }
  /// Lanes that will not be free for a while.
  int occupied() const { return count(Role::Tied) + overrunningUntied_.load(); }
  /// Lanes that could soon take a new task.
  int free() const {
    return count(Role::Idle) + count(Role::Starting) + count(Role::Away) + count(Role::Serving) -
           overrunningServers_.load();
  }

  void ringAll() const {
    for (const auto& seat : all()) seat->address.doorbell.ring();
  }

  void setLimits(int usual, int most) {
    usual_.store(usual);
    most_.store(most);
    extra_.store(0);
  }
  int maxLanes() const { return most_.load(); }
  int mostShared() const { return maxLanes() - residents_.load(); }
  /// How many shared lanes there may be for now.
  int allowed() const { return std::min(mostShared(), usual() + extra_.load()); }
  /// How many of the usual ones tasks from outside may occupy. The rest are kept for the tasks that those wait for,
  /// and for tasks that never block.
  int usualOccupancy() const {
    constexpr int kReservedShare = 4;
    return std::max(1, usual() - std::max(1, usual() / kReservedShare));
  }
  bool mayTieUpLane() const {
    const int extra = extra_.load();
    const int most = extra == kEverySeat ? mostShared() : std::max(1, mostShared() - 1);
    return occupied() < std::min(usualOccupancy() + extra, most);
  }
  /// One more lane could be tied, and another still take a task.
  bool hasLaneToSpare(const Scheduler& scheduler) const {
    return scheduler.hasOwnLanes() ? scheduler.crew.engaged() < scheduler.ownLanes() : occupied() + 1 < allowed();
  }
  /// Lanes that are allowed beyond the usual number. Only the monitor sets it.
  int extra() const { return extra_.load(); }
  void allowExtra(int lanes) { extra_.store(lanes); }

 private:
  friend class RoleTable;

  int usual() const { return std::min(usual_.load(), mostShared()); }

  /// An entry is set before `size_` covers it, and never changes.
  std::array<std::unique_ptr<Seat>, kMostLanes> seats_;
  std::atomic<size_t> size_{0};
  std::array<std::atomic<int>, kRoles> roleCounts_{};
  std::atomic<int> residents_{0};
  std::atomic<int> overrunningUntied_{0};
  std::atomic<int> overrunningServers_{0};
  std::atomic<int> usual_{0};
  std::atomic<int> most_{0};
  std::atomic<int> extra_{0};
};

}  // namespace ga
