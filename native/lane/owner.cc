#include "lane/owner.h"

#include "lane/runtime.h"

namespace ga {

// Going through the kernel to sleep and wake costs more than a short task, so the owner waits a
// moment for the next result, and delivers it from here. Its other events wait a slice at most.
bool Owner::turn() {
  constexpr Duration kSlice = 250us;
  doorbell().disarm();
  bool busy = false;
  if (expected() > 0 || hasNews()) {
    const Time sliceEnd = Clock::now() + kSlice;
    do {
      if (needsAttention()) attend();
      if (hasNews()) thread().serve();
      busy = expected() > 0 && thread().timeout() != 0 && spin();
    } while (busy && Clock::now() < sliceEnd);
  }
  // A task sends its news before it leaves the ledger, so the news is looked at second.
  const bool working = hasTasks();
  if (!busy) doorbell().arm(Doorbell::State::InEventLoop, !thread().expectsEvents());
  busy = busy || hasNews();
  thread().keepAlive(working || busy);
  return !busy;
}

bool Owner::hasNews() { return inbox().hasMail() || needsAttention() || runtime().failures().hasNotice(); }

bool Owner::spin() {
  return hasNews() || spinner_.spin([this] { return hasNews(); });
}

bool Owner::linger(Future& /*future*/, Task* /*waiter*/, bool /*mayHelp*/, Wake& /*wake*/) {
  if (needsAttention()) attend();
  return spinner_.spin([this] { return inbox().hasMail(); });
}

bool Owner::hasTasks() {
  if (keepingAlive() > 0) return true;
  // A task may start a stray on a scheduler that the search has passed, and end before it gets there.
  while (strays_.load() && strays_.exchange(false)) {
    if (!watchTasks()) continue;
    strays_.store(true);
    return true;
  }
  return false;
}

/// True if any task is left. The owner is then summoned when that may have changed.
bool Owner::watchTasks() {
  if (watch_ && watch_->outcome() == Outcome::Pending) return true;
  const Ref<Scheduler> busy = runtime().pool().findBusyScheduler();
  if (!busy) return false;
  watch_ = makeRef<Future>();
  watch_->listen([this](const Result&) { summon(); });
  (busy->ledger().isEmpty() ? busy->visits() : busy->ledger()).whenEmpty(watch_);
  return true;
}

void Owner::shutDown(Ref<Future> future) {
  shutdowns_.push_back(std::move(future));
  summon();
}

void Owner::attend() {
  summoned_.store(false);
  LanePool& pool = runtime().pool();
  for (const int index : pool.takeLanesToStart()) thread().startLane(index);
  if (shutdowns_.empty() || !pool.dismissLanes(!watchTasks())) return;
  runtime().stop();
  for (const Ref<Future>& shutdown : std::exchange(shutdowns_, {})) shutdown->settle({});
}

}  // namespace ga
