#pragma once

#include <algorithm>
#include <thread>

#include "core/affinity.h"
#include "core/cpu.h"
#include "core/durations.h"

namespace ga {

/// Whoever we wait for then cannot run while we spin. It is read on loading, before an arena has bound any thread.
inline const bool kHasOneCpu = Affinity::ofThisThread().count() == 1;

/// Polls `done` for at most `budget`.
template <class Done>
bool spinUntil(Duration budget, Done done) {
  constexpr int kRelaxesPerPoll = 4;
  if (kHasOneCpu) return done();
  const Time deadline = Clock::now() + budget;
  while (!done()) {
    if (Clock::now() >= deadline) return false;
    for (int i = 0; i < kRelaxesPerPoll; ++i) cpuRelax();
  }
  return true;
}

/// Spins less and less often while spinning does not pay, so that a thread which waits for long
/// tasks leaves the CPU to them.
class Spinner {
 public:
  template <class Done>
  bool spin(Done done, Duration budget = kSpinTime) {
    if (skips_ > 0) {
      --skips_;
      return false;
    }
    if (spinUntil(budget, done)) {
      penalty_ = 0;
      return true;
    }
    skips_ = penalty_;
    penalty_ = std::min(2 * penalty_ + 1, kMostSkips);
    return false;
  }

 private:
  static constexpr int kMostSkips = 63;
  int skips_ = 0;
  int penalty_ = 0;
};

}  // namespace ga
