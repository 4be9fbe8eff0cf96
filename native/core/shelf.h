#pragma once

#include <atomic>
#include <map>
#include <vector>

#include "core/future.h"

namespace ga {

/// A list of encoded values that stays in one place, for any thread to read the part that it needs. It is
/// kept in blocks of neighbouring values, which may be added in any order.
class Shelf final : public Shared {
 public:
  struct Block {
    uint64_t first = 0;
    uint64_t count = 0;
    Message message{};
  };

  ~Shelf() override {
    for (const Ref<Future>& watcher : watchers_) watcher->settle({});
  }

  bool connectsTasks() const override { return connectsTasks_.load(); }

  void put(Block&& block) {
    if (block.message.connectsTasks()) connectsTasks_.store(true);
    const Guard guard(mutex_);
    blocks_.emplace(block.first, std::move(block));
  }

  /// The block that has the value at `index`. Nobody else wants the values from there to `takenUpTo`, so
  /// a block that lies within those is given away.
  Block get(uint64_t index, uint64_t takenUpTo) {
    const Guard guard(mutex_);
    const auto found = std::prev(blocks_.upper_bound(index));
    if (found->first < index || found->first + found->second.count > takenUpTo) return found->second;
    return std::move(blocks_.extract(found).mapped());
  }

  /// A count that its readers keep together. Returns the new value.
  int64_t tally(int64_t change) { return tally_.fetch_add(change) + change; }

  /// `watcher` is fulfilled when nothing refers to the shelf any more.
  void watch(Ref<Future> watcher) {
    const Guard guard(mutex_);
    watchers_.push_back(std::move(watcher));
  }

 private:
  std::atomic<int64_t> tally_{0};
  std::atomic<bool> connectsTasks_{false};
  Mutex mutex_;
  std::map<uint64_t, Block> blocks_ GA_GUARDED_BY(mutex_);
  std::vector<Ref<Future>> watchers_ GA_GUARDED_BY(mutex_);
};

}  // namespace ga
