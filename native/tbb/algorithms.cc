#include "tbb/algorithms.h"

#include "tbb/onetbb.h"
// After onetbb.h, which has a setting that every header of oneTBB must see.
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_sort.h>

#include <algorithm>
#include <limits>
#include <memory>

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
    const bool isNaN = static_cast<Key>(bits & ~kSign) > kInfinity;
    return static_cast<Key>((bits & kSign) != 0 && !isNaN ? ~bits : bits | kSign);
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
template <class Key>
void sortAs(ArenaEngine* engine, std::span<std::byte> bytes, Keys<Key> keys, Future& cancellation) {
  constexpr uint64_t kLeastToShare = 4096;
  const std::span values(reinterpret_cast<Key*>(bytes.data()), bytes.size() / sizeof(Key));
  const Range all(0, values.size(), kLeastToShare);
  const std::unique_ptr<Key[]> copy(new Key[values.size()]);
  const auto read = [&](const Range& part) {
    for (uint64_t i = part.begin(); i < part.end(); ++i) copy[i] = keys.of(values[i]);
  };
  const auto write = [&](const Range& part) {
    for (uint64_t i = part.begin(); i < part.end(); ++i) values[i] = keys.bitsOf(copy[i]);
  };
  if (!engine || !all.is_divisible() || !engine->isUnrationed()) {
    read(all);
    std::sort(copy.get(), copy.get() + values.size());
    if (cancellation.outcome() != Outcome::Cancelled) write(all);
    return;
  }
  const bool sorted = runAlgorithm(*engine, &cancellation, [&] {
    tbb::parallel_for(all, read);
    if (!tbb::is_current_task_group_canceling()) tbb::parallel_sort(copy.get(), copy.get() + values.size());
  });
  if (sorted) runAlgorithm(*engine, nullptr, [&] { tbb::parallel_for(all, write); });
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

void sort(ArenaEngine* engine, std::span<std::byte> bytes, size_t elementSize, Numbers numbers, Future& cancellation) {
  if (elementSize == sizeof(uint8_t)) sortAs<uint8_t>(engine, bytes, {numbers}, cancellation);
  if (elementSize == sizeof(uint16_t)) sortAs<uint16_t>(engine, bytes, {numbers}, cancellation);
  if (elementSize == sizeof(uint32_t)) sortAs<uint32_t>(engine, bytes, {numbers}, cancellation);
  if (elementSize == sizeof(uint64_t)) sortAs<uint64_t>(engine, bytes, {numbers}, cancellation);
}

}  // namespace ga
