#pragma once

// What a SharedMap or a SharedSet is: shards with a lock each, picked by a key's hash.
//
// A lane is preempted and terminated only in JavaScript, and none runs under a lock, so no lock is ever left held. Nor
// is a value freed under one, since it may hold the last reference to anything. `size` and `clear` take every lock, in
// order.
//
// A scan goes by ranges of hashes, and reads each range under its lock. A key has one hash, so it is met at most once,
// however the shard is resized or its entries move between two ranges.

#include <optional>

#include "core/lock.h"
#include "table/shard.h"

namespace ga {

/// Any thread. A call that throws std::bad_alloc has changed nothing.
class Table final : public Shared {
 public:
  /// Where a scan ends.
  static constexpr size_t kShards = 32;
  static constexpr uint64_t kEnd = kShards * Shard::kHashes;

  /// It does not grow while the process's Weight is above `mostBytes`.
  explicit Table(size_t mostBytes) : mostBytes_(static_cast<int64_t>(mostBytes)) {}
  ~Table() override;

  std::optional<Value> get(const Key& key);
  void set(const Key& key, Value&& value);
  /// Only if the key still has `expected`, or is still missing.
  bool replace(const Key& key, const std::optional<Value>& expected, Value&& value);
  /// The sum, or nothing if the value is no number.
  std::optional<double> add(const Key& key, double amount);
  bool remove(const Key& key);
  size_t size();
  void clear();

  /// Visits the next entries of a scan that began at 0, under a lock. Returns where to go on.
  template <class Visit>
  uint64_t scan(uint64_t from, Visit visit) {
    Part& part = parts_[from / Shard::kHashes];
    const Guard guard(part.lock);
    return from - from % Shard::kHashes + part.shard.scan(static_cast<uint32_t>(from), visit);
  }

 private:
  struct alignas(kCacheLine) Part {
    SpinLock lock;
    Shard shard GA_GUARDED_BY(lock);
    Weight weight GA_GUARDED_BY(lock);
  };

  template <class Act>
  auto under(const Key& key, Act act);
  template <class Act>
  void underAll(Act act);
  void noteChange(Part& part) GA_REQUIRES(part.lock);
  Value put(Part& part, uint32_t hash, const Key& key, Entry* entry, Value&& value) GA_REQUIRES(part.lock);

  const KeyHash hash_;
  const int64_t mostBytes_;
  const Weight weight_{sizeof(Table)};
  /// Of each shard. They are apart from the locks, so that a call fetches its lock and its entry at the same time.
  std::array<std::atomic<uintptr_t>, kShards> outlines_{};
  std::array<Part, kShards> parts_;
};

}  // namespace ga
