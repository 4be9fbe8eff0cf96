#pragma once

// A scheduler without work rests: it has no engine, and is in none of the rounds over the schedulers. So those cost
// the same however many there are.
//
//   submitter: count the work in a ledger; then, if the scheduler rests, wake it.
//   monitor:   mark it as resting; then, if it has work after all, take that back.
//
// Both are sequentially consistent, so no scheduler rests with work.

#include <unordered_map>
#include <vector>

#include "pool/seats.h"

namespace ga {

struct Stats {
  uint64_t queued = 0;
  uint64_t running = 0;
  uint64_t waiting = 0;
  uint64_t completed = 0;
  uint64_t failed = 0;
  uint64_t cancelled = 0;
  uint64_t steals = 0;
  uint64_t suspensions = 0;
  uint64_t preemptions = 0;
  uint64_t lanes = 0;
  double utilization = 0;

  struct Times {
    Duration p50{};
    Duration p99{};
    Duration max{};
  };
  Times queueTime;
  Times runTime;
};

/// The live schedulers, and what is counted, listed and traced over all of them. Its mutex comes after the pool's.
class Registry {
 public:
  explicit Registry(const Seats& seats) : seats_(seats) {}

  /// The first schedulers to be added, which never rest.
  static constexpr size_t kBuiltIn = 2;

  void add(Ref<Scheduler> scheduler);
  /// True if so many are awake that some may have to rest.
  bool wake(Scheduler& scheduler);
  /// Takes out those that are `idle`, but for the last few to have woken, whose engines are worth keeping.
  std::vector<Ref<Scheduler>> rest(const std::function<bool(Scheduler&)>& idle);
  /// A thread has let go of one, so the next sweep also looks at those that rest.
  void noteReleased() { hasReleased_.store(true); }

  /// This and `visitFrom` leave out those that rest.
  std::vector<Ref<Scheduler>> list();
  /// Calls `visit` with each under the lock, in a circle from the one at `first`.
  template <class Visit>
  void visitFrom(size_t first, Visit visit) {
    const Guard guard(mutex_);
    for (size_t i = 0; i < schedulers_.size(); ++i) visit(*schedulers_[(first + i) % schedulers_.size()]);
  }
  /// Takes out those that are `done`, and keeps their counts.
  std::vector<Ref<Scheduler>> sweep(const std::function<bool(Scheduler&)>& done);

  /// Of one scheduler, or of all, whose utilization is then that of `slots`.
  Stats stats(Scheduler* only, int slots);
  /// The tasks that are ready to start.
  size_t countQueued();
  void listQueued(std::vector<Ref<Task>>& into);
  bool hasRunners();

  /// False if there is a trace already.
  bool startTrace(Ref<TraceFile> file);
  bool isTracing();
  /// Returns the number of the first error in writing it, or 0.
  int stopTrace();

 private:
  static constexpr size_t kMostIdle = 16;

  template <class Visit>
  void visitAll(Visit visit) GA_REQUIRES(mutex_) {
    for (const Ref<Scheduler>& scheduler : schedulers_) visit(*scheduler);
    for (const auto& entry : resting_) visit(*entry.second);
  }
  size_t countQueuedOn(Scheduler& scheduler) const;

  const Seats& seats_;
  Mutex mutex_;
  std::vector<Ref<Scheduler>> schedulers_ GA_GUARDED_BY(mutex_);
  std::unordered_map<const Scheduler*, Ref<Scheduler>> resting_ GA_GUARDED_BY(mutex_);
  std::atomic<bool> hasReleased_{false};
  /// Of the schedulers that have been swept.
  Counters pastCounters_ GA_GUARDED_BY(mutex_);
  SlotMeter::Reading pastUsage_ GA_GUARDED_BY(mutex_);
  Ref<TraceFile> trace_ GA_GUARDED_BY(mutex_);
};

}  // namespace ga
