#include "lane/runtime.h"

#include "lane/lane.h"

namespace ga {

Runtime::Runtime(Engines engines)
    : engines_(std::move(engines)),
      green_(makeScheduler(Scheduler::Kind::Green, 1, engines_.green)),
      defaultArena_(makeArena(1)) {}

Runtime::~Runtime() {
  pool_.stopThreads();
  pool_.cancelQueued();
  // Results may refer to groups, which report here as they go, so this comes before any member does.
  for (size_t i = 0; i < pool_.seatCount(); ++i) pool_.lane(i).Client::detach();
  owner_.detach();
  while (!failures_.take(true).empty()) {
  }
}

Ref<Scheduler> Runtime::makeScheduler(Scheduler::Kind kind, int slots, Scheduler::EngineFactory factory) {
  Ref<Scheduler> scheduler = makeRef<Scheduler>(kind, slots, std::move(factory), pool_, failures_);
  pool_.add(scheduler);
  return scheduler;
}

bool Runtime::start(const Options& options) {
  if (running_) return false;
  running_ = true;
  green_->setSlots(options.workers);
  defaultArena_->setSlots(options.workers);
  pool_.setLimits(options.limits);
  return true;
}

void Runtime::stop() {
  pool_.stopThreads();
  running_ = false;
}

void Runtime::close(Scheduler& arena, Ref<Future> future) {
  arena.close();
  future->listen([this](const Result&) { pool_.sweepSoon(); });
  arena.ledger().whenEmpty(std::move(future));
}

void Runtime::prepareForExit() {
  exiting_.store(true);
  for (size_t i = 0; i < pool_.seatCount(); ++i) pool_.lane(i).doorbell().ring();
}

}  // namespace ga
