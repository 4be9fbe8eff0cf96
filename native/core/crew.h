#pragma once

#include <atomic>

#include "core/clock.h"
#include "core/cpu.h"

namespace ga {

/// Who is taking a scheduler's tasks. The dispatcher keeps these.
struct Crew {
  static constexpr int kUnlimited = 1 << 20;
  /// Threads that take any task, and hold a slot or have asked for one.
  std::atomic<int> serving{0};
  /// Those of them that have found no work, and sleep with their slots.
  std::atomic<int> napping{0};
  /// Threads that are past their quantum, or expected to be. They count neither as serving nor as sharing.
  std::atomic<int> overrunning{0};
  /// How many more threads may begin a lengthy task, and whether one may take another thread's children.
  std::atomic<int> roomForLengthy{kUnlimited};
  std::atomic<bool> maySteal{true};
  /// Threads with pending async tasks, which take only more of those.
  std::atomic<int> sharing{0};
  /// Those of them that sleep until they are told of new work.
  std::atomic<int> listening{0};
  /// Threads that are blocked in a wait, or belong to one task.
  std::atomic<int> tied{0};
  /// Those of them that run a setup or an entry. Each keeps its place, or its successor would only block in the same.
  std::atomic<int> tiedPreparing{0};
  /// Threads that serve no other scheduler, whatever they are doing.
  std::atomic<int> residents{0};
  /// How many more there may be than it has asked for: in the place of those that retire, or for tasks of other fates.
  std::atomic<int> extraLanes{0};
  /// The residents are to end. Guarded by the dispatcher's lock.
  bool isDisbanded = false;
  /// Only the monitor uses these: how many children needed an empty resident at its last look, and when one last got
  /// it.
  size_t queuedChildren = 0;
  Time childrenMovedAt;
  /// And these: for how long the slots had been taken in all, and when that was.
  Duration slotTime{};
  Time slotTimeAt;
  /// Carriers that hold a slot or wait for one, and those of them that wait.
  std::atomic<int> carriers{0};
  std::atomic<int> readyCarriers{0};
  /// Threads that have a carrier, parked or not.
  std::atomic<int> engineUsers{0};
  /// Serving threads that are about to look at the queues.
  alignas(kCacheLine) std::atomic<int> searching{0};
  /// Threads that are inside a task which is not brief.
  std::atomic<int> onLongTasks{0};

  int engaged() const { return serving.load() + sharing.load() + tied.load(); }
  bool areAllResidentsTied() const { return tied.load() > 0 && tied.load() == residents.load(); }
};

}  // namespace ga
