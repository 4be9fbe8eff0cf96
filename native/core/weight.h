#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "core/cpu.h"

namespace ga {

/// Counts, while it lives, memory that no garbage collector sees, and that a small JavaScript object may be keeping.
/// Which objects those are, and on which threads, is not known, so there is one sum for the process.
class Weight {
 public:
  explicit Weight(size_t bytes = 0) { set(bytes); }
  Weight(const Weight&) = delete;
  Weight& operator=(const Weight&) = delete;
  ~Weight() { set(0); }

  // Relaxed: the sum only paces collections and bounds growth.
  void set(size_t bytes) {
    if (bytes == bytes_) return;
    sum_.fetch_add(static_cast<int64_t>(bytes) - static_cast<int64_t>(bytes_), std::memory_order_relaxed);
    bytes_ = bytes;
  }
  size_t bytes() const { return bytes_; }
  static int64_t sum() { return sum_.load(std::memory_order_relaxed); }

 private:
  alignas(kCacheLine) static inline std::atomic<int64_t> sum_{0};
  size_t bytes_ = 0;
};

}  // namespace ga
