#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "core/lock.h"

namespace ga {

/// The output of lanes that has to go through the owner's JavaScript, in the order it was written. Any thread.
class Printout {
 public:
  struct Piece {
    /// Only JavaScript knows what it means.
    int route;
    std::string bytes;
  };

  void add(Piece piece) {
    const Guard guard(mutex_);
    size_.fetch_add(sizeof(Piece) + piece.bytes.size());
    pieces_.push_back(std::move(piece));
  }
  std::vector<Piece> take() {
    const Guard guard(mutex_);
    size_.store(0);
    return std::exchange(pieces_, {});
  }
  bool isEmpty() const { return size_.load() == 0; }
  /// Writers wait, as they would for a full pipe.
  bool isFull() const { return size_.load() > kMostBytes; }

 private:
  static constexpr size_t kMostBytes = size_t{4} * 1024 * 1024;

  Mutex mutex_;
  std::vector<Piece> pieces_ GA_GUARDED_BY(mutex_);
  /// Written under the mutex.
  std::atomic<size_t> size_{0};
};

}  // namespace ga
