#pragma once

#include <vector>

#include "core/scheduler.h"

namespace ga {

class LanePool;
class Staffing;

/// `Arena.initialize`. The monitor looks at each warm-up until the arena has enough lanes that are ready, so it
/// does not matter what else recruits them or whether they die on the way.
class WarmUps {
 public:
  explicit WarmUps(LanePool& pool) : pool_(pool) {}

  /// Starts the arena's lanes, and settles `future` when they have arrived and run its setup.
  void add(Scheduler& arena, Ref<Future> future);
  /// Of one arena, or of all.
  void fail(const Scheduler* arena, const Result& result);
  bool isWaiting();
  /// The monitor's look. Returns when to look again.
  Time check();

 private:
  struct WarmUp {
    Ref<Scheduler> arena;
    Ref<Future> future;
  };

  bool advance(Staffing& staffing, Scheduler& arena);
  /// Settles those that are `due`.
  template <class Due>
  void settle(const Result& result, Due due);

  LanePool& pool_;
  /// It comes before the pool's.
  Mutex mutex_;
  std::vector<WarmUp> waiting_ GA_GUARDED_BY(mutex_);
};

}  // namespace ga
