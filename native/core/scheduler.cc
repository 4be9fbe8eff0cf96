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
  engine_->watcher = this;
  return *engine_;
}

void Scheduler::onPreemption(size_t slot) {
  counters_.add(0, Counter::Preemptions);
  if (!timeline_.isOn()) return;
  timeline_.mark(slot, "preemption");
  timeline_.clear(slot, nullptr);
}

void Scheduler::onResumption(size_t slot, const Carrier& carrier) {
  if (timeline_.isOn()) timeline_.showIfTracked(slot, {&carrier, carrier.label(), carrier.taskId()});
}

bool Scheduler::stopEngine() {
  const Guard guard(engineMutex_);
  if (crew.engineUsers.load() > 0) return false;
  engine_.reset();
  return true;
}

bool Scheduler::isUnused() {
  const Guard guard(engineMutex_);
  return !engine_ && ledger_.isEmpty();
}

void Scheduler::reshape(const Shape& shape) {
  const Guard guard(engineMutex_);
  if (engine_) return;
  shape_ = shape;
  slots_.store(shape.taskSlots());
}

void Scheduler::setPaused(bool paused) {
  paused_.store(paused);
  if (paused) return;
  dispatcher_.offer(*this, {.async = true, .brief = false, .local = false});
  if (natives.size() > 0) dispatcher_.offerNative(*this);
  if (held.size() > 0) dispatcher_.noteShortage();
}

void Scheduler::putBack(Task& task) {
  const bool shares = task.sharesLane();
  Queues& queues = shares ? async : synchronous;
  // Either way it is taken next, but own lanes promise an order, which a fair pick of a root would break.
  if (hasOwnLanes() && task.hasTicket()) {
    queues.roots.push(task, TaskQueue::End::Oldest);
  } else {
    queues.nested.push(task);
  }
  dispatcher_.offer(*this, {shares, false, false});
}

void Scheduler::endQueued(const Result& result, const std::function<bool(const TaskQueue&, bool isAsync)>& applies) {
  // All are taken first, to spare those that are started in answer to these.
  std::vector<Task*> taken;
  visitQueues([&](TaskQueue& queue, bool isAsync) {
    if (applies && !applies(queue, isAsync)) return;
    while (Task* task = queue.pop(TaskQueue::End::Oldest, *this)) taken.push_back(task);
  });
  for (Task* task : taken) task->end(Result(result));
}

bool Scheduler::tryAddPending() {
  for (int64_t pending = pending_.load(); pending < maxPending_;) {
    if (pending_.compare_exchange_weak(pending, pending + 1)) return true;
  }
  return false;
}

void Scheduler::noteLostState(const Result& cause) {
  const Guard guard(lostStateMutex_);
  lostState_ = cause;
  hasLostState_.store(true);
}

bool Scheduler::takeLostStateSlowly(Result& cause) {
  const Guard guard(lostStateMutex_);
  cause = lostState_;
  return hasLostState_.exchange(false);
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
    // Lanes that keep state get the tasks from outside in the order they were sent.
    const bool depthFirst = task.isNested() && !(hasOwnLanes() && task.hasTicket());
    (depthFirst ? kind.nested : kind.roots).push(task);
  }
  dispatcher_.offer(*this, work);
}

}  // namespace ga
