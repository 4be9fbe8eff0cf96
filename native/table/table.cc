#include "table/table.h"

#include <new>
#include <vector>

namespace ga {

// Tables may hold each other in a chain of any length, so the outermost frees them all in a loop.
Table::~Table() GA_UNCHECKED_LOCKS {
  static thread_local std::vector<Shard>* toFree = nullptr;
  std::vector<Shard> own;
  std::vector<Shard>& shards = toFree ? *toFree : own;
  for (Part& part : parts_) {
    if (part.shard.size() > 0) shards.push_back(std::move(part.shard));
  }
  if (toFree) return;
  toFree = &own;
  while (!own.empty()) {
    const Shard last = std::move(own.back());
    own.pop_back();
  }
  toFree = nullptr;
}

// The weight stays a little above the shard's bytes. So neither it nor the outline is often written, which would take
// their cache lines from the other threads. Relaxed: an outline only speeds a call up.
void Table::noteChange(Part& part) {
  const size_t bytes = part.shard.bytes();
  if (bytes > part.weight.bytes() || bytes < part.weight.bytes() / 2) part.weight.set(bytes + bytes / 16);
  std::atomic<uintptr_t>& outline = outlines_[static_cast<size_t>(&part - parts_.data())];
  if (outline.load(std::memory_order_relaxed) != part.shard.outline())
    outline.store(part.shard.outline(), std::memory_order_relaxed);
}

template <class Act>
auto Table::under(const Key& key, Act act) {
  const uint64_t bits = hash_(key);
  const auto hash = static_cast<uint32_t>(bits);
  const size_t index = bits / Shard::kHashes % kShards;
  Shard::prefetch(outlines_[index].load(std::memory_order_relaxed), hash);
  Part& part = parts_[index];
  const Guard guard(part.lock);
  return act(part, hash, part.shard.find(hash, key));
}

template <class Act>
void Table::underAll(Act act) GA_UNCHECKED_LOCKS {
  for (Part& part : parts_) part.lock.lock();
  for (Part& part : parts_) {
    act(part);
    part.lock.unlock();
  }
}

/// Returns the former value.
Value Table::put(Part& part, uint32_t hash, const Key& key, Entry* entry, Value&& value) {
  const auto growth = static_cast<int64_t>(entry ? 0 : part.shard.growth());
  if ((!entry || value.box) && Weight::sum() + growth > mostBytes_) throw std::bad_alloc();
  Value former = part.shard.exchange(entry ? *entry : part.shard.insert(hash, key), std::move(value));
  noteChange(part);
  return former;
}

std::optional<Value> Table::get(const Key& key) {
  return under(
      key, [](Part&, uint32_t, const Entry* entry) { return entry ? std::optional(entry->value()) : std::nullopt; });
}

void Table::set(const Key& key, Value&& value) {
  under(key, [&](Part& part, uint32_t hash, Entry* entry)
                 GA_UNCHECKED_LOCKS { return put(part, hash, key, entry, std::move(value)); });
}

bool Table::replace(const Key& key, const std::optional<Value>& expected, Value&& value) {
  // The former value outlives the lock, in `expected`.
  return under(key, [&](Part& part, uint32_t hash, Entry* entry) GA_UNCHECKED_LOCKS {
    if (entry ? expected != entry->value() : expected.has_value()) return false;
    put(part, hash, key, entry, std::move(value));
    return true;
  });
}

std::optional<double> Table::add(const Key& key, double amount) {
  return under(key, [&](Part& part, uint32_t hash, Entry* entry) GA_UNCHECKED_LOCKS -> std::optional<double> {
    if (entry && entry->isBoxed()) return {};
    const double sum = (entry ? entry->number() : 0) + amount;
    entry ? entry->exchange({sum}) : put(part, hash, key, nullptr, {sum});
    return sum;
  });
}

bool Table::remove(const Key& key) {
  const Entry removed = under(key, [this](Part& part, uint32_t, Entry* entry) GA_UNCHECKED_LOCKS {
    Entry taken = entry ? part.shard.remove(*entry) : Entry();
    noteChange(part);
    return taken;
  });
  return !removed.isVacant();
}

size_t Table::size() {
  size_t size = 0;
  underAll([&](const Part& part) GA_UNCHECKED_LOCKS { size += part.shard.size(); });
  return size;
}

void Table::clear() {
  std::array<Shard, kShards> removed;
  size_t next = 0;
  underAll([&](Part& part) GA_UNCHECKED_LOCKS {
    std::swap(removed[next++], part.shard);
    noteChange(part);
  });
}

}  // namespace ga
