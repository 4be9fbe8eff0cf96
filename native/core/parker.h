#pragma once

// Wakes one stack that blocks. A signal that comes first is kept, so none is lost.
//
//   Empty ──arm──► a sleeper ──signal──► Nudged or Served ──take──► Empty
//     └──────────────signal──────────────────┘

#include <atomic>
#include <cstdint>

namespace ga {

class Resumable {
 public:
  /// Any thread, with no lock held.
  virtual void resume() = 0;

 protected:
  ~Resumable() = default;
};

class Parker {
 public:
  /// False if a signal has come already.
  bool arm(Resumable& sleeper) {
    uintptr_t empty = kEmpty;
    return state_.compare_exchange_strong(empty, reinterpret_cast<uintptr_t>(&sleeper));
  }

  /// What it waits for is done. Returns whom the caller has to resume.
  [[nodiscard]] Resumable* serve() { return toSleeper(state_.exchange(kServed)); }
  void serveAndResume() {
    if (Resumable* sleeper = serve()) sleeper->resume();
  }

  /// Has the stack look around, as after a cancellation.
  [[gnu::noinline]] void nudge() {
    uintptr_t was = state_.load();
    // It writes in any case, so that the next `take` sees what came before.
    while (!state_.compare_exchange_weak(was, was == kServed ? kServed : kNudged)) {
    }
    if (Resumable* sleeper = toSleeper(was)) sleeper->resume();
  }

  bool isSignalled() const {
    const uintptr_t state = state_.load();
    return state == kNudged || state == kServed;
  }

  /// For the stack itself. True if it has been served.
  bool take() { return state_.exchange(kEmpty) == kServed; }

 private:
  static constexpr uintptr_t kEmpty = 0;
  static constexpr uintptr_t kNudged = 1;
  static constexpr uintptr_t kServed = 2;

  static Resumable* toSleeper(uintptr_t state) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return state > kServed ? reinterpret_cast<Resumable*>(state) : nullptr;
  }

  std::atomic<uintptr_t> state_{kEmpty};
};

}  // namespace ga
