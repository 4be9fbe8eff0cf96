#pragma once

#include <algorithm>
#include <atomic>
#include <vector>

#include "core/function.h"
#include "core/message.h"

namespace ga {

/// A call that a thread makes for itself.
struct Chore {
  Function* function = nullptr;
  Message arguments{};
};

/// For each thread as it enters and leaves a scheduler. Either may have no function.
struct Observer {
  uint32_t id = 0;
  Chore onEntry{};
  Chore onExit{};
};

class Observers {
 public:
  /// Changes whenever the list does. 0 means that there has never been an observer.
  /// Relaxed: a lane asks after it has taken a task, so the queue's lock orders it.
  uint32_t version() const { return version_.load(std::memory_order_relaxed); }

  uint32_t add(Observer observer) {
    const Guard guard(mutex_);
    observer.id = version() + 1;
    observers_.push_back(std::move(observer));
    return version_.fetch_add(1) + 1;
  }

  void remove(uint32_t id) {
    const Guard guard(mutex_);
    std::erase_if(observers_, [id](const Observer& observer) { return observer.id == id; });
    version_.fetch_add(1);
  }

  std::vector<Observer> list() {
    const Guard guard(mutex_);
    return observers_;
  }

 private:
  std::atomic<uint32_t> version_{0};
  Mutex mutex_;
  std::vector<Observer> observers_ GA_GUARDED_BY(mutex_);
};

}  // namespace ga
