// How workers get threads, look for work and go idle.
//
//   submitter: push; then, if a worker is idle and none is searching, wake one.
//   searcher:  stop searching, count its worker as idle, look at every queue once more, then sleep.
//
// All of these are sequentially consistent, so the searcher sees the push or the submitter wakes one.
// A searcher that finds work wakes another if more is queued.
//
// A worker's `next` is different: its own thread usually gets to it within nanoseconds, so a searcher
// takes it only after seeing it there twice. A searcher that has seen such traffic becomes a watcher,
// which looks again every so often and so spares each hand-over its wake-up. The monitor backs that up.

#include <algorithm>

#include "core/spin.h"
#include "core/thread_limit.h"
#include "green/overflow.h"
#include "green/workers.h"

namespace ga {
namespace {

/// Beyond this many, preemption only rotates among the tasks that have started.
constexpr size_t kMostDisplaced = 256;

thread_local GreenThread* greenThread = nullptr;

}  // namespace

[[gnu::noinline]] GreenThread* currentGreenThread() {
  __asm__ volatile("");
  return greenThread;
}

GreenEngine::GreenEngine(const Shape& shape, std::atomic<Pressure>& pressure)
    : shape_(shape),
      pressure_(pressure),
      stacks_(shape.stackSize + Shape::kStackForWaiters, shape.mostStacks),
      workers_(static_cast<size_t>(shape.maxConcurrency)) {
  for (auto worker = workers_.rbegin(); worker != workers_.rend(); ++worker) idle_.push_back(&*worker);
  idleCount_.store(shape.maxConcurrency);
  threads_.reserve(2 * workers_.size() + kMostDisplaced);
}

GreenEngine::~GreenEngine() {
  while (!retryThread()) std::this_thread::sleep_for(kShortageCheck);
  std::vector<std::unique_ptr<GreenThread>> threads;
  {
    const Guard guard(mutex_);
    stopping_.store(true);
    while (carriers_.load() > 0) drained_.wait(mutex_);
  }
  while (visitors_.load() > 0) std::this_thread::yield();
  {
    const Guard guard(mutex_);
    while (threadCount_ > threads_.size()) drained_.wait(mutex_);
    stopped_ = true;
    threads.swap(threads_);
    for (const auto& thread : threads) thread->wakeUp.notifyOne();
  }
  for (const auto& thread : threads) thread->handle.join();
  monitor_.stop();
  pressure_.store(Pressure::None);
  for (Worker& worker : workers_) {
    while (worker.spareFibers) destroy(*std::exchange(worker.spareFibers, worker.spareFibers->nextSpare));
  }
}

Worker* GreenEngine::takeIdleWorker() {
  if (idle_.empty()) return nullptr;
  Worker* const worker = idle_.back();
  idle_.pop_back();
  idleCount_.fetch_sub(1);
  watcher->onSlotsTaken(1);
  return worker;
}

void GreenEngine::assign(Worker& worker, GreenThread& thread) {
  worker.thread = &thread;
  thread.worker = &worker;
  thread.slot = static_cast<size_t>(&worker - workers_.data());
}

void GreenEngine::wakeWorker() {
  Worker* worker = nullptr;
  GreenThread* spare = nullptr;
  {
    const Guard guard(mutex_);
    if (stopped_ || searching_.load() > 0 || idle_.empty()) return;
    worker = takeIdleWorker();
    searching_.fetch_add(1);
    spare = spares_.back();
    if (spare) {
      spares_.remove(*spare);
      spare->searching = true;
      assign(*worker, *spare);
    } else {
      ++threadCount_;
    }
  }
  if (spare) {
    spare->wakeUp.notifyOne();
  } else if (!startThread(worker)) {
    watcher->onNoThread();
  }
}

bool GreenEngine::hasThread() {
  const Guard guard(mutex_);
  return threadCount_ > 0;
}

bool GreenEngine::prepareToEnter() {
  if (!hasThread()) wakeWorker();
  return hasThread();
}

bool GreenEngine::retryThread() {
  if (!hasQueued()) return true;
  wakeWorker();
  return hasThread();
}

/// The caller has counted it, which is taken back if the system refuses. Without a worker it is a spare.
bool GreenEngine::startThread(Worker* worker) {
  auto made = std::make_unique<GreenThread>(*this);
  GreenThread& thread = *made;
  thread.searching = worker != nullptr;
  std::thread handle = tryThread([this, &thread, worker] {
    {
      const Guard guard(mutex_);
      if (worker) assign(*worker, thread);
    }
    runThread(thread);
  });
  const Guard guard(mutex_);
  drained_.notifyAll();
  if (handle.joinable()) {
    thread.handle = std::move(handle);
    threads_.push_back(std::move(made));
    return true;
  }
  --threadCount_;
  if (worker) {
    searching_.fetch_sub(1);
    idleCount_.fetch_add(1);
    idle_.push_back(worker);
    watcher->onSlotsTaken(-1);
  } else {
    --sparesStarting_;
  }
  return false;
}

/// The monitor cannot start a thread, since that allocates.
void GreenEngine::keepSpare() {
  {
    const Guard guard(mutex_);
    if (stopped_ || !spares_.empty() || sparesStarting_ > 0 || threadCount_ >= workers_.size() + kMostDisplaced) return;
    ++threadCount_;
    ++sparesStarting_;
  }
  startThread(nullptr);  // A refusal is the same as having reached our own limit.
}

void GreenEngine::runThread(GreenThread& thread) {
  greenThread = &thread;
  const SignalStack signalStack;
  CpuAlarm alarm;
  Context home;
  thread.home = &home;
  thread.alarm = &alarm;
  for (bool isNewSpare = !thread.worker; awaitWorker(thread, std::exchange(isNewSpare, false));) {
    if (hasUserCode_.load()) keepSpare();
    serve(thread);
  }
}

/// False when the engine has stopped.
bool GreenEngine::awaitWorker(GreenThread& thread, bool isNewSpare) {
  const Guard guard(mutex_);
  if (isNewSpare) --sparesStarting_;
  if (thread.worker) return true;
  spares_.pushBack(thread);
  for (Time due = thread.watching ? Clock::now() + kWorkerWatch : kNever; !thread.worker && !stopped_;) {
    if (thread.wakeUp.wait(mutex_, due) || thread.worker) continue;
    due = kNever;
    if (Worker* worker = takeIdleWorker()) {
      spares_.remove(thread);
      searching_.fetch_add(1);
      thread.searching = true;
      assign(*worker, thread);
    } else if (std::exchange(thread.watching, false)) {
      watching_.fetch_sub(1);
    }
  }
  return thread.worker != nullptr;
}

void GreenEngine::serve(GreenThread& thread) {
  // A carrier that has lent its slot says nothing about more work to come, and the lane has spun already.
  const auto patienceAfter = [](bool userCode) { return userCode ? kSpinTime : Duration::zero(); };
  Duration patience = patienceAfter(hasUserCode_.load());
  if (std::exchange(thread.watching, false)) {
    watching_.fetch_sub(1);
    patience = kWorkerPause;
  }
  while (thread.worker) {
    Carrier* next = std::exchange(thread.picked, nullptr);
    if (!next) next = find(*thread.worker);
    if (!next && !thread.worker->owesTurn.load()) next = search(thread, patience);
    if (!next) {
      if (releaseWorker(thread)) return;
      continue;
    }
    if (std::exchange(thread.searching, false) && searching_.fetch_sub(1) == 1 && hasQueued()) announce(true);
    if (std::exchange(thread.watching, false)) watching_.fetch_sub(1);
    patience = patienceAfter(next->runsUserCode);
    run(thread, *next);
  }
}

Carrier* GreenEngine::search(GreenThread& thread, Duration patience) {
  if (!std::exchange(thread.searching, true)) searching_.fetch_add(1);
  const Time deadline = Clock::now() + patience;
  Worker* suspect = nullptr;
  uint32_t suspectSwitches = 0;
  bool traffic = false;
  for (bool last = patience == Duration::zero();; last = Clock::now() >= deadline || displacedCount_.load() > 0) {
    if (Carrier* found = injected_.pop()) return found;
    if (suspect && suspect->switches.load() == suspectSwitches) {
      if (Carrier* found = suspect->next.exchange(nullptr)) return found;
    }
    suspect = nullptr;
    for (size_t i = 1; i < workers_.size(); ++i) {
      Worker& victim = workers_[(thread.slot + i) % workers_.size()];
      if (Carrier* found = victim.queue.pop()) return found;
      if (suspect || !victim.next.load()) continue;
      suspect = &victim;
      suspectSwitches = victim.switches.load();
      traffic = true;
    }
    if (last) break;
    spinUntil(kWorkerPause, [this] { return !injected_.empty(); });
  }
  if (traffic && watching_.load() == 0 && !std::exchange(thread.watching, true)) watching_.fetch_add(1);
  return nullptr;
}

/// False if there is work after all.
bool GreenEngine::releaseWorker(GreenThread& thread) {
  Worker& worker = *thread.worker;
  if (std::exchange(thread.searching, false)) searching_.fetch_sub(1);
  {
    const Guard guard(mutex_);
    const bool owed = worker.owesTurn.load();
    if (displaced_.empty() || !(owed || !hasQueued())) {
      worker.owesTurn.store(false);
      idleCount_.fetch_add(1);
      if (hasQueued() || worker.next.load()) {
        idleCount_.fetch_sub(1);
        // Submitters may have counted on it, so it has to pass the wake-up on if it finds more than one.
        thread.searching = true;
        searching_.fetch_add(1);
        return false;
      }
      idle_.push_back(&worker);
      watcher->onSlotsTaken(-1);
      worker.thread = nullptr;
      worker.runsUserCode.store(false);
      thread.worker = nullptr;
      return true;
    }
    thread.worker = nullptr;
    resumeOldest(worker);
  }
  if (hasQueued()) announce(true);
  return true;
}

}  // namespace ga
