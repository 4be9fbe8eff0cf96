#pragma once

#include <pthread.h>

#include <atomic>
#include <ctime>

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
  /// Has to be called regularly. False if that is no longer needed.
  bool poll();

 private:
#if defined(__linux__)
  timer_t timer_{};
  bool hasTimer_ = false;
#else
  const pthread_t thread_ = pthread_self();
  std::atomic<bool> pending_{false};
#endif
};

}  // namespace ga
