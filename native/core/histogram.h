#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

#include "core/clock.h"

namespace ga {

/// Durations in buckets whose width is an eighth of their size. Any thread may add.
class Histogram {
 public:
  // Relaxed: only statistics read these.
  void add(Duration time, uint64_t weight) {
    const uint64_t nanoseconds = static_cast<uint64_t>(std::clamp<int64_t>(time / 1ns, 0, kLongest));
    buckets_[bucketOf(nanoseconds)].fetch_add(weight, std::memory_order_relaxed);
    raiseMost(nanoseconds);
  }

  void absorb(const Histogram& other) {
    for (size_t i = 0; i < buckets_.size(); ++i) buckets_[i] += other.buckets_[i].load();
    raiseMost(other.most_.load());
  }

  Duration most() const { return std::chrono::nanoseconds(most_.load()); }

  /// The middle of the bucket that this share of the durations reach up to. 0 if there are none.
  Duration percentile(double share) const {
    uint64_t total = 0;
    for (const auto& bucket : buckets_) total += bucket.load();
    uint64_t below = 0;
    for (size_t i = 0; i < buckets_.size() && total > 0; ++i) {
      below += buckets_[i].load();
      if (static_cast<double>(below) < share * static_cast<double>(total)) continue;
      return std::min<Duration>(std::chrono::nanoseconds((startOf(i) + startOf(i + 1)) / 2), most());
    }
    return {};
  }

 private:
  static constexpr unsigned kFineBits = 3;
  /// Three days.
  static constexpr unsigned kBits = 48;
  static constexpr int64_t kLongest = (int64_t{1} << kBits) - 1;
  static constexpr size_t kFine = size_t{1} << kFineBits;

  static size_t bucketOf(uint64_t value) {
    const auto shift = static_cast<unsigned>(std::bit_width(value | kFine)) - kFineBits - 1;
    return shift * kFine + (value >> shift);
  }
  static uint64_t startOf(size_t bucket) {
    return bucket < kFine ? bucket : (kFine + bucket % kFine) << (bucket / kFine - 1);
  }

  void raiseMost(uint64_t value) {
    for (uint64_t most = most_.load(std::memory_order_relaxed);
         value > most && !most_.compare_exchange_weak(most, value);) {
    }
  }

  std::array<std::atomic<uint64_t>, (kBits - kFineBits + 1) * kFine> buckets_{};
  std::atomic<uint64_t> most_{0};
};

}  // namespace ga
