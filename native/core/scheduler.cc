#include "core/scheduler.h"

namespace ga {

Engine& Scheduler::engine() {
  const Guard guard(engineMutex_);
  if (!engine_) engine_ = makeEngine_(slots());
  return *engine_;
}

bool Scheduler::stopEngine() {
  const Guard guard(engineMutex_);
  if (crew.engineUsers.load() > 0) return false;
  engine_.reset();
  return true;
}

void Scheduler::submit(Task& task, TaskQueue* local) {
  const bool shares = task.sharesLane();
  const Dispatcher::Work work{shares, task.function().isBrief(), local && !shares};
  Queues& kind = shares ? async : synchronous;
  if (work.local) {
    local->push(task);
  } else {
    (task.isNested() ? kind.nested : kind.roots).push(task);
  }
  dispatcher_.offer(*this, work);
}

}  // namespace ga
