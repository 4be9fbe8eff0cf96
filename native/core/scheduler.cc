#include "core/scheduler.h"

#include "core/thread_limit.h"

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

bool Scheduler::hasCarriers() {
  const Guard guard(engineMutex_);
  return engine_ && engine_->hasCarriers();
}

bool Scheduler::stopEngine() {
  const Guard guard(engineMutex_);
  if (crew.engineUsers.load() > 0) return false;
  engine_.reset();
  return true;
}

void Scheduler::stopIdleEngine() {
  const Guard guard(engineMutex_);
  if (engine_ && crew.engineUsers.load() == 0 && !engine_->hasCarriers()) engine_.reset();
}

bool Scheduler::prepareToEnter() {
  const Guard guard(engineMutex_);
  return startedEngine().prepareToEnter();
}

void Scheduler::onNoThread() {
  lacksThread_.store(true);
  dispatcher_.patrolSoon();
}

void Scheduler::retryThread() {
  lacksThread_.store(false);
  {
    const Guard guard(engineMutex_);
    if (!engine_ || engine_->retryThread()) return;
  }
  endQueued({Outcome::Limit, Message::ofText(kNoThread)});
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
  lanesToComputeOn_.store(shape.lanesToComputeOn);
}

void Scheduler::setPaused(bool paused) {
  paused_.store(paused);
  if (paused) return;
  dispatcher_.offer(*this, {.async = true, .brief = false, .local = false});
  companies.callAll();
  dispatcher_.patrolSoon();
  if (natives.size() > 0) dispatcher_.offerNative(*this);
  if (held.size() > 0) dispatcher_.noteShortage();
}

void Scheduler::putBack(Task& task) {
  const bool shares = sharesAnyLane(task);
  Queues& queues = shares ? async : synchronous;
  // Either way it is taken next, but own lanes promise an order, which a fair pick of a root would break.
  if (hasOwnLanes() && task.hasTicket()) {
    queues.roots.push(task, TaskQueue::End::Oldest);
  } else {
    queues.nested.push(task);
  }
  dispatcher_.offer(*this, {shares, false, false});
}

void Scheduler::endQueued(const Result& result, const std::function<bool(const TaskQueue&)>& applies) {
  // All are taken first, to spare those that are started in answer to these.
  std::vector<Task*> taken;
  visitQueues([&](TaskQueue& queue) {
    if (applies && !applies(queue)) return;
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

void Scheduler::loseState(const std::string& cause) {
  const Result lost{Outcome::LaneLost, Message::ofText("its arena's only lane has ended, and its state with it. Call "
                                                       "initialize() to start afresh. The lane ended because " +
                                                       cause)};
  {
    const Guard guard(lostStateMutex_);
    lostState_ = lost;
    hasLostState_.store(true);
  }
  endQueued(lost, [this](const TaskQueue& queue) { return &queue == &async.roots || &queue == &synchronous.roots; });
}

bool Scheduler::refuse(Task& task) {
  Result lost;
  {
    const Guard guard(lostStateMutex_);
    lost = lostState_;
  }
  task.end(std::move(lost));
  return true;
}

void Scheduler::setAside(const Function& function, size_t least) {
  const auto isCall = [&](const Task& task) { return &task.function() == &function; };
  for (TaskQueue* queue : {&synchronous.nested, &synchronous.roots}) {
    for (Task* task : queue->takeThose(isCall, least)) lengthy.push(*task);
  }
}

bool Scheduler::offerToCompany(Task& task, int leastHosts) {
  if (!companies.offer(companyOf(task), task, leastHosts)) return false;
  dispatcher_.patrolSoon();
  return true;
}

void Scheduler::enqueue(Task& task, TaskQueue* local) {
  if (task.function().native()) {
    // A runner sees to its own children.
    const bool byRunner = natives.owns(local);
    (byRunner ? *local : natives.roots).push(task);
    if (!byRunner) dispatcher_.offerNative(*this);
    return;
  }
  if (refuseIfStateIsLost(task)) return;
  if (!task.sharesLane()) {
    push(task, false, local);
  } else if (!companyOf(task)) {
    push(task, true, nullptr);
  } else {
    enqueueInCompany(task);
  }
}

/// A call that may compute is better off on a lane of its own, and any other with the lanes that its company has.
void Scheduler::enqueueInCompany(Task& task) {
  const Companies::Key key = companyOf(task);
  if (key.function && companies.offerToBatch(key, task)) {
    dispatcher_.patrolSoon();
  } else if (!offerToCompany(task, key.function ? lanesToComputeOn() : 1)) {
    enqueueForEmptyLane(task);
  }
}

void Scheduler::push(Task& task, bool isAsync, TaskQueue* local) {
  const Dispatcher::Work work{isAsync, task.function().isBrief(), local != nullptr};
  // This far down it is probably a link of a chain, whose thief would gain nothing and tie up one more lane.
  constexpr uint32_t kChainDepth = 1000;
  if (local && task.depth() > kChainDepth) {
    local->push(task);
    dispatcher_.patrolSoon();
    return;
  }
  Queues& kind = isAsync ? async : synchronous;
  if (local) {
    local->push(task);
  } else if (!isAsync && task.function().isLengthy() && isPreemptive()) {
    lengthy.push(task);
  } else {
    // Lanes that keep state get the tasks from outside in the order they were sent.
    const bool depthFirst = task.isNested() && !(hasOwnLanes() && task.hasTicket());
    (depthFirst ? kind.nested : kind.roots).push(task);
  }
  dispatcher_.offer(*this, work);
}

}  // namespace ga
