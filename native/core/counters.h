#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>

#include "core/cpu.h"
#include "core/histogram.h"
#include "core/outcome.h"

namespace ga {

enum class Counter : uint8_t { Begun, Completed, Failed, Cancelled, NeverBegun, Steals, Suspensions, Preemptions };

/// Event counts, split so that lanes seldom write the same cache line. Scheduling never reads them.
class Counters {
 public:
  struct Times {
    Histogram queued;
    Histogram running;
  };

  Counters() = default;
  Counters(const Counters&) = delete;
  Counters& operator=(const Counters&) = delete;
  ~Counters() {
    for (Shard& shard : shards_) std::unique_ptr<Times>(shard.times.load()).reset();
  }

  // Relaxed: a reader that has seen a task's future settle is ordered by that.
  void add(uint8_t shard, Counter counter) {
    shards_[shard % kShards].counts[static_cast<size_t>(counter)].fetch_add(1, std::memory_order_relaxed);
  }

  void addEnd(uint8_t shard, Outcome outcome, bool begun) {
    if (!begun) add(shard, Counter::NeverBegun);
    if (isFulfilled(outcome)) {
      add(shard, Counter::Completed);
    } else {
      add(shard, isFailure(outcome) ? Counter::Failed : Counter::Cancelled);
    }
  }

  uint64_t operator[](Counter counter) const {
    uint64_t sum = 0;
    for (const Shard& shard : shards_) sum += shard.counts[static_cast<size_t>(counter)].load();
    return sum;
  }

  /// Made on first use, since they are large and most shards have no thread.
  Times& times(uint8_t shard) {
    std::atomic<Times*>& place = shards_[shard % kShards].times;
    Times* known = place.load();
    if (known) return *known;
    auto made = std::make_unique<Times>();
    return place.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
  }

  /// Adds all of the other's shards to the first.
  void absorb(const Counters& other) {
    for (size_t i = 0; i < kCounters; ++i) shards_[0].counts[i] += other[static_cast<Counter>(i)];
    for (const Shard& shard : other.shards_) {
      const Times* const theirs = shard.times.load();
      if (!theirs) continue;
      times(0).queued.absorb(theirs->queued);
      times(0).running.absorb(theirs->running);
    }
  }

 private:
  static constexpr size_t kCounters = static_cast<size_t>(Counter::Preemptions) + 1;
  static constexpr size_t kShards = 64;

  struct alignas(kCacheLine) Shard {
    std::array<std::atomic<uint64_t>, kCounters> counts{};
    /// Owned.
    std::atomic<Times*> times{nullptr};
  };
  std::array<Shard, kShards> shards_;
};

}  // namespace ga
