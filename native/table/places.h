#pragma once

#include <memory>

#include "table/entry.h"

namespace ga {

/// The entries of a shard. Those of a large one lie in huge pages where there are such: each look-up goes to a random
/// place, and would otherwise also miss the translation of its address.
class Places {
 public:
  Places() = default;
  /// It has none if there is no memory.
  explicit Places(size_t count);
  Places(Places&& other) noexcept : entries_(std::exchange(other.entries_, {})) {}
  Places& operator=(Places&& other) noexcept {
    std::swap(entries_, other.entries_);
    return *this;
  }
  ~Places();

  std::span<Entry> all() const { return entries_; }
  size_t size() const { return entries_.size(); }
  Entry& operator[](size_t index) const { return entries_[index]; }

 private:
  std::span<Entry> entries_;
};

}  // namespace ga
