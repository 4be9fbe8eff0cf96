// The requests that a task has made. They are withdrawn when it is cancelled or ends, so that no value
// is handed to a task that will not use it.

#include "core/task.h"

namespace ga {
namespace {

bool isUnobservedFailure(const Request& request) {
  return request.manner().mustBeObserved && isFailure(request.outcome()) && !request.isObserved();
}

}  // namespace

void Task::addRequest(Request& request) {
  std::vector<Ref<Request>> dropped;
  {
    const Guard guard(lock_);
    if (phase_ <= Phase::Open && !isCancelled()) {
      request.task_.store(this);
      std::vector<Ref<Request>>& requests = rare().requests;
      const auto matters = [this](const Ref<Request>& earlier) {
        return earlier->belongsTo(this) && (earlier->outcome() == Outcome::Pending || isUnobservedFailure(*earlier));
      };
      if (requests.size() == requests.capacity()) {
        const auto rest = std::partition(requests.begin(), requests.end(), matters);
        std::move(rest, requests.end(), std::back_inserter(dropped));
        requests.erase(rest, requests.end());
        requests.reserve(std::max<size_t>(2 * requests.size(), 4));
      }
      requests.emplace_back(&request);
      return;
    }
  }
  request.cancel();
}

void Task::awaitRequest(Request& request) {
  if (!request.manner().endsOnFailure || !request.belongsTo(this)) return;
  Aftermath aftermath;
  {
    const Guard guard(lock_);
    request.awaited_ = true;
    if (Future* failure = unobservedFailure()) aftermath.toWithdraw.push_back({Ref(&request), Ref(failure)});
  }
  aftermath.run();
}

void Task::interruptRequests(Future& failure, Aftermath& aftermath) {
  for (const Ref<Request>& request : rare_->requests) {
    if (request->belongsTo(this) && request->awaited_) aftermath.toWithdraw.push_back({request, Ref(&failure)});
  }
}

void Task::dropRequests(bool returned, Aftermath& aftermath) {
  for (Ref<Request>& request : std::exchange(rare_->requests, {})) {
    const Task* self = this;
    const bool owned = request->task_.compare_exchange_strong(self, nullptr);
    if (owned && isUnobservedFailure(*request)) rare_->failures.emplace_back(request);
    const bool withdrawn = owned && !(returned && request->manner().outlivesTask);
    // The last reference to any of them is given up outside the lock.
    aftermath.toWithdraw.push_back({std::move(request), nullptr, withdrawn});
  }
}

void Scope::Withdrawal::run() const {
  if (!applies) return;
  if (nudged) {
    static_cast<Task&>(*nudged).parker().nudge();
  } else if (!failure || request->manner().onlyWatches) {
    request->cancel();
  } else if (!failure->isObserved() && request->claim()) {
    failure->observe();
    request->conclude(failure->resultForParent());
  }
}

}  // namespace ga
