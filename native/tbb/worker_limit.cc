#include "tbb/worker_limit.h"

#include <algorithm>
#include <bit>
#include <memory>

#include "core/durations.h"
#include "core/lock.h"
#include "tbb/onetbb.h"
#include "tbb/tbb_engine.h"

namespace ga {
namespace {

/// Each task keeps its worker until all have one.
void startWorkers(int count) {
  struct Meeting {
    Mutex mutex;
    Condition changed;
    int present GA_GUARDED_BY(mutex) = 0;
  };
  const auto meeting = std::make_shared<Meeting>();
  const auto join = [meeting, count, until = Clock::now() + kLongestLaunch](int comers) {
    const Guard guard(meeting->mutex);
    meeting->present += comers;
    if (meeting->present == count) meeting->changed.notifyAll();
    while (meeting->present < count && meeting->changed.wait(meeting->mutex, until)) {
    }
  };
  tbb::task_arena arena(count, 0);
  for (int i = 0; i < count; ++i) arena.enqueue([join] { join(1); });
  join(0);
}

/// It only rises, and stays at twice what is reserved, so that lingering workers crowd out no carrier.
class WorkerLimit {
 public:
  /// Never destroyed: workers may outlive static destructors.
  static WorkerLimit& instance() {
    static auto* const limit = new WorkerLimit;
    return *limit;
  }

  void reserve(int change) {
    const Guard guard(mutex_);
    reserved_ += change;
    raiseTo(2 * reserved_);
  }

  void allow(int workers) {
    const Guard guard(mutex_);
    raiseTo(workers);
  }

  int fix(int workers, bool scarce) {
    const Guard guard(mutex_);
    if (most_ < kMostSlots) return 0;
    most_ = static_cast<int>(std::bit_floor(static_cast<unsigned>(workers)));
    limit_ = scarce ? most_ : std::min(limit_, most_);
    control_ = std::make_unique<tbb::global_control>(kParallelism, limit_ + 1);
    if (scarce) startWorkers(limit_);
    return most_;
  }

 private:
  static constexpr int kLeast = 16;

  WorkerLimit() {
    // oneTBB fixes its ceiling when it starts, from the limit at that time. It would stop again with its last arena.
    anchor_.initialize();
    allow(std::max(kLeast, 2 * tbb::info::default_concurrency()));
  }

  /// A power of two, as the usher's spare arenas are: oneTBB warns of an arena that is larger than the limit.
  void raiseTo(int least) GA_REQUIRES(mutex_) {
    if (std::min(least, most_) <= limit_) return;
    limit_ = std::min(static_cast<int>(std::bit_ceil(static_cast<unsigned>(least))), most_);
    control_ = std::make_unique<tbb::global_control>(kParallelism, limit_ + 1);
  }

  static constexpr auto kParallelism = tbb::global_control::max_allowed_parallelism;
  const tbb::global_control ceiling_{kParallelism, kMostSlots + 1};
  tbb::task_arena anchor_{1};
  Mutex mutex_;
  int reserved_ GA_GUARDED_BY(mutex_) = 0;
  int most_ GA_GUARDED_BY(mutex_) = kMostSlots;
  int limit_ GA_GUARDED_BY(mutex_) = 0;
  std::unique_ptr<tbb::global_control> control_ GA_GUARDED_BY(mutex_);
};

}  // namespace

void allowWorkers(int count) { WorkerLimit::instance().allow(count); }

int fixWorkers(int most, bool scarce) { return WorkerLimit::instance().fix(most, scarce); }

void reserveWorkers(int change) { WorkerLimit::instance().reserve(change); }

}  // namespace ga
