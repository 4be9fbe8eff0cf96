#pragma once

#include <pthread.h>

#include <atomic>
#include <ctime>

#include "core/platform.h"
#include "core/thread_clock.h"

namespace ga {

/// Sends SIGVTALRM to the thread that made it, once that is executing. A signal that came during a
/// system call would end a sleep or a poll with EINTR, whatever SA_RESTART says.
class CpuAlarm {
 public:
  CpuAlarm();
  CpuAlarm(const CpuAlarm&) = delete;
  CpuAlarm& operator=(const CpuAlarm&) = delete;
  ~CpuAlarm();

  /// Any thread. It allocates nothing.
  void set();
  void cancel();
  /// Has to be called regularly. False if that is no longer needed.
  bool poll();

 private:
#if defined(GA_LINUX)
  timer_t timer_{};
  bool hasTimer_ = false;
#else
  const pthread_t thread_ = pthread_self();
  const ThreadClock clock_ = ThreadClock::ofThisThread();
  std::atomic<bool> pending_{false};
#endif
};

}  // namespace ga
