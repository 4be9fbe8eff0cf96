#pragma once

#include <atomic>

#include "core/engine.h"
#include "core/lock.h"

namespace ga {

/// Carriers that are ready to run, first in first out. It allocates nothing.
class alignas(kCacheLine) RunQueue {
 public:
  bool empty() const { return front_.load() == nullptr; }

  void push(Carrier& carrier) {
    const Guard guard(lock_);
    carrier.nextInLine = nullptr;
    // Sequentially consistent: a worker that is about to sleep must see this, or be seen by the pusher.
    if (back_) {
      back_->nextInLine = &carrier;
    } else {
      front_.store(&carrier);
    }
    back_ = &carrier;
  }

  Carrier* pop() {
    // Relaxed: a worker that is about to sleep asks `empty`, and the lock orders the rest.
    if (!front_.load(std::memory_order_relaxed)) return nullptr;
    const Guard guard(lock_);
    Carrier* const first = front_.load(std::memory_order_relaxed);
    if (!first) return nullptr;
    front_.store(first->nextInLine, std::memory_order_relaxed);
    if (first == back_) back_ = nullptr;
    return first;
  }

 private:
  SpinLock lock_;
  /// Written under the lock.
  std::atomic<Carrier*> front_{nullptr};
  Carrier* back_ GA_GUARDED_BY(lock_) = nullptr;
};

}  // namespace ga
