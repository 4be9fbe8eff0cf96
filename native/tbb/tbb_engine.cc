#include "tbb/tbb_engine.h"

#include <dlfcn.h>

#include "core/sanitizer.h"
#include "tbb/application_threads.h"
#include "tbb/arena_engine.h"
#include "tbb/onetbb.h"
#include "tbb/turnstile.h"
#include "tbb/usher.h"
#include "tbb/worker_limit.h"

namespace ga {
namespace {

Turnstile& turnstile() {
  static auto* const instance = new Turnstile(tbb::info::default_concurrency());
  return *instance;
}

tbb::task_arena::constraints constraintsOf(const Shape& shape) {
  return tbb::task_arena::constraints()
      .set_numa_id(shape.numaNode)
      .set_core_type(shape.coreType)
      .set_max_threads_per_core(shape.threadsPerCore);
}

tbb::task_arena::priority priorityOf(const Shape& shape) {
  using Tbb = tbb::task_arena::priority;
  return std::array{Tbb::low, Tbb::normal, Tbb::high}[static_cast<size_t>(shape.priority)];
}

class TbbEngine final : public ArenaEngine {
 public:
  TbbEngine(const Shape& shape, std::atomic<Pressure>& pressure)
      : account_{shape, pressure, *this},
        arena_(constraintsOf(shape).set_max_concurrency(shape.maxConcurrency),
               static_cast<unsigned>(shape.reservedSlots), priorityOf(shape)),
        attendance_(arena_, shape) {}

  ~TbbEngine() noexcept override {
    awaitCarriers();
    threads_.join();
    happensAfter(this);
    const Guard guard(resuming_);
  }

  void launch(Ref<Carrier> carrier) override {
    // No worker ever joins such an arena.
    if (account_.shape.isAllReserved() && account_.shape.maxConcurrency > 1) {
      execute(std::move(carrier));
      return;
    }
    countCarriers(1);
    happensBefore(carrier.get());
    attendance_.expect();
    arena_.enqueue([this, leaked = carrier.leak()] { run(leaked); });
    attendance_.callWorker();
  }

  bool hasCarriers() override {
    const Guard guard(counting_);
    return carrierCount_ > 0;
  }

  size_t slot() const override { return static_cast<size_t>(tbb::this_task_arena::current_thread_index()); }

  void enter(Ref<Carrier> carrier) override { execute(std::move(carrier)); }

  bool prepareToEnter() override { return threads_.provide(1); }

  bool retryThread() override {
    if (!threads_.provide(0)) watcher->onNoThread();
    return true;
  }

  void park(Carrier& carrier) override {
    const Turnstile::Pass pass{&account_, carrier.isEntering()};
    turnstile().leave(pass);
    suspend([&](Carrier::Token token) { carrier.onParked(*this, token); });
    admit(pass);
  }

  void unpark(Carrier::Token token) override {
    happensBefore(this);
    // The carrier may end at once, and the engine with it.
    const Guard guard(resuming_);
    attendance_.expect();
    tbb::task::resume(static_cast<tbb::task::suspend_point>(token));
    // Such an arena gets its worker only for enqueued work, and its application thread may have left.
    if (account_.shape.totalSlots() > account_.shape.maxConcurrency) arena_.enqueue([] {});
    attendance_.callWorker();
  }

  void holdSlot(bool held) override {
    const Turnstile::Pass pass{&account_, false};
    held ? admit(pass) : turnstile().leave(pass);
  }

  void suspendStack(const std::function<void(Carrier::Token)>& onSuspended) override { suspend(onSuspended); }

  void wantWorkers(bool wanted) override {
    wanted ? attendance_.expect() : attendance_.arrive();
    if (wanted) attendance_.callWorker();
  }

  bool isUnrationed() override { return turnstile().isUnrationed(account_); }

 private:
  void execute(Ref<Carrier> carrier) {
    countCarriers(1);
    happensBefore(carrier.get());
    attendance_.expect();
    if (!threads_.run([this, leaked = carrier.leak()] { arena_.execute([this, leaked] { run(leaked); }); }))
      watcher->onNoThread();
  }

  void countCarriers(int change) {
    const Guard guard(counting_);
    const bool hadAny = std::exchange(carrierCount_, carrierCount_ + change) > 0;
    if (hadAny != (carrierCount_ > 0)) reserveWorkers(change * account_.shape.totalSlots());
    if (carrierCount_ == 0) deserted_.notifyAll();
  }

  /// Waiting in oneTBB would run tasks on the caller's stack, which a JavaScript thread cannot allow.
  void awaitCarriers() {
    const Guard guard(counting_);
    while (carrierCount_ > 0) deserted_.wait(counting_);
  }

  template <class Callback>
  void suspend(Callback callback) {
    tbb::task::suspend([&](tbb::task::suspend_point point) {
      callback(point);
      happensBefore(this);
    });
    happensAfter(this);
    attendance_.arrive();
  }

  void admit(Turnstile::Pass pass) {
    if (!turnstile().tryEnter(pass)) suspend([pass](Carrier::Token token) { turnstile().enterLater(pass, token); });
  }

  void run(Carrier* carrier) {
    happensAfter(carrier);
    happensAfter(&stackHandOver);
    attendance_.arrive();
    const Turnstile::Pass pass{&account_, carrier->isEntering()};
    admit(pass);
    Carrier::runAndRelease(carrier, *this);
    turnstile().leave(pass);
    countCarriers(-1);  // The engine may end at once.
  }

  Turnstile::Account account_;
  tbb::task_arena arena_;
  Attendance attendance_;
  Mutex counting_;
  int carrierCount_ GA_GUARDED_BY(counting_) = 0;
  Condition deserted_;
  Mutex resuming_;
  ApplicationThreads threads_;
};

class ParallelismLimit final : public Shared {
 public:
  explicit ParallelismLimit(int limit) : limit_(limit) { turnstile().addLimit(limit_); }
  ~ParallelismLimit() override { turnstile().removeLimit(limit_); }

 private:
  const int limit_;
};

}  // namespace

std::unique_ptr<Engine> makeTbbEngine(const Shape& shape, std::atomic<Pressure>& pressure) {
  allowWorkers(shape.totalSlots());
  return std::make_unique<TbbEngine>(shape, pressure);
}

Ref<Shared> limitParallelism(int limit) { return makeRef<ParallelismLimit>(limit); }

Topology findTopology() {
  // oneTBB finds tbbbind beside itself, but tbbbind looks for hwloc only in the system's folders.
  // Loading it from here also searches ours.
  [[maybe_unused]] static void* const hwloc = dlopen("libhwloc.so.15", RTLD_LAZY);
  Topology topology{tbb::info::numa_nodes(), tbb::info::core_types(), TBB_runtime_version()};
  // Without tbbbind, oneTBB lists a placeholder and ignores every constraint.
  if (topology.numaNodes.front() == Shape::kAny) return {{}, {}, topology.version};
  std::erase(topology.coreTypes, Shape::kAny);
  return topology;
}

int countCpus(const Shape& shape) { return tbb::info::default_concurrency(constraintsOf(shape)); }

}  // namespace ga
