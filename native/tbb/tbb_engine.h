#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "core/engine.h"
#include "core/group.h"
#include "core/shape.h"

namespace ga {

/// The most slots of one arena, and the most oneTBB workers of the process.
inline constexpr int kMostSlots = 1024;

/// A tbb::task_arena whose carriers are oneTBB tasks and park through tbb::task::suspend.
std::unique_ptr<Engine> makeTbbEngine(const Shape& shape, std::atomic<Pressure>& pressure);

/// A tbb::task_group that a deferred task holds open for as long as a round lasts.
std::unique_ptr<EngineGroup> makeTbbGroup();

/// While the result lives, at most `limit` carriers serve the queues of all arenas of the process.
Ref<Shared> limitParallelism(int limit);

struct Topology {
  /// Both are empty if oneTBB cannot bind threads, for want of tbbbind and hwloc.
  std::vector<int> numaNodes;
  std::vector<int> coreTypes;
  std::string version;
};

Topology findTopology();

/// How many CPUs meet the shape's constraints.
int countCpus(const Shape& shape);

}  // namespace ga
