// Preemption of user code. The task keeps its thread, and the worker moves on: switching stacks in a
// signal handler would hand a half-held lock, malloc's for one, to the next task on that thread.
//
//   monitor: asks the carrier to yield at its next call. If it is still in user code a tick later,
//            changes its mode from User to Revoked, gives the worker away, and sets the thread's alarm.
//   thread:  finds Revoked at its next call, and queues its fiber; or in the handler of SIGVTALRM, and
//            sleeps there until it has a worker again.
//
// The mode is Runtime inside the runtime's own code, which is therefore never interrupted. The alarm
// waits while the thread is in a system call, so such a thread only loses its worker.

#include <cerrno>
#include <csignal>
#include <mutex>

#include "green/overflow.h"
#include "green/workers.h"

namespace ga {
namespace {

struct sigaction earlierAction;

GA_SIGNAL_HANDLER void onSignal(int signal, siginfo_t* info, void* context) {
  GreenThread* const thread = currentGreenThread();
  if (!thread) {
    passOn(earlierAction, signal, info, context);
    return;
  }
  const int savedErrno = errno;
  thread->engine.onAlarm(*thread);
  errno = savedErrno;
}

}  // namespace

void GreenEngine::prepareForUserCode() {
  static std::once_flag once;
  std::call_once(once, [] {
    handleSignal(SIGVTALRM, onSignal, earlierAction);
    reportOverflows();
  });
  hasUserCode_.store(true);
  keepSpare();
}

void GreenEngine::checkIn(Carrier& carrier, bool revoked) {
  auto& thread = static_cast<GreenThread&>(*carrier.station);
  thread.asked.store(false);
  if (!revoked) {
    yield(carrier);
    return;
  }
  {
    const Guard guard(mutex_);
    // It could otherwise ring as the program ends, when Node may have restored the signal's fatal default.
    thread.alarm->cancel();
    if (Worker* worker = takeIdleWorker()) {
      resume(*worker, thread);
      return;
    }
  }
  leave(thread, nullptr, GreenThread::After::Requeue);
}

// The handler takes the engine's mutex, which user code never holds.
void GreenEngine::onAlarm(GreenThread& thread) {
  if (thread.mode.load() != Station::Mode::Revoked) return;
  const Guard guard(mutex_);
  if (Worker* worker = takeIdleWorker()) {
    resume(*worker, thread);
  } else {
    displaced_.pushBack(thread);
    // It may hold a lock that every worker is waiting for, in code that cannot be preempted. So if it
    // has missed two turns, it runs without a worker until the alarm rings again.
    const auto turns = 4 * (displacedCount_.fetch_add(1) / shape_.maxConcurrency + 1);
    const Time overdue = Clock::now() + turns * shape_.quantum;
    monitor_.arm();
    while (!thread.worker && thread.wakeUp.wait(mutex_, overdue)) {
    }
  }
  if (thread.worker) {
    thread.mode.store(Station::Mode::User);
    return;
  }
  displaced_.remove(thread);
  displacedCount_.fetch_sub(1);
  thread.alarm->set();
}

void GreenEngine::resume(Worker& worker, GreenThread& thread) {
  assign(worker, thread);
  watcher->onResumption(thread.slot, *thread.running->carrier);
  worker.runsUserCode.store(true);
  worker.seenSwitches = worker.switches.fetch_add(1) + 1;
  worker.since = worker.lastTurn = Clock::now();
  worker.isResumed = true;
  worker.protectedUntil = worker.owesTurn.exchange(false) && hasQueued() ? worker.since + shape_.quantum : Time();
}

void GreenEngine::resumeOldest(Worker& worker) {
  GreenThread& oldest = *displaced_.front();
  displaced_.remove(oldest);
  displacedCount_.fetch_sub(1);
  resume(worker, oldest);
  oldest.wakeUp.notifyOne();
}

Monitor::Report GreenEngine::patrol() {
  const Time now = Clock::now();
  const Guard guard(mutex_);
  Monitor::Report report{.busy = !displaced_.empty() || !injected_.empty()};
  bool lending = false;
  bool mayTakeInjected = true;
  for (Worker& worker : workers_) {
    if (!worker.thread) continue;
    report.busy = report.busy || !worker.queue.empty() || worker.next.load();
    if (!worker.runsUserCode.load()) {
      lending = true;
      continue;
    }
    report.due = now + shape_.quantum;
    if (watch(worker, now, mayTakeInjected)) mayTakeInjected = false;
  }
  for (const auto& thread : threads_) {
    if (thread->mode.load() == Station::Mode::Revoked && thread->alarm->poll()) report.busy = true;
  }
  // Lanes give way by themselves.
  const Pressure pressure = lending && idle_.empty() && hasWaiting() ? Pressure::Share : Pressure::None;
  if (pressure_.load() != pressure) pressure_.store(pressure);
  return report;
}

/// True if the worker has been told to make room, or given away.
bool GreenEngine::watch(Worker& worker, Time now, bool mayTakeInjected) {
  const uint32_t switches = worker.switches.load();
  const bool switched = std::exchange(worker.seenSwitches, switches) != switches;
  if (switched) {
    worker.since = now;
    worker.isResumed = false;
  }
  if (displaced_.empty()) worker.lastTurn = now;
  if (now - worker.lastTurn >= shape_.quantum) worker.owesTurn.store(true);
  if (switched) return false;

  GreenThread* const spare = spares_.back();
  if (!idle_.empty()) {
    if (!spare || (!worker.next.load() && worker.queue.empty())) return false;
    if (Carrier* stale = worker.next.exchange(nullptr)) worker.queue.push(*stale);
    spares_.remove(*spare);
    assign(*takeIdleWorker(), *spare);
    spare->wakeUp.notifyOne();
    return false;
  }

  const bool hasFresh = worker.next.load() || !worker.queue.empty() || (mayTakeInjected && !injected_.empty());
  const bool isOver = now - worker.since >= shape_.quantum;
  const bool isSpent = isOver || (worker.isResumed && now >= worker.protectedUntil);
  if (!(hasFresh && isSpent) && !(isOver && !displaced_.empty())) return false;

  GreenThread& thread = *worker.thread;
  if (!thread.asked.exchange(true) && !worker.isResumed) return true;
  // A resumed thread has had its turn, and a fresh one owes the displaced theirs.
  const bool toSpare = spare && hasFresh && (displaced_.empty() || worker.isResumed);
  Station::Mode user = Station::Mode::User;
  if ((!toSpare && displaced_.empty()) || !thread.mode.compare_exchange_strong(user, Station::Mode::Revoked))
    return true;
  thread.worker = nullptr;
  thread.alarm->set();
  watcher->onPreemption(thread.slot);
  if (!toSpare) {
    resumeOldest(worker);
    return true;
  }
  if (isOver) worker.lastTurn = now;
  worker.owesTurn.store(false);
  worker.isResumed = false;
  worker.since = now;
  spares_.remove(*spare);
  assign(worker, *spare);
  spare->wakeUp.notifyOne();
  return true;
}

}  // namespace ga
