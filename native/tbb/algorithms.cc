#include "tbb/algorithms.h"

#include "tbb/onetbb.h"
// After onetbb.h, which has a setting that every header of oneTBB must see.
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_sort.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <memory>
#include <vector>

#include "core/sanitizer.h"

namespace ga {
namespace {

using Range = tbb::blocked_range<uint64_t>;

/// Isolated, so that a thread which waits inside `algorithm` takes no carrier: that could keep it for ever.
/// False if it was cancelled.
template <class Algorithm>
bool runAlgorithm(ArenaEngine& engine, Future* cancellation, Algorithm algorithm) {
  const auto context = std::make_shared<tbb::task_group_context>(tbb::task_group_context::isolated);
  if (cancellation) {
    cancellation->listen([context](const Result& result) {
      if (result.outcome == Outcome::Cancelled) context->cancel_group_execution();
    });
  }
  engine.wantWorkers(true);
  tbb::this_task_arena::isolate([&] { tbb::task_group(*context).run_and_wait(algorithm); });
  engine.wantWorkers(false);
  return !cancellation || cancellation->outcome() != Outcome::Cancelled;
}

/// Maps numbers to unsigned integers that compare as they are to be sorted, and back.
template <class Key>
struct Keys {
  static constexpr Key kSign = Key{1} << (std::numeric_limits<Key>::digits - 1U);

  Key of(Key bits) const {
    if (numbers != Numbers::Floating) return numbers == Numbers::Signed ? bits ^ kSign : bits;
    constexpr auto kInfinity = static_cast<Key>(sizeof(Key) == sizeof(float) ? 0x7f800000U : 0x7ffULL << 52U);
    constexpr auto kNaN = static_cast<Key>(kInfinity | kInfinity >> 1U);
    if (static_cast<Key>(bits & ~kSign) > kInfinity) bits = kNaN;  // They are all equal.
    return static_cast<Key>((bits & kSign) != 0 ? ~bits : bits | kSign);
  }

  Key bitsOf(Key key) const {
    return static_cast<Key>(numbers == Numbers::Unsigned                         ? key
                            : numbers == Numbers::Floating && (key & kSign) == 0 ? ~key
                                                                                 : key ^ kSign);
  }

  Numbers numbers;
};

// It sorts a copy: another thread may write to the array meanwhile, and a sort whose values change under it
// can run out of bounds.
template <class Read, class Write>
void sortCopy(ArenaEngine* engine, size_t count, Future& cancellation, Read itemAt, Write putAt) {
  constexpr uint64_t kLeastToShare = 4096;
  using Item = decltype(itemAt(0));
  const Range all(0, count, kLeastToShare);
  const std::unique_ptr<Item[]> copy(new Item[count]);
  const auto read = [&](const Range& part) {
    for (uint64_t i = part.begin(); i < part.end(); ++i) copy[i] = itemAt(i);
  };
  const auto write = [&](const Range& part) {
    for (uint64_t i = part.begin(); i < part.end(); ++i) putAt(i, copy[i]);
  };
  if (!engine || !all.is_divisible() || !engine->isUnrationed()) {
    read(all);
    std::sort(copy.get(), copy.get() + count);
    if (cancellation.outcome() != Outcome::Cancelled) write(all);
    return;
  }
  const bool sorted = runAlgorithm(*engine, &cancellation, [&] {
    tbb::parallel_for(all, read);
    if (!tbb::is_current_task_group_canceling()) tbb::parallel_sort(copy.get(), copy.get() + count);
  });
  if (sorted) runAlgorithm(*engine, nullptr, [&] { tbb::parallel_for(all, write); });
}

/// The place that it came from decides between equal keys.
struct Placed {
  bool operator<(const Placed& other) const { return key != other.key ? key < other.key : index < other.index; }
  uint64_t key;
  uint64_t index;
};

template <class Key>
void sortAs(ArenaEngine* engine, std::span<std::byte> bytes, Keys<Key> keys, std::optional<Elements> carried,
            Future& cancellation) {
  const std::span values(reinterpret_cast<Key*>(bytes.data()), bytes.size() / sizeof(Key));
  if (!carried) {
    sortCopy(
        engine, values.size(), cancellation, [&](uint64_t i) { return keys.of(values[i]); },
        [&](uint64_t i, Key key) { values[i] = keys.bitsOf(key); });
    return;
  }
  const size_t size = carried->size;
  const std::vector<std::byte> before(carried->bytes.begin(), carried->bytes.end());
  sortCopy(
      engine, std::min(values.size(), before.size() / size), cancellation,
      [&](uint64_t i) { return Placed{keys.of(values[i]), i}; },
      [&](uint64_t i, Placed item) {
        values[i] = keys.bitsOf(static_cast<Key>(item.key));
        std::memcpy(&carried->bytes[i * size], &before[item.index * size], size);
      });
}

}  // namespace

// A thread that waits inside oneTBB serves no carrier, yet a leaf that is blocked may need one. So the first leaf,
// which runs on the caller's stack, suspends that until all the others have ended.
void forEachLeaf(ArenaEngine& engine, uint64_t leaves, const std::function<void(uint64_t)>& run) {
  std::atomic<uint64_t> left{leaves};
  Carrier::Token caller = nullptr;
  const auto arrive = [&] {
    if (left.fetch_sub(1) == 1) engine.unpark(caller);
  };
  const auto runLeaf = [&](const Range& one) {
    happensAfter(&left);
    happensAfter(&engine);
    happensAfter(&stackHandOver);
    run(one.begin());
    happensBefore(&stackHandOver);
    happensBefore(static_cast<void*>(&caller));
    if (one.begin() > 0) {
      arrive();
    } else if (left.load() > 1) {
      engine.suspendStack([&](Carrier::Token token) {
        caller = token;
        arrive();
      });
    }
  };
  happensBefore(&left);
  runAlgorithm(engine, nullptr, [&] { tbb::parallel_for(Range(0, leaves), runLeaf, tbb::simple_partitioner()); });
  happensAfter(static_cast<void*>(&caller));
}

void sort(ArenaEngine* engine, Elements keys, Numbers numbers, std::optional<Elements> carried, Future& cancellation) {
  if (keys.size == sizeof(uint8_t)) sortAs<uint8_t>(engine, keys.bytes, {numbers}, carried, cancellation);
  if (keys.size == sizeof(uint16_t)) sortAs<uint16_t>(engine, keys.bytes, {numbers}, carried, cancellation);
  if (keys.size == sizeof(uint32_t)) sortAs<uint32_t>(engine, keys.bytes, {numbers}, carried, cancellation);
  if (keys.size == sizeof(uint64_t)) sortAs<uint64_t>(engine, keys.bytes, {numbers}, carried, cancellation);
}

}  // namespace ga
