#pragma once

// The inside of the green engine. Three nouns:
//
//   fiber:  a stack, on which one carrier after another runs.
//   worker: a slot, with the queue of the carriers that were made ready in it.
//   thread: a pthread. It runs fibers while it has a worker, and is a spare otherwise.
//
// A thread loses its worker only by preemption, and is then displaced: it keeps its fiber.

#include <memory>
#include <thread>
#include <vector>

#include "core/engine.h"
#include "core/list.h"
#include "core/monitor.h"
#include "core/shape.h"
#include "green/context.h"
#include "green/cpu_alarm.h"
#include "green/run_queue.h"
#include "green/stack_pool.h"

namespace ga {

class GreenEngine;
struct GreenThread;

/// It lies at the top of its own stack, in the one page that a sleeping task needs anyway.
struct Fiber {
  explicit Fiber(std::span<std::byte> whole) : memory(whole), context(whole.first(whole.size() - sizeof(Fiber))) {}

  const std::span<std::byte> memory;
  Context context;
  bool started = false;
  /// Holds a reference, from the launch to the end.
  Carrier* carrier = nullptr;
  GreenThread* thread = nullptr;
  Fiber* nextSpare = nullptr;
};

struct Worker {
  RunQueue queue;
  /// The carrier that was made ready last. It runs next, since whoever woke it is likely to block.
  std::atomic<Carrier*> next{nullptr};
  /// Changes whenever another carrier runs.
  std::atomic<uint32_t> switches{0};
  std::atomic<bool> runsUserCode{false};
  /// Its next turn is a displaced thread's.
  std::atomic<bool> owesTurn{false};
  // For its thread alone.
  unsigned picks = 0;
  Fiber* spareFibers = nullptr;
  size_t spareCount = 0;

  // Guarded by the engine's mutex.
  alignas(kCacheLine) GreenThread* thread = nullptr;
  /// What the monitor has last seen of `switches`, and since when.
  uint32_t seenSwitches = 0;
  Time since;
  /// Its carrier has been preempted before, and so has no fresh quantum.
  bool isResumed = false;
  Time protectedUntil;
  Time lastTurn;
};

struct GreenThread : Station {
  /// What becomes of the fiber that has just been left, once its registers are saved.
  enum class After : uint8_t { Nothing, Park, Requeue, Recycle };

  explicit GreenThread(GreenEngine& owner) : engine(owner) {}

  GreenEngine& engine;
  /// Its own. Others write it under the mutex, while the thread is a spare or its mode is Revoked.
  Worker* worker = nullptr;
  // Its own.
  Context* home = nullptr;
  Fiber* running = nullptr;
  Fiber* left = nullptr;
  After after = After::Nothing;
  /// Taken from a queue, for the thread's own stack to deal with.
  Carrier* picked = nullptr;
  /// It is counted in `searching_` or in `watching_`.
  bool searching = false;
  bool watching = false;
  /// Set before the thread first runs a fiber.
  CpuAlarm* alarm = nullptr;

  // Guarded by the engine's mutex.
  Condition wakeUp;
  Link<GreenThread> link;
  std::thread handle;
};

/// Null on any other thread. Never inlined, so that no caller keeps the address across a switch.
GreenThread* currentGreenThread();

class GreenEngine final : public Engine {
 public:
  GreenEngine(const Shape& shape, std::atomic<Pressure>& pressure);
  ~GreenEngine() override;

  void launch(Ref<Carrier> carrier) override;
  bool prepareToEnter() override;
  bool retryThread() override;
  void park(Carrier& carrier) override;
  void unpark(Carrier::Token token) override;
  void yield(Carrier& carrier) override;
  void checkIn(Carrier& carrier, bool revoked) override;

  bool hasCarriers() override { return carriers_.load() > 0; }
  bool hasWaiting() const override { return hasQueued() || displacedCount_.load() > 0; }
  int slotsOfUserCode() const override;

  size_t stackSize() const { return shape_.stackSize; }
  /// From the signal handler of a thread that may have been displaced.
  void onAlarm(GreenThread& thread);

 private:
  using Threads = List<GreenThread, &GreenThread::link>;

  // Queues and fibers: green_engine.cc.
  [[noreturn]] static void runFiber(void* argument);
  Worker* ownWorker();
  void push(Carrier& carrier, Worker* own);
  void announce(bool urgent);
  bool hasQueued() const;
  Carrier* find(Worker& worker);
  void run(GreenThread& thread, Carrier& carrier);
  static void install(GreenThread& thread, Fiber& fiber);
  void leave(GreenThread& thread, Carrier* next, GreenThread::After after);
  void afterSwitch(GreenThread& thread);
  Fiber* takeFiber(Worker& worker, const Carrier& carrier);
  void recycle(Worker* worker, Fiber& fiber);
  [[gnu::noinline]] void destroy(Fiber& fiber);
  [[gnu::noinline]] void noteEnd();

  // Threads: green_threads.cc.
  [[gnu::noinline]] void wakeWorker();
  bool startThread(Worker* worker);
  bool hasThread();
  void keepSpare();
  void runThread(GreenThread& thread);
  bool awaitWorker(GreenThread& thread, bool isNewSpare);
  void serve(GreenThread& thread);
  Carrier* search(GreenThread& thread, Duration patience);
  bool releaseWorker(GreenThread& thread);
  Worker* takeIdleWorker() GA_REQUIRES(mutex_);
  void assign(Worker& worker, GreenThread& thread) GA_REQUIRES(mutex_);

  // Preemption: green_preemption.cc.
  [[gnu::noinline]] void prepareForUserCode();
  Monitor::Report patrol();
  bool watch(Worker& worker, Time now, bool mayTakeInjected) GA_REQUIRES(mutex_);
  void resume(Worker& worker, GreenThread& thread) GA_REQUIRES(mutex_);
  void resumeOldest(Worker& worker) GA_REQUIRES(mutex_);

  const Shape shape_;
  std::atomic<Pressure>& pressure_;
  StackPool stacks_;
  std::vector<Worker> workers_;
  /// From threads that are not this engine's.
  RunQueue injected_;
  /// Launched and not yet ended.
  alignas(kCacheLine) std::atomic<size_t> carriers_{0};
  /// Other threads that are inside `unpark`.
  std::atomic<int> visitors_{0};
  alignas(kCacheLine) std::atomic<int> searching_{0};
  std::atomic<int> watching_{0};
  /// The sizes of the lists below.
  std::atomic<int> idleCount_{0};
  std::atomic<int> displacedCount_{0};
  std::atomic<bool> hasUserCode_{false};
  std::atomic<bool> stopping_{false};

  /// Nothing allocates under it: a displaced thread may be holding malloc's lock.
  alignas(kCacheLine) Mutex mutex_;
  Condition drained_;
  std::vector<Worker*> idle_ GA_GUARDED_BY(mutex_);
  Threads spares_ GA_GUARDED_BY(mutex_);
  Threads displaced_ GA_GUARDED_BY(mutex_);
  std::vector<std::unique_ptr<GreenThread>> threads_ GA_GUARDED_BY(mutex_);
  /// Including those that are not in `threads_` yet, and of those the ones that will be spares.
  size_t threadCount_ GA_GUARDED_BY(mutex_) = 0;
  int sparesStarting_ GA_GUARDED_BY(mutex_) = 0;
  bool stopped_ GA_GUARDED_BY(mutex_) = false;

  Monitor monitor_{[this] { return patrol(); }};
};

}  // namespace ga
