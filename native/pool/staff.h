#pragma once

#include <map>

#include "pool/launcher.h"

namespace ga {

/// Where a scheduler's lanes come from.
class Staff {
 public:
  Staff(Seats& seats, RoleTable& roles, Launcher& launcher) : seats_(seats), roles_(roles), launcher_(launcher) {}

  /// Enlists up to `wanted` idle lanes. Returns how many more it needs, which would take a free seat each.
  virtual int recruit(Scheduler& scheduler, int wanted) = 0;
  /// Starts lanes for it. Returns how many of them cannot be had.
  virtual int launch(Scheduler& scheduler, int wanted) = 0;
  /// For a lane that has been idle for long.
  virtual bool canSpare(const Seat& seat) const = 0;

 protected:
  ~Staff() = default;

  Seats& seats_;
  RoleTable& roles_;
  Launcher& launcher_;
};

/// The lanes that go to whichever scheduler has tasks.
class SharedStaff final : public Staff {
 public:
  using Staff::Staff;

  int recruit(Scheduler& scheduler, int wanted) override;
  int launch(Scheduler& /*scheduler*/, int wanted) override { return launch(wanted); }
  bool canSpare(const Seat& /*seat*/) const override { return seats_.free() > 1 || !wantsSpare(); }

  int launch(int wanted);
  /// Starting a lane takes far longer than a short task may wait, so one is kept free while others are occupied.
  void keepSpare();

 private:
  bool wantsSpare() const { return seats_.occupied() > 0 && !launcher_.isFailing(); }
};

/// Residents: the lanes of an arena that has its own. Each is a fresh thread, serves only that arena, and stays
/// until it closes. They take seats, and are in none of the other counts of `Seats`.
class OwnStaff final : public Staff {
 public:
  using Staff::Staff;

  int recruit(Scheduler& arena, int wanted) override;
  int launch(Scheduler& arena, int wanted) override;
  bool canSpare(const Seat& seat) const override;

  /// Its residents end as they become idle.
  void disband(Scheduler& arena);
  /// Futures that wait for the last of them.
  void addClosing(const Scheduler& arena, Ref<Future> future) { closings_[&arena].push_back(std::move(future)); }
  std::vector<Ref<Future>> takeClosings(const Scheduler& arena) {
    auto entry = closings_.extract(&arena);
    return entry ? std::move(entry.mapped()) : std::vector<Ref<Future>>();
  }

 private:
  std::map<const Scheduler*, std::vector<Ref<Future>>> closings_;
};

}  // namespace ga
