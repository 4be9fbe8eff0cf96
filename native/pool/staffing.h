#pragma once

#include "pool/preemptor.h"
#include "pool/registry.h"
#include "pool/staff.h"

namespace ga {

/// What the latest rebalancing has found, and what lanes report to the monitor. Any thread may use it.
struct Supply {
  /// Some scheduler has tasks for which there is no lane yet.
  std::atomic<bool> isShort{false};
  /// A scheduler that has tasks and no lane, while no more can be started. Only compared, never followed.
  std::atomic<const Scheduler*> starved{nullptr};
  /// Fresh work has taken a slot from a lane that overruns.
  std::atomic<bool> hasPreempted{false};
  /// A lane that had been tied has come free.
  std::atomic<bool> hasRelief{false};
  /// A lane is tied by a task that it had not begun when tied lanes were last asked to help.
  std::atomic<bool> hasNewWait{false};
  std::atomic<bool> isExiting{false};
};

/// All that the pool's mutex guards, and the rule that matches lanes to demand.
class Staffing {
 public:
  /// What may be counted on in the place of a new lane.
  struct Outlook {
    /// Lanes that run leftover callbacks will be idle again in a moment.
    bool awayReturn = true;
    /// Tied lanes keep coming free.
    bool tiedComeFree = false;
    /// Until then, they also keep the slots busy, so a further lane would only run colder code.
    Time areEnoughUntil{};

    bool areEnough() const { return tiedComeFree && Clock::now() < areEnoughUntil; }
  };

  Staffing(Seats& seats, Registry& registry, Supply& supply, Monitor& monitor, Orders& orders)
      : roles(seats, monitor),
        launcher(roles, orders),
        shared(seats, roles, launcher),
        own(seats, roles, launcher),
        seats_(seats),
        registry_(registry),
        supply_(supply),
        monitor_(monitor) {}

  Staff& staffOf(const Scheduler* home) { return home ? static_cast<Staff&>(own) : shared; }
  bool isUnwanted(const Seat& seat) const {
    const Scheduler* const home = seat.home.load();
    return isDismissing || (home && home->crew.isDisbanded);
  }
  /// Finds lanes for `changed`, or for every scheduler if that is null or lanes are short.
  void rebalance(Scheduler* changed);
  /// Wakes one of the scheduler's lanes that sleep until there is an async task.
  void wakeListener(Scheduler& scheduler);

  RoleTable roles;
  Launcher launcher;
  SharedStaff shared;
  OwnStaff own;
  Preemptor preemptor;
  Outlook outlook;
  /// Lanes end as they become idle.
  bool isDismissing = false;

 private:
  int recruit(Scheduler& scheduler);
  void meetAllDemand();

  Seats& seats_;
  Registry& registry_;
  Supply& supply_;
  Monitor& monitor_;
  size_t rotation_ = 0;
};

inline void stopListening(Seat& seat, Scheduler& scheduler) {
  if (seat.listening.exchange(false)) scheduler.crew.listening.fetch_sub(1);
}

}  // namespace ga
