#pragma once

// A thread that looks at the schedulers at short intervals while tasks are queued, and otherwise
// sleeps.
//
//   submitter: push, then `arm` unless it is armed.
//   monitor:   disarm, patrol once more, then sleep until armed.
//
// So the last patrol sees the push, or the submitter sees that it has to arm.

#include <atomic>
#include <functional>
#include <thread>

#include "core/lock.h"

namespace ga {

class Monitor {
 public:
  struct Report {
    /// Something needs another look within a tick.
    bool busy = false;
    /// When to look again in any case.
    Time due = kNever;
  };

  explicit Monitor(std::function<Report()> patrol) : patrol_(std::move(patrol)) {}
  ~Monitor() { stop(); }

  /// Any thread. Starts the monitor's thread if there is none.
  void arm() {
    if (!armed_.load()) start();
  }

  /// Like `arm`. False if the system refuses the thread, which the next call then asks for again.
  [[gnu::noinline]] bool start();

  /// Joins the thread.
  void stop();

 private:
  void run();
  bool tick();
  bool sleep(Time due);

  const std::function<Report()> patrol_;
  alignas(kCacheLine) std::atomic<bool> armed_{false};
  alignas(kCacheLine) Mutex mutex_;
  Condition changed_;
  std::thread thread_ GA_GUARDED_BY(mutex_);
  bool stopping_ GA_GUARDED_BY(mutex_) = false;
};

}  // namespace ga
