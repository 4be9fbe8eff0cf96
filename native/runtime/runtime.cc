#include "runtime/runtime.h"

#include "core/thread_limit.h"

namespace ga {

Runtime::Runtime(Engines engines)
    : engines_(std::move(engines)),
      green_(publish(makeScheduler(Scheduler::Kind::Green, {}, engines_.green), "green threads")),
      defaultArena_(publish(makeScheduler(Scheduler::Kind::Arena, {}, engines_.arena), "the default arena")) {
  asyncYield_.learn(Trait::DeclaredAsync);
}

Runtime::~Runtime() {
  declarations_.clear();
  timers_->discard();
  pool_.stopThreads();
  pool_.registry().stopTrace();
  for (const Ref<Scheduler>& scheduler : pool_.registry().list()) scheduler->endQueued({Outcome::Cancelled});
  pool_.warmUps().fail(nullptr, {Outcome::Cancelled});
  // Results may refer to groups, which report here as they go, so this comes before any member does.
  for (const auto& seat : pool_.seats().all()) seat->address.inbox.close();
  owner_.Client::detach();
  while (!failures_.take(true).empty()) {
  }
  timers_->discard();
}

void Runtime::dispose(Runtime* runtime) {
  std::unique_ptr<Runtime> owned(runtime);
  if (!owned->pool_.registry().hasRunners()) return;
  // Without a thread it is never freed.
  std::thread disposer = tryThread([left = owned.release()] {
    const std::unique_ptr<Runtime> last(left);
    while (left->pool_.registry().hasRunners()) std::this_thread::sleep_for(kDisposalCheck);
  });
  if (disposer.joinable()) disposer.detach();
}

Ref<Scheduler> Runtime::makeScheduler(Scheduler::Kind kind, const Shape& shape, Scheduler::EngineFactory factory) {
  return makeRef<Scheduler>(kind, shape, std::move(factory), Scheduler::Commons{pool_, failures_, roster_, *timers_});
}

Ref<Scheduler> Runtime::publish(Ref<Scheduler> scheduler, std::string title) {
  scheduler->number = schedulersMade_.fetch_add(1) + 1;
  const char* const kind = scheduler->kind() == Scheduler::Kind::Debug ? "debug scheduler " : "arena ";
  scheduler->title = title.empty() ? kind + std::to_string(scheduler->number - Registry::kBuiltIn) : std::move(title);
  pool_.registry().add(scheduler);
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
  arena.wake();
  arena.regainState();
  arena.engine();
  pool_.warmUps().add(arena, std::move(future));
}

bool Runtime::start(const Options& options) {
  const bool mayReplace = options.isChosen && !hasChosenOptions_ && green_->isUnused() && defaultArena_->isUnused();
  if (running_ && !mayReplace) return false;
  running_ = true;
  hasChosenOptions_ = options.isChosen;
  pool_.setLimits(options.limits, *green_);
  // With few lanes, those that async tasks took for speed could be missing for tasks that block.
  constexpr int kLeastLanesToSpend = 8;
  const int usualLanes = options.limits.usualLanes;
  green_->reshape({.maxConcurrency = options.workers,
                   .quantum = pool_.overruns().quantum(),
                   .stackSize = options.stackSize,
                   .mostStacks = options.mostStacks,
                   .lanesToComputeOn = usualLanes < kLeastLanesToSpend ? 0 : usualLanes / 2});
  defaultArena_->reshape({options.workers});
  functions_.forgetOverruns();
  owner_.admission().forgetQueueCredit();
  return true;
}

bool Runtime::startThreads() { return pool_.startMonitor() && timers_->start(); }

void Runtime::stop() {
  pool_.stopThreads();
  timers_->rest();
  running_ = false;
}

void Runtime::close(Scheduler& arena, Ref<Future> future) {
  arena.close();
  arena.wake();
  future->listen([this](const Result&) { pool_.patrolSoon(); });
  const Ref<Future> tasksEnded = makeRef<Future>();
  const Ref<Future> visitsEnded = makeRef<Future>();
  const Ref<Scheduler> closing(&arena);
  tasksEnded->listen([closing, visitsEnded](const Result&) { closing->visits().whenEmpty(visitsEnded); });
  visitsEnded->listen([this, closing, future = std::move(future)](const Result&) { pool_.disband(*closing, future); });
  arena.ledger().whenEmpty(tasksEnded);
}

}  // namespace ga
