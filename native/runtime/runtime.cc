#include "runtime/runtime.h"

#include "lane/lane.h"

namespace ga {

Runtime::Runtime(Engines engines)
    : engines_(std::move(engines)),
      green_(publish(makeScheduler(Scheduler::Kind::Green, {}, engines_.green), "green threads")),
      defaultArena_(publish(makeScheduler(Scheduler::Kind::Arena, {}, engines_.arena), "the default arena")) {
  asyncYield_.learn(Trait::DeclaredAsync);
}

Runtime::~Runtime() {
  timers_->discard();
  pool_.stopThreads();
  pool_.stopTrace();
  pool_.cancelQueued();
  // Results may refer to groups, which report here as they go, so this comes before any member does.
  for (const auto& lane : pool_.lanes()) lane->Client::detach();
  owner_.Client::detach();
  while (!failures_.take(true).empty()) {
  }
  timers_->discard();
}

void Runtime::dispose(Runtime* runtime) {
  std::unique_ptr<Runtime> owned(runtime);
  if (!owned->pool_.hasRunners()) return;
  std::thread([left = std::move(owned)] {
    while (left->pool_.hasRunners()) std::this_thread::sleep_for(kDisposalCheck);
  }).detach();
}

Ref<Scheduler> Runtime::makeScheduler(Scheduler::Kind kind, const Shape& shape, Scheduler::EngineFactory factory) {
  return makeRef<Scheduler>(kind, shape, std::move(factory), Scheduler::Commons{pool_, failures_, roster_, *timers_});
}

Ref<Scheduler> Runtime::publish(Ref<Scheduler> scheduler, std::string title) {
  constexpr uint64_t kBuiltIn = 2;
  scheduler->number = schedulersMade_.fetch_add(1) + 1;
  const char* const kind = scheduler->kind() == Scheduler::Kind::Debug ? "debug scheduler " : "arena ";
  scheduler->title = title.empty() ? kind + std::to_string(scheduler->number - kBuiltIn) : std::move(title);
  pool_.add(scheduler);
  return scheduler;
}

Ref<Scheduler> Runtime::makeArena(const Shape& shape, Chore setup) {
  if (shape.isConstrained()) hasConstrainedArenas_.store(true);
  Ref<Scheduler> arena = makeScheduler(Scheduler::Kind::Arena, shape, engines_.arena);
  if (setup.function) arena->setSetup(std::move(setup));
  return publish(std::move(arena));
}

// The director decides the order, so any engine will do for the one slot.
Ref<Scheduler> Runtime::makeDebugScheduler(std::optional<uint64_t> seed) {
  Ref<Scheduler> scheduler =
      makeScheduler(Scheduler::Kind::Debug, {.stackSize = green_->shape().stackSize}, engines_.green);
  scheduler->setSequencer(std::make_unique<Director>(*scheduler, seed, [this] { pool_.patrolSoon(); }));
  return publish(std::move(scheduler));
}

void Runtime::initialize(Scheduler& arena, Ref<Future> future) {
  // Counted before the check, so that `close` either waits for it or is seen here.
  future->listen(
      [held = Ref<Scheduler>(&arena), ticket = arena.visits().accept()](const Result&) { held->visits().end(ticket); });
  if (arena.isClosed()) {
    future->settle({});
    return;
  }
  arena.engine();
  pool_.warmUp(arena, std::move(future));
}

bool Runtime::start(const Options& options) {
  const bool mayReplace = options.isChosen && !hasChosenOptions_ && green_->isUnused() && defaultArena_->isUnused();
  if (running_ && !mayReplace) return false;
  running_ = true;
  hasChosenOptions_ = options.isChosen;
  pool_.setLimits(options.limits);
  green_->reshape({.maxConcurrency = options.workers,
                   .quantum = pool_.quantum(),
                   .stackSize = options.stackSize,
                   .mostStacks = options.mostStacks});
  defaultArena_->reshape({options.workers});
  functions_.forgetOverruns();
  owner_.admission().forgetQueueCredit();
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
  for (const auto& lane : pool_.lanes()) lane->seat.address.doorbell.ring();
}

}  // namespace ga
