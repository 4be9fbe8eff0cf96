#pragma once

#include <atomic>
#include <deque>

#include "core/lock.h"

namespace ga {

/// What is ready to run on a worker. The worker takes the newest, which is warm in its cache;
/// thieves take the oldest, which tends to be the most work.
template <class T>
class alignas(kCacheLine) RunQueue {
 public:
  bool empty() const { return size_.load() == 0; }

  void push(T item) {
    const Guard guard(lock_);
    items_.push_back(std::move(item));
    size_.store(items_.size());
  }

  bool popNewest(T& item) {
    if (empty()) return false;
    const Guard guard(lock_);
    if (items_.empty()) return false;
    item = std::move(items_.back());
    items_.pop_back();
    size_.store(items_.size());
    return true;
  }

  bool popOldest(T& item) {
    if (empty()) return false;
    const Guard guard(lock_);
    if (items_.empty()) return false;
    item = std::move(items_.front());
    items_.pop_front();
    size_.store(items_.size());
    return true;
  }

 private:
  SpinLock lock_;
  /// Written under the lock.
  std::atomic<size_t> size_{0};
  std::deque<T> items_ GA_GUARDED_BY(lock_);
};

}  // namespace ga
