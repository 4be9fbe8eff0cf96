#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/cpu.h"
#include "core/durations.h"

#if defined(__clang__)
#define GA_ANNOTATE(attribute) __attribute__((attribute))
#else
#define GA_ANNOTATE(attribute)
#endif
#define GA_GUARDED_BY(lock) GA_ANNOTATE(guarded_by(lock))
#define GA_REQUIRES(lock) GA_ANNOTATE(requires_capability(lock))
/// For code that holds a set of locks which only the run decides.
#define GA_UNCHECKED_LOCKS GA_ANNOTATE(no_thread_safety_analysis)

namespace ga {

/// For critical sections of a few instructions: one byte, and one atomic operation a turn.
class GA_ANNOTATE(capability("mutex")) SpinLock {
 public:
  // Acquire and release pair with each other, as in any lock.
  void lock() GA_ANNOTATE(acquire_capability()) {
    if (held_.exchange(true, std::memory_order_acquire)) [[unlikely]] {
      lockSlow();
    }
  }
  void unlock() GA_ANNOTATE(release_capability()) { held_.store(false, std::memory_order_release); }

 private:
  [[gnu::noinline]] void lockSlow() {
    constexpr unsigned kSpinsBeforeYield = 256;
    unsigned spins = 0;
    do {
      while (held_.load(std::memory_order_relaxed)) {
        if (++spins < kSpinsBeforeYield) {
          cpuRelax();
        } else {
          std::this_thread::yield();  // The holder has probably lost its CPU.
        }
      }
    } while (held_.exchange(true, std::memory_order_acquire));
  }

  std::atomic<bool> held_{false};
};

class GA_ANNOTATE(capability("mutex")) Mutex {
 public:
  void lock() GA_ANNOTATE(acquire_capability()) { mutex_.lock(); }
  void unlock() GA_ANNOTATE(release_capability()) { mutex_.unlock(); }

 private:
  friend class Condition;
  std::mutex mutex_;
};

template <class Lock>
class GA_ANNOTATE(scoped_lockable) Guard {
 public:
  explicit Guard(Lock& lock) GA_ANNOTATE(acquire_capability(lock)) : lock_(lock) { lock_.lock(); }
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;
  ~Guard() GA_ANNOTATE(release_capability()) { lock_.unlock(); }

 private:
  Lock& lock_;
};

class Condition {
 public:
  /// May return early. False if the deadline has passed.
  bool wait(Mutex& mutex, Time deadline = kNever) GA_REQUIRES(mutex) {
    std::unique_lock held(mutex.mutex_, std::adopt_lock);
    bool inTime = true;
    if (deadline == kNever) {
      condition_.wait(held);
    } else {
      inTime = condition_.wait_until(held, deadline) == std::cv_status::no_timeout;
    }
    held.release();
    return inTime;
  }
  void notifyOne() { condition_.notify_one(); }
  void notifyAll() { condition_.notify_all(); }

 private:
  std::condition_variable condition_;
};

}  // namespace ga
