#include "lane/picker.h"

#include "lane/lane.h"
#include "lane/lane_pool.h"

namespace ga {
namespace {

using End = TaskQueue::End;

/// More lanes with pending async tasks than slots would only take turns.
bool mayStartSharing(const Scheduler& scheduler) {
  return scheduler.async.size() > 0 && scheduler.crew.sharing.load() < scheduler.slots();
}

}  // namespace

bool Picker::seesAny(const Scheduler& scheduler) const {
  return pool_.synchronousWork(scheduler) > 0 || mayStartSharing(scheduler);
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
    if (!task->sharesLane()) return task;
    scheduler.enqueue(*task, nullptr);  // Its function has turned out to be async since it was queued.
  }
}

Task* Picker::takeAsync(Scheduler& scheduler) {
  Scheduler::Queues& queues = scheduler.async;
  for (;;) {
    Task* task = nullptr;
    if (std::exchange(fair_, false))
      task = (++fairPicks_ % 2 == 0 ? queues.roots : queues.nested).pop(End::Oldest, scheduler);
    if (!task) task = queues.nested.pop(End::Newest, scheduler);
    if (!task) task = queues.roots.pop(End::Oldest, scheduler);
    if (!task || task->sharesLane()) return task;
    scheduler.enqueue(*task, nullptr);  // Its function has turned out to wait.
  }
}

Task* Picker::takeSynchronous(Scheduler& scheduler) {
  Task* task = std::exchange(fair_, false) ? takeOldest(scheduler) : nullptr;
  if (!task) task = seat_.queue.pop(End::Newest, scheduler);
  if (!task) task = scheduler.synchronous.nested.pop(End::Newest, scheduler);
  if (!task) task = takeRoot(scheduler);
  return task ? task : steal(scheduler);
}

Task* Picker::takeOldest(Scheduler& scheduler) {
  switch (++fairPicks_ % 3) {
    case 0:
      return seat_.queue.pop(End::Oldest, scheduler);
    case 1:
      return scheduler.synchronous.nested.pop(End::Oldest, scheduler);
    default:
      return takeRoot(scheduler);
  }
}

Task* Picker::takeRoot(Scheduler& scheduler) {
  const bool mayTie = pool_.mayTieUpLane();
  if (Task* held = mayTie ? scheduler.held.pop(End::Oldest, scheduler) : nullptr) {
    pool_.noteHeldProgress();
    return held;
  }
  while (Task* task = scheduler.synchronous.roots.pop(End::Oldest, scheduler)) {
    if (mayTie || !(task->function().has(Trait::TiesUpLane) || task->has(TaskFlag::Dedicated))) return task;
    scheduler.held.push(*task);
    pool_.noteShortage();
  }
  return nullptr;
}

Task* Picker::steal(Scheduler& scheduler) {
  const size_t seats = pool_.seatCount();
  for (size_t i = 1; i <= seats; ++i) {
    Seat& victim = pool_.lane((shard_ + i) % seats).seat;
    if (victim.scheduler.load() != &scheduler) continue;
    if (Task* task = victim.queue.pop(End::Oldest, scheduler)) {
      scheduler.counters().add(shard_, Counter::Steals);
      return task;
    }
  }
  return nullptr;
}

}  // namespace ga
