#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <iterator>
#include <vector>

#include "core/future.h"

namespace ga {

using Failures = std::vector<Ref<Future>>;

/// Appends to a list of failures, and takes out those observed since whenever the list would grow.
/// They are returned, to be freed once the list's lock is gone.
inline Failures addUnobserved(Failures& failures, Future& failure) {
  Failures observed;
  if (failures.size() == failures.capacity()) {
    for (Ref<Future>& earlier : std::exchange(failures, {})) {
      (earlier->isObserved() ? observed : failures).push_back(std::move(earlier));
    }
    failures.reserve(2 * failures.size());
  }
  failures.emplace_back(&failure);
  return observed;
}

/// Failures that have no parent task to fail. The owner turns them into unhandled rejections.
class FailureLog {
 public:
  explicit FailureLog(std::function<void()> onDue) : onDue_(std::move(onDue)) {}

  /// For a failure that has had its chance to be observed.
  [[gnu::noinline]] void report(Future& failure) {
    if (failure.isObserved()) return;
    {
      const Guard guard(mutex_);
      due_.emplace_back(&failure);
      hasDue_.store(true);
    }
    onDue_();
  }

  /// For one that may yet be observed. It falls due when the program ends, if it has not before.
  [[gnu::noinline]] void reportAtExit(Future& failure) {
    Failures observed;
    const Guard guard(mutex_);
    observed = addUnobserved(atExit_, failure);
  }

  bool hasNotice() const { return hasDue_.load(); }

  /// Sets the reports so far aside for `take`. The owner collects its results in between, which is
  /// when it says which of its own futures have a handler.
  bool takeNotice() {
    if (!hasNotice()) return false;
    const Guard guard(mutex_);
    hasDue_.store(false);
    moveAll(due_, noticed_);
    return true;
  }

  /// The failures that are still unobserved. Each is given out once.
  Failures take(bool exiting) {
    Failures taken;
    {
      const Guard guard(mutex_);
      taken.swap(noticed_);
      if (exiting) {
        moveAll(due_, taken);
        moveAll(atExit_, taken);
      }
    }
    std::erase_if(taken, [](const Ref<Future>& failure) {
      const bool observed = failure->isObserved();
      failure->observe();
      return observed;
    });
    return taken;
  }

 private:
  static void moveAll(Failures& from, Failures& to) {
    std::move(from.begin(), from.end(), std::back_inserter(to));
    from.clear();
  }

  const std::function<void()> onDue_;
  std::atomic<bool> hasDue_{false};
  Mutex mutex_;
  Failures due_ GA_GUARDED_BY(mutex_);
  Failures noticed_ GA_GUARDED_BY(mutex_);
  Failures atExit_ GA_GUARDED_BY(mutex_);
};

}  // namespace ga
