#pragma once

// Counts the carriers that execute in all arenas, for the limits that oneTBB cannot keep itself:
//
//   - A worker stays with an arena that has a suspended task, so a global_control of one hangs a task
//     that waits for another arena.
//   - With workers to spare, priority has no effect.
//   - An arena of one slot has a second for application threads, and an application thread whose task
//     is suspended runs other tasks in its reserved slot.
//
// A carrier that oneTBB has started passes here before it uses its slot, and is suspended if it may
// not. It is put in line under the mutex only after a second try, so a release cannot slip between.

#include <array>
#include <atomic>
#include <deque>
#include <set>
#include <vector>

#include "core/engine.h"
#include "core/lock.h"
#include "core/shape.h"

namespace ga {

class Turnstile {
 public:
  /// One arena's part. The counts are guarded by the turnstile's mutex.
  struct Account {
    const Shape shape;
    std::atomic<Pressure>& pressure;
    Engine& engine;
    int serving = 0;
    int entered = 0;
  };

  struct Pass {
    Account* account;
    /// It lends to a thread in `execute`, which only its own arena's size limits.
    bool entering;
  };

  explicit Turnstile(int cpus) : cpus_(cpus) {}

  bool tryEnter(Pass pass);
  /// Unparks `token` once the carrier has been counted in.
  void enterLater(Pass pass, Carrier::Token token);
  void leave(Pass pass);

  /// Every thread that oneTBB lets into the arena could enter now.
  bool isUnrationed(const Account& account);

  void addLimit(int limit);
  void removeLimit(int limit);

 private:
  struct Waiter {
    Pass pass;
    Carrier::Token token;
  };

  static constexpr size_t kPriorities = static_cast<size_t>(Priority::High) + 1;

  static bool hasRoom(Pass pass);
  int servingFrom(size_t priority) const GA_REQUIRES(mutex_);
  int excess(const Account& account) const GA_REQUIRES(mutex_);
  bool mayEnter(Pass pass) const GA_REQUIRES(mutex_);
  void count(Pass pass, int change) GA_REQUIRES(mutex_);
  void update() GA_REQUIRES(mutex_);

  const int cpus_;
  Mutex mutex_;
  std::multiset<int> limits_ GA_GUARDED_BY(mutex_);
  std::array<int, kPriorities> serving_ GA_GUARDED_BY(mutex_){};
  std::array<std::deque<Waiter>, kPriorities> waiting_ GA_GUARDED_BY(mutex_);
  /// Those with a serving carrier.
  std::vector<Account*> active_ GA_GUARDED_BY(mutex_);
};

}  // namespace ga
