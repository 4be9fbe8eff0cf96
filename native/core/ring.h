#pragma once

#include <algorithm>
#include <atomic>
#include <vector>

#include "core/cpu.h"
#include "core/message.h"
#include "core/weight.h"

namespace ga {

/// A queue of messages that one thread may push to while another pops. They share no cache line but
/// those of the messages. It is a channel's buffer, and grows up to that channel's capacity.
class Ring {
 public:
  size_t slots() const { return slots_.size(); }

  /// For the pushing side alone. False if the ring is full as it is.
  bool tryPush(Message& message) {
    // Acquire and release hand a slot from one side to the other.
    if (slots_.empty() || slots_[tail_].full.load(std::memory_order_acquire)) return false;
    slots_[tail_].message = std::move(message);
    slots_[tail_].full.store(true, std::memory_order_release);
    tail_ = after(tail_);
    return true;
  }

  /// For the popping side alone.
  bool tryPop(Message& message) {
    if (slots_.empty() || !slots_[head_].full.load(std::memory_order_acquire)) return false;
    message = std::move(slots_[head_].message);
    slots_[head_].full.store(false, std::memory_order_release);
    head_ = after(head_);
    return true;
  }

  /// For a thread that is both sides. False if the ring holds `capacity` messages.
  bool push(Message& message, size_t capacity) {
    return tryPush(message) || (slots_.size() < capacity && growAndPush(message, capacity));
  }

  /// For a thread that is both sides, once the ring is empty.
  void shrink() {
    if (slots_.size() <= kMostIdleSlots) return;
    slots_ = std::vector<Slot>();
    weight_.set(0);
    head_ = tail_ = 0;
  }

 private:
  static constexpr size_t kLeastSlots = 4;
  static constexpr size_t kMostIdleSlots = 4096;

  struct alignas(kCacheLine) Slot {
    Message message;
    std::atomic<bool> full{false};
  };

  /// With a guess at the small message in it, which is not weighed by itself.
  static constexpr size_t kSlotWeight = sizeof(Slot) + 128;

  [[gnu::noinline]] bool growAndPush(Message& message, size_t capacity) {
    std::vector<Slot> larger(std::min(std::max(2 * slots_.size(), kLeastSlots), capacity));
    size_t used = 0;
    for (; tryPop(larger[used].message); ++used) larger[used].full.store(true);
    slots_.swap(larger);
    weight_.set(slots_.size() * kSlotWeight);
    head_ = 0;
    tail_ = used;
    return tryPush(message);
  }

  size_t after(size_t index) const { return index + 1 == slots_.size() ? 0 : index + 1; }

  std::vector<Slot> slots_;
  Weight weight_;
  alignas(kCacheLine) size_t tail_ = 0;
  alignas(kCacheLine) size_t head_ = 0;
};

}  // namespace ga
