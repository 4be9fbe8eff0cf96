#pragma once

#include <array>
#include <atomic>

#include "core/task_queue.h"

namespace ga {

/// A scheduler's native tasks that wait to start, and the count of the carriers that run them.
struct NativeWork {
  /// What belongs to a slot. Its carrier takes the newest child, and others steal the oldest.
  struct Desk {
    TaskQueue queue;
    std::atomic<unsigned> picks{0};
    /// For statistics.
    std::atomic<bool> executing{false};
  };

  /// Further slots share them.
  static constexpr size_t kDesks = 64;

  bool owns(const TaskQueue* queue) const { return queue >= &desks.front().queue && queue <= &desks.back().queue; }

  size_t size() const {
    size_t total = roots.size();
    for (size_t i = 0, used = desksUsed.load(); i < used; ++i) total += desks[i].queue.size();
    return total;
  }

  TaskQueue roots;
  std::array<Desk, kDesks> desks;
  /// Raised before a desk's first task is pushed.
  std::atomic<size_t> desksUsed{0};
  /// Whether a runner is about to look at the queues.
  std::atomic<bool> searching{false};
  alignas(kCacheLine) std::atomic<int> runners{0};
  /// Those that are not parked. Kept only where the scheduler is cooperative.
  std::atomic<int> active{0};
};

}  // namespace ga
