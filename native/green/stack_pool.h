#pragma once

#include <atomic>
#include <cstddef>
#include <span>
#include <vector>

#include "core/lock.h"

namespace ga {

/// Memory for green threads' stacks, each with inaccessible pages below it. A stack costs only the pages
/// that it has touched.
class StackPool {
 public:
  /// 32 KiB, or one page where that is more. A signal handler may ask.
  static size_t guardBytes();

  /// `most` is 0 for as many as the system allows.
  explicit StackPool(size_t size, size_t most = 0);
  StackPool(const StackPool&) = delete;
  StackPool& operator=(const StackPool&) = delete;
  ~StackPool();

  /// Empty if there is none to be had. A caller that `mayUseReserve` may exceed the limit.
  std::span<std::byte> take(bool mayUseReserve);
  /// Gives its pages back to the system.
  void give(std::span<std::byte> stack);
  /// Few are left, so whoever kept a spare one could make another's `take` fail.
  bool isScarce() const { return scarce_.load(std::memory_order_relaxed); }  // Relaxed: it is only advice.

 private:
  bool grow() GA_REQUIRES(mutex_);
  void setTaken(size_t taken) GA_REQUIRES(mutex_);

  const size_t size_;
  std::atomic<bool> scarce_{false};
  Mutex mutex_;
  size_t most_ GA_GUARDED_BY(mutex_);
  size_t taken_ GA_GUARDED_BY(mutex_) = 0;
  std::vector<std::span<std::byte>> mappings_ GA_GUARDED_BY(mutex_);
  std::vector<std::byte*> free_ GA_GUARDED_BY(mutex_);
};

}  // namespace ga
