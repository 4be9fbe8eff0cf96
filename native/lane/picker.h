#pragma once

#include "core/scheduler.h"
#include "pool/seat.h"

namespace ga {

class LanePool;

/// Chooses a lane's next task from its scheduler's queues, and keeps the lane to one company at a time.
class Picker {
 public:
  Picker(LanePool& pool, Seat& seat, uint8_t shard) : pool_(pool), seat_(seat), shard_(shard) {}

  /// For a lane without pending tasks.
  Task* takeAny(Scheduler& scheduler);
  bool seesAny(const Scheduler& scheduler) const;
  bool seesSynchronous(const Scheduler& scheduler) const;

  /// One that may share the lane with its pending tasks.
  Task* takeAsync(Scheduler& scheduler);
  size_t asyncWork(const Scheduler& scheduler) const {
    if (!company_) return scheduler.asyncWork();
    return scheduler.isPaused() ? 0 : company_->queue.size();
  }

  /// The task that `takeAny` gave last belongs to a company, so the lane takes nothing else beside it.
  bool isKeptApart() const { return static_cast<bool>(key_); }
  bool isHost() const { return company_ != nullptr; }
  /// That task has turned out to be async.
  void host(Scheduler& scheduler) {
    if (!company_) company_ = &scheduler.companies.join(key_, seat_);
  }
  /// For a lane without pending tasks.
  void leaveCompany(Scheduler& scheduler) {
    key_ = {};
    if (company_) stopHosting(scheduler);
  }

  /// The next pick is of the oldest task in some queue, which newer work might otherwise starve.
  void beFair() { fair_ = true; }

 private:
  Task* takeSynchronous(Scheduler& scheduler);
  Task* takeOldest(Scheduler& scheduler);
  Task* takeRoot(Scheduler& scheduler);
  Task* takeLengthy(Scheduler& scheduler);
  bool holdIfTying(Scheduler& scheduler, Task& task);
  Task* steal(Scheduler& scheduler);
  [[gnu::noinline]] bool hostUnlessServed(Scheduler& scheduler, Task& task);
  [[gnu::noinline]] void stopHosting(Scheduler& scheduler);

  LanePool& pool_;
  Seat& seat_;
  const uint8_t shard_;
  Companies::Key key_;
  Companies::Company* company_ = nullptr;
  bool fair_ = false;
  unsigned fairPicks_ = 0;
  bool asyncFirst_ = true;
};

}  // namespace ga
