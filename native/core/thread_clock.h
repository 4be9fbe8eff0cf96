#pragma once

#include <pthread.h>

#include <ctime>

#if defined(__APPLE__)
#include <mach/mach.h>
#endif

namespace ga {

/// Tells other threads whether one is on a CPU at this moment.
class ThreadClock {
 public:
#if defined(__APPLE__)
  static ThreadClock ofThisThread() {
    ThreadClock clock;
    clock.port_ = pthread_mach_thread_np(pthread_self());
    return clock;
  }

  /// macOS also counts a thread as running while it waits for a CPU.
  bool standsStill() const {
    thread_basic_info_data_t info{};
    mach_msg_type_number_t count = THREAD_BASIC_INFO_COUNT;
    return thread_info(port_, THREAD_BASIC_INFO, reinterpret_cast<thread_info_t>(&info), &count) == KERN_SUCCESS &&
           info.run_state != TH_STATE_RUNNING;
  }

 private:
  mach_port_t port_ = MACH_PORT_NULL;
#else
  static ThreadClock ofThisThread() {
    ThreadClock clock;
    pthread_getcpuclockid(pthread_self(), &clock.id_);
    return clock;
  }

  bool standsStill() const {
    timespec before{};
    timespec after{};
    return clock_gettime(id_, &before) == 0 && clock_gettime(id_, &after) == 0 && before.tv_nsec == after.tv_nsec;
  }

 private:
  clockid_t id_ = CLOCK_MONOTONIC;
#endif
};

}  // namespace ga
