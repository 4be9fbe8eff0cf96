#include "lane/runtime.h"

#include "lane/lane.h"

namespace ga {

Runtime::Runtime(Engines engines)
    : engines_(std::move(engines)),
      green_(makeScheduler(Scheduler::Kind::Green, {}, engines_.green)),
      defaultArena_(makeArena({})) {
  asyncYield_.learn(Trait::DeclaredAsync);
}

Runtime::~Runtime() {
  timers_->discard();
  pool_.stopThreads();
  pool_.cancelQueued();
  // Results may refer to groups, which report here as they go, so this comes before any member does.
  for (size_t i = 0; i < pool_.seatCount(); ++i) pool_.lane(i).Client::detach();
  owner_.Client::detach();
  while (!failures_.take(true).empty()) {
  }
  timers_->discard();
}

void Runtime::dispose(Runtime* runtime) {
  std::unique_ptr<Runtime> owned(runtime);
  if (!owned->pool_.hasRunners()) return;
  std::thread([left = std::move(owned)] {
    constexpr Duration kInterval = 100ms;
    while (left->pool_.hasRunners()) std::this_thread::sleep_for(kInterval);
  }).detach();
}

Ref<Scheduler> Runtime::makeScheduler(Scheduler::Kind kind, const Shape& shape, Scheduler::EngineFactory factory) {
  Ref<Scheduler> scheduler = makeRef<Scheduler>(kind, shape, std::move(factory), pool_, failures_, *timers_);
  pool_.add(scheduler);
  return scheduler;
}

Ref<Scheduler> Runtime::makeArena(const Shape& shape) {
  if (shape.isConstrained()) hasConstrainedArenas_.store(true);
  return makeScheduler(Scheduler::Kind::Arena, shape, engines_.arena);
}

// The director decides the order, so any engine will do for the one slot.
Ref<Scheduler> Runtime::makeDebugScheduler(std::optional<uint64_t> seed) {
  Ref<Scheduler> scheduler = makeRef<Scheduler>(Scheduler::Kind::Debug, Shape{.stackSize = green_->shape().stackSize},
                                                engines_.green, pool_, failures_, *timers_);
  scheduler->setSequencer(std::make_unique<Director>(*scheduler, seed, [this] { pool_.patrolSoon(); }));
  pool_.add(scheduler);
  return scheduler;
}

void Runtime::initialize(Scheduler& arena, Ref<Future> future) {
  if (!arena.isClosed()) arena.engine();
  pool_.warmUp(arena.isClosed() ? 0 : arena.slots() - arena.crew.serving.load(), std::move(future));
}

bool Runtime::start(const Options& options) {
  if (running_) return false;
  running_ = true;
  pool_.setLimits(options.limits);
  green_->reshape({.maxConcurrency = options.workers,
                   .quantum = pool_.quantum(),
                   .stackSize = options.stackSize,
                   .mostStacks = options.mostStacks});
  defaultArena_->reshape({options.workers});
  functions_.forgetOverruns();
  return true;
}

void Runtime::stop() {
  pool_.stopThreads();
  timers_->rest();
  running_ = false;
}

void Runtime::close(Scheduler& arena, Ref<Future> future) {
  arena.close();
  future->listen([this](const Result&) { pool_.patrolSoon(); });
  const Ref<Future> tasksEnded = makeRef<Future>();
  tasksEnded->listen([closing = Ref<Scheduler>(&arena), future = std::move(future)](const Result&) {
    closing->visits().whenEmpty(future);
  });
  arena.ledger().whenEmpty(tasksEnded);
}

void Runtime::prepareForExit() {
  exiting_.store(true);
  for (size_t i = 0; i < pool_.seatCount(); ++i) pool_.lane(i).doorbell().ring();
}

}  // namespace ga
