#pragma once

#if defined(__linux__)
#include <sched.h>
#endif

namespace ga {

/// The CPUs that a thread may run on. macOS has no such thing, and there no arena is constrained.
class Affinity {
 public:
#if defined(__linux__)
  static Affinity ofThisThread() {
    Affinity affinity;
    sched_getaffinity(0, sizeof affinity.cpus_, &affinity.cpus_);
    return affinity;
  }
  void applyToThisThread() const { sched_setaffinity(0, sizeof cpus_, &cpus_); }

 private:
  cpu_set_t cpus_{};
#else
  static Affinity ofThisThread() { return {}; }
  void applyToThisThread() const {}
#endif
};

}  // namespace ga
