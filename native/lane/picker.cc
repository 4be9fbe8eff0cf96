#include "lane/picker.h"

#include "lane/lane.h"
#include "lane/lane_pool.h"

namespace ga {
namespace {

using End = TaskQueue::End;

/// More lanes with pending async tasks than slots would only take turns.
bool mayStartSharing(const Scheduler& scheduler) {
  const int sharing = scheduler.crew.sharing.load();
  return (scheduler.async.size() > 0 || scheduler.lengthyWork(scheduler.async, sharing) > 0) &&
         sharing < scheduler.freshSlots();
}

bool mustWaitForRoom(const Scheduler& scheduler, const Task& task) {
  return task.function().isLengthy() && scheduler.crew.roomForLengthy.load() <= 0;
}

Task* takeLengthy(Scheduler& scheduler, Scheduler::Queues& kind) {
  return scheduler.lengthyWork(kind) > 0 ? kind.lengthy.pop(scheduler) : nullptr;
}

}  // namespace

bool Picker::seesSynchronous(const Scheduler& scheduler) const {
  return seat_.queue.size() > 0 || pool_.synchronousWork(scheduler) > 0;
}

bool Picker::seesAny(const Scheduler& scheduler) const {
  return seesSynchronous(scheduler) || mayStartSharing(scheduler);
}

Task* Picker::takeAny(Scheduler& scheduler) {
  for (;;) {
    Task* task = nullptr;
    if (mayStartSharing(scheduler) && (asyncFirst_ || scheduler.async.nested.size() > 0)) {
      // The kinds take turns, but a child goes first: its parent may be tying up a lane.
      if (asyncFirst_ || !fair_) task = takeAsync(scheduler);
    }
    asyncFirst_ = task == nullptr;
    if (task) return task;
    task = takeSynchronous(scheduler);
    if (!task) return mayStartSharing(scheduler) ? takeAsync(scheduler) : nullptr;
    if (!task->sharesLane() && !mustWaitForRoom(scheduler, *task)) return task;
    scheduler.enqueue(*task, nullptr);  // Its function has turned out to be async or lengthy since it was queued.
  }
}

Task* Picker::takeAsync(Scheduler& scheduler) {
  Scheduler::Queues& queues = scheduler.async;
  for (;;) {
    Task* task = nullptr;
    if (std::exchange(fair_, false)) task = takeOldestAsync(scheduler);
    if (!task) task = queues.nested.pop(End::Newest, scheduler);
    if (!task) task = queues.roots.pop(End::Oldest, scheduler);
    if (!task) task = takeLengthy(scheduler, queues);
    if (!task || (task->sharesLane() && !mustWaitForRoom(scheduler, *task))) return task;
    scheduler.enqueue(*task, nullptr);  // Its function has turned out to wait, or to be lengthy.
  }
}

Task* Picker::takeSynchronous(Scheduler& scheduler) {
  Task* task = std::exchange(fair_, false) ? takeOldest(scheduler) : nullptr;
  if (!task) task = seat_.queue.pop(End::Newest, scheduler);
  if (!task) task = scheduler.synchronous.nested.pop(End::Newest, scheduler);
  if (!task) task = takeRoot(scheduler);
  if (!task) task = takeLengthyRoot(scheduler);
  return task ? task : steal(scheduler);
}

Task* Picker::takeOldestAsync(Scheduler& scheduler) {
  Scheduler::Queues& queues = scheduler.async;
  const unsigned pick = ++fairPicks_ % 3;
  return pick == 0 ? takeLengthy(scheduler, queues)
                   : (pick == 1 ? queues.roots : queues.nested).pop(End::Oldest, scheduler);
}

Task* Picker::takeOldest(Scheduler& scheduler) {
  switch (++fairPicks_ % 4) {
    case 0:
      return seat_.queue.pop(End::Oldest, scheduler);
    case 1:
      return scheduler.synchronous.nested.pop(End::Oldest, scheduler);
    case 2:
      return takeLengthyRoot(scheduler);
    default:
      return takeRoot(scheduler);
  }
}

Task* Picker::takeRoot(Scheduler& scheduler) {
  const bool mayTie = scheduler.hasOwnLanes() || pool_.mayTieUpLane();
  if (Task* held = mayTie ? scheduler.held.pop(End::Oldest, scheduler) : nullptr) {
    pool_.noteHeldProgress();
    return held;
  }
  while (Task* task = scheduler.synchronous.roots.pop(End::Oldest, scheduler)) {
    if (mayTie || !holdIfTying(scheduler, *task)) return task;
  }
  return nullptr;
}

Task* Picker::takeLengthyRoot(Scheduler& scheduler) {
  while (Task* task = takeLengthy(scheduler, scheduler.synchronous)) {
    if (task->isNested() || pool_.mayTieUpLane() || !holdIfTying(scheduler, *task)) return task;
  }
  return nullptr;
}

bool Picker::holdIfTying(Scheduler& scheduler, Task& task) {
  if (!task.function().has(Trait::TiesUpLane) && !task.has(TaskFlag::Dedicated)) return false;
  scheduler.held.push(task);
  pool_.noteShortage();
  return true;
}

Task* Picker::steal(Scheduler& scheduler) {
  const size_t seats = scheduler.crew.maySteal.load() ? pool_.lanes().size() : 0;
  for (size_t i = 1; i <= seats; ++i) {
    Seat& victim = pool_.lane((shard_ + i) % seats).seat;
    if (victim.scheduler.load() != &scheduler) continue;
    if (Task* task = victim.queue.pop(End::Oldest, scheduler)) {
      scheduler.noteSteal(*task, shard_);
      return task;
    }
  }
  return nullptr;
}

}  // namespace ga
