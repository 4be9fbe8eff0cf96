// A shutdown waits for the tasks, then for the lanes, and then joins the other threads. Once it has timed
// out, every thread stops the tasks that it knows of, again and again, since those may start others.

#include "runtime/owner.h"
#include "runtime/runtime.h"

namespace ga {

void Owner::shutDown(Ref<Future> future, std::optional<Duration> timeout) {
  shutdowns_.push_back(std::move(future));
  if (timeout) deadline_ = std::min(deadline_, Clock::now() + *timeout);
  address_.summon();
}

void Owner::advanceShutdown() {
  const bool hasTasks = watchTasks(true);
  onlyLanesLeft_.store(!hasTasks);
  if (!hasTasks) hasDismissedLanes_.store(true);
  if (runtime_.pool().dismissLanes(!hasTasks)) {
    endShutdown();
    return;
  }
  if (deadline_ == kNever) return;
  const Time now = Clock::now();
  if (isAborting() && now >= abortingSince_ + kLongestAbort) {
    runtime_.pool().dismissLanes(false);
    reportShutdown();
    return;
  }
  if (now >= deadline_) abort(now);
  runtime_.timers().cancel(timer_);
  timer_ = runtime_.timers().after(deadline_ - now, [this] { address_.summon(); });
}

void Owner::abort(Time now) {
  if (!aborting_.exchange(true)) abortingSince_ = now;
  deadline_ = now + kAbortAgain;
  stopAllTasks();
  for (const auto& seat : runtime_.pool().seats().all()) seat->address.summon();
}

void Owner::noteAborted(Task& task) {
  constexpr size_t kMostNames = 20;
  if (task.isNested() || task.has(TaskFlag::Chore)) return;
  const Guard guard(abortedMutex_);
  if (!aborted_.insert(task.id()).second || aborted_.size() > kMostNames + 1) return;
  if (aborted_.size() > 1) abortedNames_ += ", ";
  abortedNames_ += aborted_.size() > kMostNames ? "and so on" : task.describe();
}

void Owner::beginExit(bool inHaste) {
  LanePool& pool = runtime_.pool();
  departure_.emplace(pool.seats(), inHaste);
  isExitingInHaste_.store(inHaste);
  pool.supply().isExiting.store(true);
  if (!inHaste) stopAllTasks();
  pool.dismissLanes(true);
  pool.seats().ringAll();
}

bool Owner::awaitExit() {
  bool isOver = false;
  return !blocking_.until([&] { return (isOver = departure_->isOver()) || hasNotice(); }) || isOver;
}

void Owner::endShutdown() {
  runtime_.timers().cancel(timer_);
  runtime_.stop();
  reportShutdown();
}

void Owner::reportShutdown() {
  runtime_.timers().cancel(timer_);
  deadline_ = kNever;
  hasDismissedLanes_.store(false);
  Result result;
  {
    const Guard guard(abortedMutex_);
    if (aborting_.exchange(false) && (!aborted_.empty() || runtime_.pool().seats().hasLanes())) {
      const std::string count = std::to_string(aborted_.size()) + (aborted_.size() == 1 ? " task: " : " tasks: ");
      result = {Outcome::Timeout,
                Message::ofText("shutdown() timed out, and " +
                                (aborted_.empty() ? "a lane did not end" : "cancelled " + count + abortedNames_))};
    }
    aborted_.clear();
    abortedNames_.clear();
  }
  for (const Ref<Future>& shutdown : std::exchange(shutdowns_, {})) shutdown->settle(Result(result));
}

}  // namespace ga
