#pragma once

// oneTBB's parallel algorithms, for a carrier in an arena.

#include <cstddef>
#include <functional>
#include <span>

#include "core/future.h"
#include "tbb/arena_engine.h"

namespace ga {

/// Calls `run` with each number below `leaves`, on any thread of the arena, which holds no slot for it. It may block.
void forEachLeaf(ArenaEngine& engine, uint64_t leaves, const std::function<void(uint64_t)>& run);

enum class Numbers : uint8_t { Unsigned, Signed, Floating };

/// In the order of TypedArray.prototype.sort. After `cancellation` it changes nothing. Without an engine it uses one
/// thread.
void sort(ArenaEngine* engine, std::span<std::byte> bytes, size_t elementSize, Numbers numbers, Future& cancellation);

}  // namespace ga
