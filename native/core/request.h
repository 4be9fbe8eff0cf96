#pragma once

// A future that stands in some line: a channel's, a timer queue, another future's listeners.
//
//   whoever has its result: claim it, and only then take the value or change anything; then `conclude`.
//   whoever withdraws it:   claim it, then `conclude` with the reason.
//
// One claim succeeds, so a request either takes effect or is withdrawn, never both.
//
// A request belongs to the task that made it, which withdraws it when it ends or is cancelled.

#include <atomic>

#include "core/future.h"

namespace ga {

class Request : public Future {
 public:
  struct Manner {
    /// It could be waiting for a child of its task, so that child's failure ends the wait.
    bool endsOnFailure = false;
    /// With that, it is only cancelled, and the failure stays unobserved.
    bool onlyWatches = false;
    /// Its own failure has to be observed.
    bool mustBeObserved = false;
    /// It stays in line when its task returns.
    bool outlivesTask = false;
  };

  explicit Request(Manner manner) : manner_(manner) {}

  const Manner& manner() const { return manner_; }

  bool claim() { return !claimed_.exchange(true); }
  /// After a successful claim. The caller holds a reference, and no lock.
  void conclude(Result&& result) {
    leaveLine();
    settle(std::move(result));
  }
  /// False if it has been claimed already.
  bool tryConclude(Result result) {
    if (!claim()) return false;
    conclude(std::move(result));
    return true;
  }

  void cancel() override { tryConclude({Outcome::Cancelled}); }
  Request* asRequest() override { return this; }
  bool isOrphan() const override { return manner_.mustBeObserved && belongsTo(nullptr); }

  bool belongsTo(const Task* task) const { return task_.load() == task; }
  /// Its result is wanted even after its own task has ended.
  void passOn() {
    passedOn_.store(true);
    task_.store(nullptr);
  }
  /// A task takes the result as an argument.
  void passTo(Task& dependant) {
    passOn();
    onPassed(dependant);
  }
  /// It has no purpose once the thread that made it is gone.
  bool isForAddressee() const { return !passedOn_.load() && !manner_.outlivesTask; }

 protected:
  virtual void leaveLine() {}
  virtual void onPassed(Task& /*dependant*/) {}

 private:
  friend class Task;

  const Manner manner_;
  std::atomic<bool> claimed_{false};
  std::atomic<bool> passedOn_{false};
  /// Only compared, never followed.
  std::atomic<const Task*> task_{nullptr};
  /// Its task waits for it. Guarded by that task's lock.
  bool awaited_ = false;
};

}  // namespace ga
