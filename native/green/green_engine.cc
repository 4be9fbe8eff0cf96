// A worker is running, or asleep.
//
//   submitter: push, then read the number of sleepers; if there is one, wake it.
//   worker:    count itself as a sleeper, look at every queue once more, then sleep.
//
// Both orders are sequentially consistent, so the worker sees the push or the submitter sees the
// sleeper. A wake-up is a permit under the mutex, so it cannot fall between the look and the sleep.
// A submitter pays for none of this while every worker is busy.

#include "green/green_engine.h"

#include <algorithm>
#include <thread>
#include <vector>

#include "green/context.h"
#include "green/run_queue.h"
#include "green/stack.h"

namespace ga {
namespace {

class GreenEngine;

/// A stack that runs one carrier after another.
struct Fiber {
  Fiber(GreenEngine& owner, size_t stackSize)
      : engine(owner), stack(stackSize), context(stack.usable(), &Fiber::main, this) {}

  [[noreturn]] static void main(void* self);

  GreenEngine& engine;
  Stack stack;
  Context context;
  /// Null once it has ended.
  Ref<Carrier> carrier;
  /// The context of the worker that is running the fiber.
  Context* home = nullptr;
};

/// A carrier that has not started, and so has no stack yet, or a fiber to resume.
struct Runnable {
  Ref<Carrier> fresh;
  std::unique_ptr<Fiber> parked;
};

struct Worker {
  explicit Worker(GreenEngine& owner, size_t position) : engine(owner), index(position) {}

  GreenEngine& engine;
  const size_t index;
  RunQueue<Runnable> queue;
  // The worker's own.
  Fiber* running = nullptr;
  unsigned picks = 0;
  std::vector<std::unique_ptr<Fiber>> spareFibers;
};

thread_local Worker* threadWorker = nullptr;

// Never inlined, so that no caller keeps the variable's address across a switch.
[[gnu::noinline]] Worker* currentWorker() {
  __asm__ volatile("");
  return threadWorker;
}

class GreenEngine final : public Engine {
 public:
  GreenEngine(int workers, size_t stackSize) : stackSize_(stackSize) {
    for (int i = 0; i < workers; ++i) workers_.push_back(std::make_unique<Worker>(*this, workers_.size()));
    sleepers_.store(workers);  // A worker that has no thread yet counts as asleep.
  }

  ~GreenEngine() override {
    std::vector<std::thread> threads;
    {
      const Guard guard(mutex_);
      stopping_.store(true);
      while (carriers_.load() > 0) drained_.wait(mutex_);
      stopped_ = true;
      threads.swap(threads_);
      wakeUp_.notifyAll();
    }
    for (std::thread& thread : threads) thread.join();
  }

  void launch(Ref<Carrier> carrier) override {
    carriers_.fetch_add(1);
    submit({std::move(carrier), nullptr});
  }

  void park(Carrier& /*carrier*/) override {
    Fiber& fiber = *currentWorker()->running;
    fiber.context.switchTo(*fiber.home);
  }

  void unpark(Carrier::Token token) override { submit({nullptr, std::unique_ptr<Fiber>(static_cast<Fiber*>(token))}); }

 private:
  /// Every so often a worker takes the oldest work there is, so that newer work cannot starve it.
  static constexpr unsigned kFairPickInterval = 61;
  static constexpr size_t kMostSpareFibers = 64;

  void submit(Runnable runnable) {
    Worker* worker = currentWorker();
    (worker && &worker->engine == this ? worker->queue : injected_).push(std::move(runnable));
    if (sleepers_.load() > 0) wakeOne();
  }

  void wakeOne() {
    {
      const Guard guard(mutex_);
      if (sleepers_.load() == 0 || stopped_) return;
      const size_t unstarted = workers_.size() - threads_.size();
      if (static_cast<size_t>(sleepers_.fetch_sub(1)) == unstarted) {
        threads_.emplace_back([this, &worker = *workers_[threads_.size()]] { work(worker); });
        return;
      }
      ++permits_;
    }
    wakeUp_.notifyOne();
  }

  void work(Worker& worker) {
    threadWorker = &worker;
    Context home;
    do {
      for (Runnable next; find(worker, next);) run(worker, home, std::move(next));
    } while (sleep());
  }

  bool find(Worker& worker, Runnable& found) {
    if (++worker.picks % kFairPickInterval == 0) {
      const bool injectedFirst = worker.picks % 2 == 0;
      if ((injectedFirst ? injected_ : worker.queue).popOldest(found)) return true;
    }
    if (worker.queue.popNewest(found) || injected_.popOldest(found)) return true;
    for (size_t i = 1; i < workers_.size(); ++i) {
      if (workers_[(worker.index + i) % workers_.size()]->queue.popOldest(found)) return true;
    }
    return false;
  }

  bool hasWork() const {
    return !injected_.empty() ||
           std::ranges::any_of(workers_, [](const auto& worker) { return !worker->queue.empty(); });
  }

  /// False when the engine has stopped.
  bool sleep() {
    const Guard guard(mutex_);
    sleepers_.fetch_add(1);
    if (hasWork()) {
      sleepers_.fetch_sub(1);
      return true;
    }
    while (permits_ == 0 && !stopped_) wakeUp_.wait(mutex_);
    if (stopped_) return false;
    --permits_;
    return true;
  }

  void run(Worker& worker, Context& home, Runnable runnable) {
    std::unique_ptr<Fiber> fiber = std::move(runnable.parked);
    if (!fiber) {
      fiber = takeFiber(worker);
      fiber->carrier = std::move(runnable.fresh);
    }
    fiber->home = &home;
    worker.running = fiber.get();
    home.switchTo(fiber->context);
    if (const Ref<Carrier> parked = fiber->carrier) {
      parked->onParked(*this, fiber.release());
      return;
    }
    if (worker.spareFibers.size() < kMostSpareFibers) worker.spareFibers.push_back(std::move(fiber));
    if (carriers_.fetch_sub(1) == 1 && stopping_.load()) {
      const Guard guard(mutex_);
      drained_.notifyOne();
    }
  }

  std::unique_ptr<Fiber> takeFiber(Worker& worker) {
    if (worker.spareFibers.empty()) return std::make_unique<Fiber>(*this, stackSize_);
    std::unique_ptr<Fiber> fiber = std::move(worker.spareFibers.back());
    worker.spareFibers.pop_back();
    return fiber;
  }

  const size_t stackSize_;
  std::vector<std::unique_ptr<Worker>> workers_;
  /// From threads that are not workers, first in first out.
  RunQueue<Runnable> injected_;
  /// Launched and not yet ended.
  std::atomic<size_t> carriers_{0};
  /// Written under the mutex.
  std::atomic<int> sleepers_{0};
  std::atomic<bool> stopping_{false};

  Mutex mutex_;
  Condition wakeUp_;
  Condition drained_;
  std::vector<std::thread> threads_ GA_GUARDED_BY(mutex_);
  int permits_ GA_GUARDED_BY(mutex_) = 0;
  bool stopped_ GA_GUARDED_BY(mutex_) = false;
};

void Fiber::main(void* self) {
  Fiber& fiber = *static_cast<Fiber*>(self);
  for (;;) {
    fiber.carrier->run(fiber.engine);
    fiber.carrier = nullptr;
    fiber.context.switchTo(*fiber.home);
  }
}

}  // namespace

std::unique_ptr<Engine> makeGreenEngine(int workers, size_t stackSize) {
  return std::make_unique<GreenEngine>(workers, stackSize);
}

}  // namespace ga
