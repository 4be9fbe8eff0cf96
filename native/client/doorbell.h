#pragma once

// Wakes a JavaScript thread, wherever it sleeps.
//
//   sleeper: arm, check the condition, sleep.
//   ringer:  make the condition true, ring.
//
// `arm` stores and `ring` loads with sequential consistency, so the sleeper sees the condition or
// the ringer sees the sleeper. Ringing a thread that is awake costs one load.

#include <atomic>

#include "client/script_thread.h"
#include "core/lock.h"

namespace ga {

class alignas(kCacheLine) Doorbell {
 public:
  enum class State : uint8_t { Awake, InEventLoop, Blocked };

  void connect(ScriptThread* thread) {
    const Guard guard(mutex_);
    thread_ = thread;
  }

  void arm(State state) {
    helpless_.store(false, std::memory_order_relaxed);  // Relaxed: the next store publishes it.
    state_.store(state);
  }
  /// After the thread's last look before it sleeps, if it has no timer or I/O of its own to wake it.
  void noteHelpless() {
    sleeps_.fetch_add(1);
    helpless_.store(true);
  }
  /// Only another thread can wake this one. `sleeps` tells whether that stayed so between two looks.
  bool isHelpless() const { return state_.load() != State::Awake && helpless_.load(); }
  uint64_t sleeps() const { return sleeps_.load(); }
  bool isBlocked() const { return state_.load() == State::Blocked; }
  void disarm() { state_.store(State::Awake); }

  /// For news that a blocked thread can leave until later.
  void ringEventLoop() {
    if (state_.load() == State::InEventLoop) ring();
  }

  void ring() {
    if (state_.load() == State::Awake) return;
    const State was = state_.exchange(State::Awake);
    {
      const Guard guard(mutex_);
      if (was == State::InEventLoop && thread_) thread_->wake();
    }
    if (was == State::Blocked) rung_.notifyOne();
  }

  /// For a thread that may be in the middle of a task.
  void interrupt() {
    const Guard guard(mutex_);
    if (thread_) thread_->interrupt();
  }

  /// After `arm(Blocked)`. False on timeout.
  bool sleepUntil(Time deadline) {
    const Guard guard(mutex_);
    while (state_.load() == State::Blocked) {
      if (!rung_.wait(mutex_, deadline)) return false;
    }
    return true;
  }

 private:
  std::atomic<State> state_{State::Awake};
  std::atomic<bool> helpless_{false};
  std::atomic<uint64_t> sleeps_{0};
  Mutex mutex_;
  Condition rung_;
  ScriptThread* thread_ GA_GUARDED_BY(mutex_) = nullptr;
};

}  // namespace ga
