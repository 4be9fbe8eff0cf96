#pragma once

#include <atomic>
#include <cstdint>

namespace ga {

/// The first of `count` numbers that no other future of the process has.
[[gnu::noinline]] inline uint64_t reserveIds(uint64_t count) {
  static std::atomic<uint64_t> next{1};
  return next.fetch_add(count);
}

/// Such numbers for one thread, which so seldom writes to the shared count.
class IdBatch {
 public:
  bool isEmpty() const { return next_ == end_; }
  uint64_t take() {
    if (isEmpty()) end_ = (next_ = reserveIds(kSize)) + kSize;
    return next_++;
  }

 private:
  static constexpr uint64_t kSize = 256;
  uint64_t next_ = 0;
  uint64_t end_ = 0;
};

}  // namespace ga
