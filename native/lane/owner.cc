#include "lane/owner.h"

#include "lane/lane.h"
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

// Its lanes end with it, and native tasks would go on.
void Owner::detach() {
  stopAllTasks();
  Client::detach();
}

bool Owner::hasNews() { return inbox().hasMail() || needsAttention() || runtime().failures().hasNotice(); }

// With every CPU taken, a thread that has just run and then sleeps gets none back before the kernel's
// next tick. So after a preemption the owner spins whether or not that has been paying.
template <class Done>
bool Owner::spinFor(Done done) {
  return done() || (runtime().pool().takeNoticeOfPreemption() ? spinUntil(3 * kSpinTime, done) : spinner_.spin(done));
}

bool Owner::spin() {
  return spinFor([this] { return hasNews(); });
}

bool Owner::linger(Future& /*future*/, Task* /*waiter*/, Help /*help*/, Wake& /*wake*/) {
  if (needsAttention()) attend();
  return spinFor([this] { return inbox().hasMail(); });
}

bool Owner::hasTasks() {
  if (keepingAlive() > 0) return true;
  // A group's joiner, for one, hears of the end only after the last member's result has been delivered.
  if (expected() > 0) noteStray();
  // A task may start a stray on a scheduler that the search has passed, and end before it gets there.
  while (strays_.load() && strays_.exchange(false)) {
    if (!watchTasks(false)) continue;
    strays_.store(true);
    return true;
  }
  return false;
}

/// True if any task is left. The owner is then summoned when that may have changed.
bool Owner::watchTasks(bool evenInBackground) {
  for (const Ref<Scheduler>& scheduler : runtime().pool().schedulers()) {
    Ledger& ledger = scheduler->ledger();
    const bool hasTasks = evenInBackground ? !ledger.isEmpty() : ledger.hasForeground();
    // A lane that a background task has blocked never ends its visit.
    if (!hasTasks && (scheduler->visits().isEmpty() || (!evenInBackground && ledger.hasBackground()))) continue;
    Ledger& busy = hasTasks ? ledger : scheduler->visits();
    if (std::exchange(watched_, &busy) == &busy && watch_->outcome() == Outcome::Pending) return true;
    watch_ = makeRef<Future>();
    watch_->listen([this](const Result&) { summon(); });
    evenInBackground ? busy.whenEmpty(watch_) : busy.whenNoForeground(watch_);
    return true;
  }
  return false;
}

void Owner::attend() {
  clearSummons();
  LanePool& pool = runtime().pool();
  const LanePool::Orders orders = pool.takeOrders();
  for (const int index : orders.toTerminate) {
    thread().terminateLane(index);
    Lane& lane = pool.lane(static_cast<size_t>(index));
    lane.seat.terminated.store(true);
    lane.doorbell().ring();
  }
  for (const int index : orders.toStart) thread().startLane(index);
  for (const Relay::Order& order : relay_.takeOrders()) {
    thread().relay(order.parcel, order.lane);
    if (order.lane == Relay::kNobody) continue;
    Lane& lane = pool.lane(static_cast<size_t>(order.lane));
    lane.seat.postedParcel.store(order.parcel);
    lane.doorbell().ring();
  }
  if (!shutdowns_.empty()) advanceShutdown();
}

}  // namespace ga
