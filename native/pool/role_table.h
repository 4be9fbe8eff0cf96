#pragma once

#include <vector>

#include "core/monitor.h"
#include "pool/seats.h"

namespace ga {

/// The one place where a lane's role changes, and with it every count that follows from roles.
class RoleTable {
 public:
  RoleTable(Seats& seats, Monitor& monitor) : seats_(seats), monitor_(monitor) {}

  static bool isLegal(Role from, Role to);
  void change(Seat& seat, Role role);

  /// A vacant seat becomes Starting, as a resident of `home` if that is given. Null if there is none.
  Seat* take(Scheduler* home);
  /// An idle lane becomes Serving, and is offered a slot.
  void enlist(Seat& seat, Scheduler& scheduler);
  /// For a lane that was enlisted before its first turn, and blocks or dies before it gets there.
  void withdrawOffer(Seat& seat);
  void dismiss(Seat& seat);
  void vacate(Seat& seat);

  void setPreparing(Seat& seat, bool preparing) { recount(seat, seat.preparing, preparing); }
  void setOverrunning(Seat& seat, bool overrunning) { recount(seat, seat.overrunning, overrunning); }

  /// No resident is among them. The last is the warmest.
  const std::vector<Seat*>& idle() const { return idle_; }

 private:
  void countInCrew(Seat& seat, int change);
  void recount(Seat& seat, bool& flag, bool value);
  void setHome(Seat& seat, Scheduler* home);
  void count(Role role, int change) { seats_.roleCounts_[static_cast<size_t>(role)].fetch_add(change); }

  Seats& seats_;
  Monitor& monitor_;
  std::vector<Seat*> idle_;
};

}  // namespace ga
