#pragma once

#include <pthread.h>

#include <ctime>

#include "core/clock.h"

#if defined(__APPLE__)
#include <mach/mach.h>
#endif

namespace ga {

/// Tells any thread how much CPU time one has used, and whether it is on a CPU at this moment.
class ThreadClock {
 public:
#if defined(__APPLE__)
  static ThreadClock ofThisThread() {
    ThreadClock clock;
    clock.port_ = pthread_mach_thread_np(pthread_self());
    return clock;
  }

  /// macOS also counts a thread as running while it waits for a CPU.
  bool standsStill() const { return read().run_state != TH_STATE_RUNNING; }
  Duration used() const {
    const thread_basic_info_data_t info = read();
    return std::chrono::seconds(info.user_time.seconds + info.system_time.seconds) +
           std::chrono::microseconds(info.user_time.microseconds + info.system_time.microseconds);
  }

 private:
  thread_basic_info_data_t read() const {
    thread_basic_info_data_t info{};
    mach_msg_type_number_t count = THREAD_BASIC_INFO_COUNT;
    thread_info(port_, THREAD_BASIC_INFO, reinterpret_cast<thread_info_t>(&info), &count);
    return info;
  }

  mach_port_t port_ = MACH_PORT_NULL;
#else
  static ThreadClock ofThisThread() {
    ThreadClock clock;
    pthread_getcpuclockid(pthread_self(), &clock.id_);
    return clock;
  }

  bool standsStill() const {
    const Duration before = used();
    return used() == before;
  }
  Duration used() const {
    timespec time{};
    clock_gettime(id_, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }

 private:
  clockid_t id_ = CLOCK_MONOTONIC;
#endif
};

}  // namespace ga
