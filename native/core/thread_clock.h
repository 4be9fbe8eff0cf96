#pragma once

#include <pthread.h>

#include <ctime>

namespace ga {

/// Tells other threads whether one is on a CPU at this moment. macOS has no such clock.
class ThreadClock {
 public:
#if defined(__linux__)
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
#else
  static ThreadClock ofThisThread() { return {}; }
  bool standsStill() const { return false; }
#endif
};

}  // namespace ga
