#pragma once

#include <algorithm>
#include <utility>

#include "core/lock.h"

namespace ga {

/// Adds up the time for which a scheduler's slots have been taken.
class SlotMeter {
 public:
  struct Reading {
    Duration taken{};
    Time firstUse = kNever;

    void absorb(const Reading& other) {
      taken += other.taken;
      firstUse = std::min(firstUse, other.firstUse);
    }

    /// From 0 to 1, of what that many slots could have done since the first use.
    double shareOf(int slots) const {
      if (firstUse == kNever) return 0;
      return std::min(std::chrono::duration<double>(taken) / (Clock::now() - firstUse + 1ns) / slots, 1.0);
    }
  };

  /// Returns the reading after that many more slots have been taken.
  Reading change(int by) {
    const Guard guard(lock_);
    const Time now = Clock::now();
    reading_.taken += inUse_ * (now - std::exchange(since_, now));
    inUse_ += by;
    if (inUse_ > 0) reading_.firstUse = std::min(reading_.firstUse, now);
    return reading_;
  }

 private:
  SpinLock lock_;
  int inUse_ GA_GUARDED_BY(lock_) = 0;
  Time since_ GA_GUARDED_BY(lock_);
  Reading reading_ GA_GUARDED_BY(lock_);
};

}  // namespace ga
