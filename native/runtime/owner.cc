#include "runtime/owner.h"

#include "runtime/runtime.h"

namespace ga {

// Going through the kernel to sleep and wake costs more than a short task, so the owner waits a
// moment for the next result, and delivers it from here. Its other events wait a slice at most.
bool Owner::turn() {
  address_.doorbell.disarm();
  bool busy = false;
  if (handles_.expected() > 0 || hasNews()) {
    const Time sliceEnd = Clock::now() + kOwnerSlice;
    do {
      if (address_.isSummoned()) attend();
      if (hasNews()) thread().serve();
      busy = handles_.expected() > 0 && thread().timeout() != 0 && spin();
    } while (busy && Clock::now() < sliceEnd);
  }
  // A task sends its news before it leaves the ledger, so the news is looked at second.
  const bool working = hasTasks();
  if (!busy) address_.doorbell.arm(Doorbell::State::InEventLoop);
  busy = busy || hasNews();
  if (!busy && !thread().expectsEvents()) address_.doorbell.noteHelpless();
  thread().keepAlive(working || busy);
  return !busy;
}

// Its lanes end with it, and native tasks would go on.
void Owner::detach() {
  stopAllTasks();
  Client::detach();
}

bool Owner::hasNews() {
  return address_.inbox.hasMail() || address_.isSummoned() || runtime_.failures().hasNotice() || hasNotice();
}

std::vector<Printout::Piece> Owner::takePrintout() {
  if (printout_.isEmpty()) return {};
  const bool wasFull = printout_.isFull();
  std::vector<Printout::Piece> pieces = printout_.take();
  if (wasFull) runtime_.pool().seats().ringAll();
  return pieces;
}

// With every CPU taken, a thread that has just run and then sleeps gets none back before the kernel's
// next tick. So after a preemption the owner spins whether or not that has been paying.
template <class Done>
bool Owner::spinFor(Done done) {
  std::atomic<bool>& hasPreempted = runtime_.pool().supply().hasPreempted;
  return done() ||
         (hasPreempted.load() && hasPreempted.exchange(false) ? spinUntil(3 * kSpinTime, done) : spinner_.spin(done));
}

bool Owner::spin() {
  return spinFor([this] { return hasNews(); });
}

bool Owner::linger(Future& /*future*/, Task* /*waiter*/, Help /*help*/, Wake& /*wake*/) {
  if (address_.isSummoned()) attend();
  return spinFor([this] { return address_.inbox.hasMail(); });
}

bool Owner::hasTasks() {
  if (handles_.keepingAlive() > 0) return true;
  // A group's joiner, for one, hears of the end only after the last member's result has been delivered.
  if (handles_.expected() > 0) noteStray();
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
  for (const Ref<Scheduler>& scheduler : runtime_.pool().registry().list()) {
    Ledger& ledger = scheduler->ledger();
    const bool hasTasks = evenInBackground ? !ledger.isEmpty() : ledger.hasForeground();
    // A lane that a background task has blocked never ends its visit.
    if (!hasTasks && (scheduler->visits().isEmpty() || (!evenInBackground && ledger.hasBackground()))) continue;
    Ledger& busy = hasTasks ? ledger : scheduler->visits();
    if (std::exchange(watched_, &busy) == &busy && watch_->outcome() == Outcome::Pending) return true;
    watch_ = makeRef<Future>();
    watch_->listen([this](const Result&) { address_.summon(); });
    evenInBackground ? busy.whenEmpty(watch_) : busy.whenNoForeground(watch_);
    return true;
  }
  return false;
}

void Owner::attend() {
  address_.clearSummons();
  const Seats& seats = runtime_.pool().seats();
  const Orders::Batch orders = orders_.take();
  for (const int index : orders.toTerminate) {
    thread().terminateLane(index);
    Seat& seat = seats.at(static_cast<size_t>(index));
    seat.terminated.store(true);
    seat.address.doorbell.ring();
  }
  for (const int index : orders.toStart) thread().startLane(index);
  for (const std::string& warning : orders.warnings) thread().warn(warning);
  for (const Relay::Order& order : relay_.takeOrders()) {
    thread().relay(order.parcel, order.lane);
    if (order.lane == Relay::kNobody) continue;
    Seat& seat = seats.at(static_cast<size_t>(order.lane));
    seat.postedParcel.store(order.parcel);
    seat.address.doorbell.ring();
  }
  if (!shutdowns_.empty()) advanceShutdown();
}

}  // namespace ga
