#include "table/shard.h"

#include <new>

namespace ga {

Entry& Shard::insert(uint32_t hash, const Key& key) {
  Entry entry(hash, key);
  if (isFull() && !resize(nextBits())) throw std::bad_alloc();
  ++size_;
  bytesOutside_ += entry.bytesOutside();
  return place(std::move(entry));
}

Entry& Shard::place(Entry&& entry) {
  size_t i = homeOf(entry.hash());
  while (!entries_[i].isVacant()) i = after(i);
  return entries_[i] = std::move(entry);
}

// The entries after it move up, unless that would put them before their homes. So no mark has to stay behind.
Entry Shard::remove(Entry& entry) {
  constexpr size_t kSparse = 8;
  const size_t mask = capacity() - 1;
  auto gap = static_cast<size_t>(&entry - entries_.all().data());
  Entry removed = std::move(entry);
  for (size_t i = after(gap); !entries_[i].isVacant(); i = after(i)) {
    if (((i - homeOf(entries_[i].hash())) & mask) < ((i - gap) & mask)) continue;
    entries_[std::exchange(gap, i)] = Entry(std::move(entries_[i]));
  }
  --size_;
  bytesOutside_ -= removed.bytesOutside();
  if (bits_ > kLeastBits && size_ < capacity() / kSparse) resize(bits_ - 1);
  return removed;
}

bool Shard::resize(unsigned bits) {
  Places entries = bits <= 32 ? Places(size_t{1} << bits) : Places();
  if (entries.size() == 0) return false;
  std::swap(entries_, entries);
  bits_ = bits;
  for (Entry& entry : entries.all()) {
    if (!entry.isVacant()) place(std::move(entry));
  }
  return true;
}

}  // namespace ga
