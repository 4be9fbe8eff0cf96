#pragma once

#include "table/places.h"

namespace ga {

/// One thread's hash table, with linear probing. An entry's home is given by the top bits of its hash, so the entries
/// lie nearly in the order of their hashes, at any size.
class Shard {
 public:
  /// One past the last hash.
  static constexpr uint64_t kHashes = uint64_t{1} << 32U;

  size_t size() const { return size_; }
  size_t bytes() const { return capacity() * sizeof(Entry) + bytesOutside_; }
  /// How many more bytes the next `insert` takes for its places.
  size_t growth() const { return isFull() ? (size_t{1} << nextBits()) * sizeof(Entry) : 0; }

  /// Where its entries are, in one word, for `prefetch`.
  uintptr_t outline() const { return reinterpret_cast<uintptr_t>(entries_.all().data()) | (bits_ - 1); }
  /// Any thread. An outline that is out of date does no harm.
  static void prefetch(uintptr_t outline, uint32_t hash) {
    constexpr uintptr_t kBits = alignof(Entry) - 1;
    const uintptr_t home = (outline & ~kBits) + (hash >> (kBits - (outline & kBits))) * sizeof(Entry);
    __builtin_prefetch(std::bit_cast<const void*>(home));
    __builtin_prefetch(std::bit_cast<const void*>(home + kCacheLine));
  }

  /// Null if there is none.
  Entry* find(uint32_t hash, const Key& key) const {
    if (capacity() == 0) return nullptr;
    for (size_t i = homeOf(hash); !entries_[i].isVacant(); i = after(i)) {
      if (entries_[i].isFor(hash, key)) return &entries_[i];
    }
    return nullptr;
  }
  /// For a key that is not there. If it throws, nothing has changed.
  Entry& insert(uint32_t hash, const Key& key);
  Value exchange(Entry& entry, Value&& value) {
    bytesOutside_ -= entry.bytesOutside();
    Value former = entry.exchange(std::move(value));
    bytesOutside_ += entry.bytesOutside();
    return former;
  }
  Entry remove(Entry& entry);

  /// Visits some dozens of entries: all whose hashes are from `from` up to the hash that it returns.
  template <class Visit>
  uint64_t scan(uint32_t from, Visit visit) const {
    constexpr size_t kHomes = 256;
    if (capacity() == 0) return kHashes;
    const size_t first = homeOf(from);
    const size_t end = std::min(first + kHomes, capacity());
    const uint64_t to = uint64_t{end} << (32U - bits_);
    for (size_t i = first; i < first + capacity(); ++i) {
      const Entry& entry = entries_[i & (capacity() - 1)];
      if (entry.isVacant() && i >= end) break;
      if (!entry.isVacant() && entry.hash() >= from && entry.hash() < to) visit(entry);
    }
    return to;
  }

 private:
  static constexpr unsigned kLeastBits = 2;

  size_t capacity() const { return entries_.size(); }
  bool isFull() const { return 4 * (size_ + 1) > 3 * capacity(); }
  unsigned nextBits() const { return capacity() > 0 ? bits_ + 1 : kLeastBits; }
  size_t homeOf(uint32_t hash) const { return hash >> (32U - bits_); }
  size_t after(size_t index) const { return (index + 1) & ((size_t{1} << bits_) - 1); }
  Entry& place(Entry&& entry);
  /// False if there is no memory.
  bool resize(unsigned bits);

  Places entries_;
  unsigned bits_ = kLeastBits;
  size_t size_ = 0;
  size_t bytesOutside_ = 0;
};

}  // namespace ga
