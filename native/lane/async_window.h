#pragma once

#include <algorithm>
#include <cstddef>

#include "core/durations.h"

namespace ga {

/// How many async tasks a lane may have pending.
///
/// A started task cannot move to another lane. A lane that took all it could would hoard tasks that
/// compute after their first `await`; one that took one at a time would not overlap their I/O. So the
/// window opens while the lane is idle with tasks queued, and closes while its tasks keep it busy.
class AsyncWindow {
 public:
  bool hasRoom(size_t load) const { return load < size_; }
  void reset() { size_ = 1; }
  void addIdleTime(Duration time) { idle_ += time; }
  void onTaskEnd() { ++ended_; }

  /// `limiting` says that tasks are queued which only this window keeps from starting.
  void review(Time now, size_t load, bool limiting) {
    if (limiting && wasLimiting_) {
      const Duration span = now - since_;
      if (span < kWindowReview) return;
      if (idle_ * kGrowth >= span) {
        size_ = std::max(size_, load) * kGrowth;
      } else if (ended_ == 0) {
        if (span < kLongestRefusal) return;
        size_ = load + 1;  // A task that never lets the lane idle must not starve the queue.
      } else if (span > kWindowReview * ended_) {
        size_ = std::max<size_t>(size_ / 2, 1);
      }
    }
    wasLimiting_ = limiting;
    since_ = now;
    idle_ = {};
    ended_ = 0;
  }

 private:
  static constexpr int kGrowth = 4;

  size_t size_ = 1;
  bool wasLimiting_ = false;
  Time since_;
  Duration idle_{};
  int ended_ = 0;
};

}  // namespace ga
