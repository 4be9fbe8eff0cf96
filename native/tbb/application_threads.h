#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "core/deep_thread.h"
#include "core/lock.h"

namespace ga {

/// Threads that enter oneTBB on behalf of JavaScript threads, whose stacks it must never switch.
class ApplicationThreads {
 public:
  ~ApplicationThreads() { join(); }

  /// Starts `job` at once, on an idle thread or a new one. False if it has to wait, since the system refuses one.
  bool run(std::function<void()> job);
  /// Starts threads until each job has one, and `more` are idle. False if the system refuses.
  bool provide(size_t more);
  /// Waits for all jobs and ends the threads.
  void join();

 private:
  bool startThreads(size_t more) GA_REQUIRES(mutex_);
  void serve();

  Mutex mutex_;
  Condition changed_;
  std::deque<std::function<void()>> jobs_ GA_GUARDED_BY(mutex_);
  std::vector<DeepThread> threads_ GA_GUARDED_BY(mutex_);
  /// Including those that are starting.
  size_t idle_ GA_GUARDED_BY(mutex_) = 0;
  bool joining_ GA_GUARDED_BY(mutex_) = false;
};

}  // namespace ga
