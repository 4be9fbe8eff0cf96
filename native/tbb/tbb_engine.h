#pragma once

#include <memory>

#include "core/engine.h"
#include "core/group.h"

namespace ga {

/// The most slots of one arena, and the most oneTBB workers of the process.
inline constexpr int kMostSlots = 1024;

/// A tbb::task_arena whose carriers are oneTBB tasks and park through tbb::task::suspend.
std::unique_ptr<Engine> makeTbbEngine(int slots);

/// A tbb::task_group that a deferred task holds open for as long as a round lasts.
std::unique_ptr<EngineGroup> makeTbbGroup();

}  // namespace ga
