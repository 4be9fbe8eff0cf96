#pragma once

#include <string>
#include <vector>

#include "client/address.h"

namespace ga {

/// What only the owner's thread can do for the others. Any thread may add to it.
class Orders {
 public:
  /// The terminations come first: their seats may be among the starts.
  struct Batch {
    std::vector<int> toTerminate;
    std::vector<int> toStart;
    std::vector<std::string> warnings;
  };

  explicit Orders(Address& owner) : owner_(owner) {}

  void start(int seat) { add(&Batch::toStart, seat); }
  void terminate(int seat) { add(&Batch::toTerminate, seat); }
  void warn(std::string text) { add(&Batch::warnings, std::move(text)); }
  /// The lane has gone by itself.
  void spare(int seat) {
    const Guard guard(mutex_);
    std::erase(batch_.toTerminate, seat);
  }
  bool hasStarts() {
    const Guard guard(mutex_);
    return !batch_.toStart.empty();
  }
  Batch take() {
    const Guard guard(mutex_);
    return std::exchange(batch_, {});
  }

 private:
  template <class T>
  void add(std::vector<T> Batch::* list, T order) {
    {
      const Guard guard(mutex_);
      (batch_.*list).push_back(std::move(order));
    }
    owner_.summon();
  }

  Address& owner_;
  Mutex mutex_;
  Batch batch_ GA_GUARDED_BY(mutex_);
};

}  // namespace ga
