#pragma once

// Counts the tasks that a scheduler took from outside, to tell when they have ended. Their children
// need no entry: they end first.
//
// Submitters write `accepted_` and lanes write `ended_`, so the two share no cache line. While anyone
// waits, `ended_` carries a flag that sends every `end` through the lock. A new waiter sets the flag
// first and reads `accepted_` second, so every end it has not counted will come past it.

#include <atomic>
#include <cstdint>
#include <vector>

#include "core/future.h"

namespace ga {

class Ledger {
 public:
  using Ticket = uint64_t;
  static constexpr Ticket kNoTicket = ~Ticket{0};

  /// Waits out an `end` that has counted itself but still holds the lock.
  ~Ledger() { const Guard guard(mutex_); }

  Ticket accept() { return accepted_.fetch_add(1); }
  void end(Ticket ticket);
  /// Moves an entry into the background, where it does not keep the process alive, or with -1 back before its end.
  [[gnu::noinline]] void countInBackground(int change);
  bool hasForeground();
  bool hasBackground();

  bool isEmpty() const { return size() == 0; }

  /// Settles `future` when everything accepted so far has ended.
  void whenIdle(Ref<Future> future) { watch(std::move(future), Until::Idle); }
  /// Settles `future` when nothing is left, however late it was accepted.
  void whenEmpty(Ref<Future> future) { watch(std::move(future), Until::Empty); }
  void whenNoForeground(Ref<Future> future) { watch(std::move(future), Until::NoForeground); }

 private:
  static constexpr uint64_t kWatched = uint64_t{1} << 63U;

  enum class Until : uint8_t { Idle, Empty, NoForeground };

  struct Watcher {
    Ref<Future> future;
    Until until;
    Ticket firstLater;
    uint64_t remaining;
  };

  uint64_t size() const {
    const uint64_t ended = ended_.load() & ~kWatched;
    return accepted_.load() - ended;
  }
  void watch(Ref<Future> future, Until until);
  [[gnu::noinline]] void endWatched(Ticket ticket);
  /// Calls `change` under the lock, and then settles the futures that are due.
  template <class Change>
  void update(Change change);

  alignas(kCacheLine) std::atomic<uint64_t> accepted_{0};
  alignas(kCacheLine) std::atomic<uint64_t> ended_{0};
  Mutex mutex_;
  uint64_t background_ GA_GUARDED_BY(mutex_) = 0;
  std::vector<Watcher> watchers_ GA_GUARDED_BY(mutex_);
};

}  // namespace ga
