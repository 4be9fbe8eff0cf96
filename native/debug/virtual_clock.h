#pragma once

#include <optional>

#include "core/timers.h"

namespace ga {

/// Timers on a clock that moves only when it is told to.
class VirtualClock final : public Timers {
 public:
  /// Moves to the next timer and returns its callback, unless that is further away than `most`.
  Callback advance(std::optional<Duration> most) {
    const Guard guard(mutex_);
    if (queue_.empty()) return {};
    const Time due = queue_.begin()->first.first;
    if (most && now_ + *most < due) {
      now_ += *most;
      return {};
    }
    now_ = due;
    return std::move(queue_.extract(queue_.begin()).mapped());
  }

 private:
  Time now() const GA_REQUIRES(mutex_) override { return now_; }

  Time now_ GA_GUARDED_BY(mutex_);
};

}  // namespace ga
