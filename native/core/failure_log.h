#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "core/future.h"

namespace ga {

/// Appends to a list of failures, and drops those observed since whenever the list would grow.
inline void addUnobserved(std::vector<Ref<Future>>& failures, Future& failure) {
  if (failures.size() == failures.capacity()) {
    std::erase_if(failures, [](const Ref<Future>& earlier) { return earlier->isObserved(); });
    failures.reserve(2 * failures.size());
  }
  failures.emplace_back(&failure);
}

/// Failures that have no parent task to fail. The owner turns them into unhandled rejections.
class FailureLog {
 public:
  explicit FailureLog(std::function<void()> onDue) : onDue_(std::move(onDue)) {}

  [[gnu::noinline]] void report(Future& failure) {
    if (failure.isObserved()) return;
    {
      const Guard guard(mutex_);
      addUnobserved(due_, failure);
      hasDue_.store(true);
    }
    onDue_();
  }

  /// For the failure of a group, which may yet be joined. It falls due when the program ends.
  void reportAtExit(Future& failure) {
    const Guard guard(mutex_);
    addUnobserved(atExit_, failure);
  }

  /// True once for each batch of reports.
  bool takeNotice() { return hasNotice() && hasDue_.exchange(false); }
  bool hasNotice() const { return hasDue_.load(); }

  /// The failures that are due and still unobserved. Each is given out once.
  std::vector<Ref<Future>> take(bool exiting) {
    std::vector<Ref<Future>> taken;
    {
      const Guard guard(mutex_);
      taken.swap(due_);
      if (exiting) {
        for (Ref<Future>& failure : std::exchange(atExit_, {})) taken.push_back(std::move(failure));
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
  const std::function<void()> onDue_;
  std::atomic<bool> hasDue_{false};
  Mutex mutex_;
  std::vector<Ref<Future>> due_ GA_GUARDED_BY(mutex_);
  std::vector<Ref<Future>> atExit_ GA_GUARDED_BY(mutex_);
};

}  // namespace ga
