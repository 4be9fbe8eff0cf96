// Where ready carriers go, and how a thread gets from one fiber to the next. A fiber that parks or
// yields switches straight to the next, which then finishes what could not be done before the
// registers were saved.

#include "green/green_engine.h"

#include <algorithm>
#include <new>

#include "core/check.h"
#include "green/workers.h"

namespace ga {
namespace {

using After = GreenThread::After;

/// Every so often a worker looks at its queues in another order, so that none starves.
constexpr unsigned kFairPickInterval = 61;
constexpr size_t kMostSpareFibers = 512;

Fiber* fiberOf(const Carrier& carrier) { return static_cast<Fiber*>(carrier.stack); }

Carrier* takeNext(Worker& worker) {
  // Relaxed: it only saves the exchange.
  return worker.next.load(std::memory_order_relaxed) ? worker.next.exchange(nullptr) : nullptr;
}

}  // namespace

void GreenEngine::launch(Ref<Carrier> carrier) {
  carriers_.fetch_add(1);
  if (carrier->runsUserCode && !hasUserCode_.load()) prepareForUserCode();
  push(*carrier.leak(), ownWorker());
}

[[gnu::flatten]] void GreenEngine::unpark(Carrier::Token token) {
  Carrier& carrier = *static_cast<Carrier*>(token);
  Worker* const own = ownWorker();
  if (!own) {
    // The carrier may end at once, and the engine with it.
    visitors_.fetch_add(1);
    push(carrier, nullptr);
    visitors_.fetch_sub(1);
  } else if (Carrier* earlier = own->next.exchange(&carrier)) {
    push(*earlier, own);
  } else {
    announce(false);
  }
}

Worker* GreenEngine::ownWorker() {
  GreenThread* const thread = currentGreenThread();
  return thread && &thread->engine == this ? thread->worker : nullptr;
}

void GreenEngine::push(Carrier& carrier, Worker* own) {
  (own ? own->queue : injected_).push(carrier);
  announce(true);
}

void GreenEngine::announce(bool urgent) {
  if (idleCount_.load() > 0 && searching_.load() == 0 && (urgent || watching_.load() == 0)) wakeWorker();
  if (hasUserCode_.load(std::memory_order_relaxed)) monitor_.arm();  // Relaxed: set before such a carrier is pushed.
}

bool GreenEngine::hasQueued() const {
  return !injected_.empty() ||
         std::ranges::any_of(workers_, [](const Worker& worker) { return !worker.queue.empty(); });
}

int GreenEngine::slotsOfUserCode() const {
  return static_cast<int>(
      std::ranges::count_if(workers_, [](const Worker& worker) { return worker.runsUserCode.load(); }));
}

Carrier* GreenEngine::find(Worker& worker) {
  if (worker.owesTurn.load(std::memory_order_relaxed)) return nullptr;  // Relaxed: the monitor keeps asking.
  Carrier* found = nullptr;
  if (++worker.picks % kFairPickInterval == 0) found = worker.picks % 2 == 0 ? worker.queue.pop() : takeNext(worker);
  if (!found) found = injected_.pop();
  if (!found) found = takeNext(worker);
  return found ? found : worker.queue.pop();
}

[[gnu::flatten]] void GreenEngine::park(Carrier& carrier) {
  GreenThread& thread = *fiberOf(carrier)->thread;
  leave(thread, find(*thread.worker), After::Park);
}

void GreenEngine::yield(Carrier& carrier) {
  GreenThread& thread = *fiberOf(carrier)->thread;
  Carrier* const next = find(*thread.worker);
  if (next || thread.worker->owesTurn.load(std::memory_order_relaxed)) leave(thread, next, After::Requeue);
}

/// From a fiber. It comes back when its carrier runs again, perhaps on another thread.
void GreenEngine::leave(GreenThread& thread, Carrier* next, After after) {
  Fiber& fiber = *thread.running;
  thread.left = &fiber;
  thread.after = after;
  if (next && next->runsUserCode && next->stack) {
    install(thread, *fiberOf(*next));
    fiber.context.switchTo(fiberOf(*next)->context);
  } else {
    thread.picked = next;
    thread.running = nullptr;
    fiber.context.switchTo(*thread.home);
  }
  afterSwitch(*fiber.thread);
}

// Relaxed: the monitor only samples these.
void GreenEngine::install(GreenThread& thread, Fiber& fiber) {
  Worker& worker = *thread.worker;
  worker.switches.store(worker.switches.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  worker.runsUserCode.store(fiber.carrier->runsUserCode, std::memory_order_relaxed);
  thread.asked.store(false, std::memory_order_relaxed);
  thread.running = &fiber;
  fiber.thread = &thread;
  fiber.carrier->station = &thread;
}

void GreenEngine::afterSwitch(GreenThread& thread) {
  const After after = std::exchange(thread.after, After::Nothing);
  if (after == After::Park) {
    Carrier& parked = *thread.left->carrier;
    // A runner touches nothing of its own once it can be resumed. Any other carrier might.
    const Ref<Carrier> alive(parked.runsUserCode ? nullptr : &parked);
    parked.onParked(*this, &parked);
  } else if (after == After::Requeue) {
    (thread.worker ? thread.worker->queue : injected_).push(*thread.left->carrier);
    // Two carriers that only yield to each other gain nothing from a wake-up each time.
    announce(!thread.worker);
  } else if (after == After::Recycle) {
    recycle(thread.worker, *thread.left);
    noteEnd();
  }
}

/// From the thread's own stack.
void GreenEngine::run(GreenThread& thread, Carrier& carrier) {
  Worker& worker = *thread.worker;
  if (!carrier.stack) {
    Fiber* const fresh = takeFiber(worker, carrier);
    if (!fresh) {
      Ref<Carrier>::adopt(&carrier)->onNoStack(*this);
      noteEnd();
      return;
    }
    fresh->carrier = &carrier;
    carrier.stack = fresh;
  }
  // This carrier will keep the thread for long, and nothing can preempt it.
  if (!carrier.runsUserCode) {
    if (Carrier* next = takeNext(worker)) worker.queue.push(*next);
    if (!worker.queue.empty()) announce(true);
  }

  Fiber& fiber = *fiberOf(carrier);
  install(thread, fiber);
  if (std::exchange(fiber.started, true)) {
    thread.home->switchTo(fiber.context);
  } else {
    thread.home->start(fiber.context, runFiber, &fiber);
  }
  afterSwitch(thread);
}

void GreenEngine::runFiber(void* argument) {
  Fiber& fiber = *static_cast<Fiber*>(argument);
  for (GreenEngine& engine = fiber.thread->engine;;) {
    Carrier::runAndRelease(fiber.carrier, engine);
    fiber.carrier = nullptr;
    engine.leave(*fiber.thread, nullptr, After::Recycle);
  }
}

Fiber* GreenEngine::takeFiber(Worker& worker, const Carrier& carrier) {
  if (worker.spareFibers) {
    --worker.spareCount;
    return std::exchange(worker.spareFibers, worker.spareFibers->nextSpare);
  }
  const std::span<std::byte> memory = stacks_.take(!carrier.runsUserCode);
  return memory.empty() ? nullptr : new (memory.last(sizeof(Fiber)).data()) Fiber(memory);
}

void GreenEngine::recycle(Worker* worker, Fiber& fiber) {
  if (!worker || worker->spareCount == kMostSpareFibers || stacks_.isScarce()) {
    destroy(fiber);
    return;
  }
  ++worker->spareCount;
  fiber.nextSpare = std::exchange(worker->spareFibers, &fiber);
}

void GreenEngine::destroy(Fiber& fiber) {
  const std::span<std::byte> memory = fiber.memory;
  fiber.~Fiber();
  stacks_.give(memory);
}

void GreenEngine::noteEnd() {
  if (carriers_.fetch_sub(1) > 1 || !stopping_.load()) return;
  const Guard guard(mutex_);
  drained_.notifyAll();
}

std::unique_ptr<Engine> makeGreenEngine(const Shape& shape, std::atomic<Pressure>& pressure) {
  return std::make_unique<GreenEngine>(shape, pressure);
}

}  // namespace ga
