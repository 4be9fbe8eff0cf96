#pragma once

#include "core/platform.h"

#if defined(GA_LINUX)
#include <sched.h>
#else
#include <thread>
#endif

namespace ga {

/// The CPUs that a thread may run on. macOS has no such thing, and there no arena is constrained.
class Affinity {
 public:
#if defined(GA_LINUX)
  static Affinity ofThisThread() {
    Affinity affinity;
    sched_getaffinity(0, sizeof affinity.cpus_, &affinity.cpus_);
    return affinity;
  }
  int count() const { return CPU_COUNT(&cpus_); }
  void applyToThisThread() const { sched_setaffinity(0, sizeof cpus_, &cpus_); }

 private:
  cpu_set_t cpus_{};
#else
  static Affinity ofThisThread() { return {}; }
  int count() const { return static_cast<int>(std::thread::hardware_concurrency()); }
  void applyToThisThread() const {}
#endif
};

}  // namespace ga
