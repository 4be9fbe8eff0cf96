#pragma once

#include <cstddef>
#include <cstdint>

#include "core/durations.h"

namespace ga {

/// Shared with TypeScript.
enum class Priority : uint8_t {
  Low,
  Normal,
  High,
};

/// A scheduler's slots, and where they are.
struct Shape {
  static constexpr int kAny = -1;
  /// A green stack has this much more than a task is promised, for the tasks that wait beneath it.
  static constexpr size_t kStackForWaiters = size_t{32} * 1024;

  int maxConcurrency = 1;
  /// Kept for threads that enter from outside.
  int reservedSlots = 0;
  Priority priority = Priority::Normal;
  int numaNode = kAny;
  int coreType = kAny;
  int threadsPerCore = kAny;
  /// For green threads. 0 stacks means as many as the system allows.
  Duration quantum = kLongestQuantum;
  size_t stackSize = size_t{256} * 1024;
  size_t mostStacks = 0;
  /// How many lanes serve it alone, and how many tasks from outside it takes at once. 0 means no such number.
  int lanes = 0;
  int64_t maxPending = 0;
  /// Its single lane is replaced without any task being told.
  bool restarts = false;
  /// How many lanes the calls of one async function that computes may have to themselves.
  int lanesToComputeOn = 0;

  bool isConstrained() const { return numaNode != kAny || coreType != kAny || threadsPerCore != kAny; }
  bool isAllReserved() const { return reservedSlots == maxConcurrency; }

  /// Most queued tasks that execute at once. With every slot reserved they use those slots, as
  /// oneTBB's application threads would run them.
  int taskSlots() const { return isAllReserved() ? maxConcurrency : maxConcurrency - reservedSlots; }

  /// An arena of one reserved slot gets a second for enqueued work, as in oneTBB.
  int totalSlots() const { return maxConcurrency == 1 && isAllReserved() ? 2 : maxConcurrency; }
};

/// What an engine asks of a scheduler's lanes on behalf of other schedulers.
enum class Pressure : uint8_t {
  None,
  Share,  // Give up the slot after a slice.
  Stop,   // Give it up before the next task.
};

}  // namespace ga
