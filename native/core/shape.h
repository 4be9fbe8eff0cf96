#pragma once

#include <cstdint>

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

  int maxConcurrency = 1;
  /// Kept for threads that enter from outside.
  int reservedSlots = 0;
  Priority priority = Priority::Normal;
  int numaNode = kAny;
  int coreType = kAny;
  int threadsPerCore = kAny;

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
