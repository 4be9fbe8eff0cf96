#pragma once

// oneTBB's parallel algorithms, for a carrier in an arena.

#include <cstddef>
#include <functional>
#include <optional>
#include <span>

#include "core/future.h"
#include "tbb/arena_engine.h"

namespace ga {

/// Calls `run` with each number below `leaves`, on any thread of the arena, which holds no slot for it. It may block.
void forEachLeaf(ArenaEngine& engine, uint64_t leaves, const std::function<void(uint64_t)>& run);

enum class Numbers : uint8_t { Unsigned, Signed, Floating };

struct Elements {
  std::span<std::byte> bytes;
  /// Of one.
  size_t size = 0;
};

/// In the order of TypedArray.prototype.sort. With `carried`, of the same length, it is stable, and moves those as the
/// keys move. After `cancellation` it changes nothing. Without an engine it uses one thread.
void sort(ArenaEngine* engine, Elements keys, Numbers numbers, std::optional<Elements> carried, Future& cancellation);

}  // namespace ga
