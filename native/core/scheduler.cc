#include "core/scheduler.h"

namespace ga {

Engine& Scheduler::engine() {
  const Guard guard(engineMutex_);
  return startedEngine();
}

void Scheduler::launch(Ref<Carrier> carrier) {
  const Guard guard(engineMutex_);
  startedEngine().launch(std::move(carrier));
}

Engine& Scheduler::startedEngine() {
  if (engine_) return *engine_;
  engine_ = makeEngine_(shape_, pressure_);
  engine_->onPreemption = [this] { counters_.add(0, Counter::Preemptions); };
  return *engine_;
}

bool Scheduler::stopEngine() {
  const Guard guard(engineMutex_);
  if (crew.engineUsers.load() > 0) return false;
  engine_.reset();
  return true;
}

void Scheduler::setPaused(bool paused) {
  paused_.store(paused);
  if (paused) return;
  dispatcher_.offer(*this, {.async = true, .brief = false, .local = false});
  if (natives.size() > 0) dispatcher_.offerNative(*this);
}

void Scheduler::putBack(Task& task) {
  const bool shares = task.sharesLane();
  (shares ? async : synchronous).nested.push(task);  // It is taken next from there.
  dispatcher_.offer(*this, {shares, false, false});
}

void Scheduler::setLengthyAside() {
  for (Queues* kind : {&synchronous, &async}) {
    for (TaskQueue* queue : {&kind->nested, &kind->roots}) {
      for (Task* task : queue->takeLengthy()) kind->lengthy.push(*task);
    }
  }
}

void Scheduler::enqueue(Task& task, TaskQueue* local) {
  if (task.function().native()) {
    // A runner sees to its own children.
    const bool byRunner = natives.owns(local);
    (byRunner ? *local : natives.roots).push(task);
    if (!byRunner) dispatcher_.offerNative(*this);
    return;
  }
  const bool shares = task.sharesLane();
  const Dispatcher::Work work{shares, task.function().isBrief(), local && !shares};
  Queues& kind = shares ? async : synchronous;
  if (work.local) {
    local->push(task);
  } else if (task.function().isLengthy() && isPreemptive()) {
    kind.lengthy.push(task);
  } else {
    (task.isNested() ? kind.nested : kind.roots).push(task);
  }
  dispatcher_.offer(*this, work);
}

}  // namespace ga
