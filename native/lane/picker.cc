#include "lane/picker.h"

#include <climits>

#include "pool/demand.h"
#include "pool/lane_pool.h"

namespace ga {
namespace {

using End = TaskQueue::End;

/// More lanes with pending async tasks than slots would only take turns.
bool mayStartSharing(const Scheduler& scheduler) {
  return scheduler.async.size() > 0 && scheduler.crew.sharing.load() < scheduler.freshSlots();
}

bool mustWaitForRoom(const Scheduler& scheduler, const Task& task) {
  return task.function().isLengthy() && scheduler.crew.roomForLengthy.load() <= 0;
}

}  // namespace

bool Picker::seesSynchronous(const Scheduler& scheduler) const {
  return seat_.queue.size() > 0 || synchronousWork(pool_.seats(), scheduler) > 0;
}

bool Picker::seesAny(const Scheduler& scheduler) const {
  return seesSynchronous(scheduler) || mayStartSharing(scheduler);
}

Task* Picker::takeAny(Scheduler& scheduler) {
  leaveCompany(scheduler);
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
    const Companies::Key key = scheduler.companyOf(*task);
    const bool shares = task->sharesLane();
    if (shares && !key) {
      scheduler.enqueue(*task, nullptr);  // Its function has turned out to be async since it was queued.
    } else if (mustWaitForRoom(scheduler, *task)) {
      scheduler.enqueueForEmptyLane(*task);
    } else {
      key_ = key;
      if (!shares || hostUnlessServed(scheduler, *task)) return task;
      key_ = {};
    }
  }
}

/// False if the task has gone to hosts that its company has already.
bool Picker::hostUnlessServed(Scheduler& scheduler, Task& task) {
  const size_t queued = scheduler.synchronous.size() + scheduler.lengthy.size();
  const bool beginsBatch = key_.function && key_.function->keepsOverrunning() && queued > LengthyQueue::kFew;
  if (key_.function && scheduler.companies.offerToBatch(key_, task, beginsBatch ? scheduler.slots() : 0)) {
    pool_.patrolSoon();
    return false;
  }
  // A call that may compute gets a lane of its own, unless there are so many that they would take all there are.
  constexpr size_t kCrowd = 64;
  const int forComputing = std::min(queued > kCrowd ? 2 * scheduler.slots() : INT_MAX, scheduler.lanesToComputeOn());
  const bool hasLanes = scheduler.hasOwnLanes() || pool_.seats().mayTieUpLane();
  if (scheduler.offerToCompany(task, !hasLanes ? 1 : key_.function ? forComputing : scheduler.slots())) return false;
  host(scheduler);
  if (key_.function || task.has(TaskFlag::HasTimeout)) return true;
  // The others under its signal would each wait for an empty lane, only to be sent here.
  const auto belongs = [&](const Task& other) { return other.sharesLane() && scheduler.companyOf(other) == key_; };
  for (TaskQueue* queue : {&scheduler.held, &scheduler.synchronous.nested, &scheduler.synchronous.roots}) {
    for (Task* other : queue->takeThose(belongs)) company_->queue.push(*other);
  }
  if (company_->queue.size() == 0) return true;
  scheduler.companies.callAll();
  pool_.patrolSoon();
  return true;
}

void Picker::stopHosting(Scheduler& scheduler) {
  for (Task* task : scheduler.companies.leave(*std::exchange(company_, nullptr), seat_, scheduler))
    scheduler.enqueue(*task, nullptr);
}

Task* Picker::takeAsync(Scheduler& scheduler) {
  if (company_) return company_->queue.pop(End::Oldest, scheduler);
  Scheduler::Queues& queues = scheduler.async;
  for (;;) {
    Task* task = nullptr;
    if (std::exchange(fair_, false))
      task = (++fairPicks_ % 2 == 0 ? queues.roots : queues.nested).pop(End::Oldest, scheduler);
    if (!task) task = queues.nested.pop(End::Newest, scheduler);
    if (!task) task = queues.roots.pop(End::Oldest, scheduler);
    if (!task || scheduler.sharesAnyLane(*task)) return task;
    scheduler.enqueue(*task, nullptr);  // Its function has turned out to wait, or to compute.
  }
}

Task* Picker::takeSynchronous(Scheduler& scheduler) {
  Task* task = std::exchange(fair_, false) ? takeOldest(scheduler) : nullptr;
  if (!task) task = seat_.queue.pop(End::Newest, scheduler);
  if (!task) task = scheduler.synchronous.nested.pop(End::Newest, scheduler);
  if (!task) task = takeRoot(scheduler);
  if (!task) task = takeLengthy(scheduler);
  return task ? task : steal(scheduler);
}

Task* Picker::takeOldest(Scheduler& scheduler) {
  switch (++fairPicks_ % 4) {
    case 0:
      return seat_.queue.pop(End::Oldest, scheduler);
    case 1:
      return scheduler.synchronous.nested.pop(End::Oldest, scheduler);
    case 2:
      return takeLengthy(scheduler);
    default:
      return takeRoot(scheduler);
  }
}

Task* Picker::takeRoot(Scheduler& scheduler) {
  const bool mayTie = scheduler.hasOwnLanes() || pool_.seats().mayTieUpLane();
  if (Task* held = mayTie ? scheduler.held.pop(End::Oldest, scheduler) : nullptr) return held;
  while (Task* task = scheduler.synchronous.roots.pop(End::Oldest, scheduler)) {
    if (mayTie || !holdIfTying(scheduler, *task)) return task;
  }
  return nullptr;
}

Task* Picker::takeLengthy(Scheduler& scheduler) {
  while (Task* task = scheduler.lengthyWork() > 0 ? scheduler.lengthy.pop(scheduler) : nullptr) {
    if (task->isNested() || pool_.seats().mayTieUpLane() || !holdIfTying(scheduler, *task)) return task;
  }
  return nullptr;
}

/// True if the task has been put elsewhere.
bool Picker::holdIfTying(Scheduler& scheduler, Task& task) {
  const bool keepsLaneForFate = task.sharesLane() && task.fate() != 0;
  if (!task.function().has(Trait::TiesUpLane) && !task.has(TaskFlag::Dedicated) && !keepsLaneForFate) return false;
  if (keepsLaneForFate && scheduler.offerToCompany(task, 1)) return true;
  scheduler.held.push(task);
  pool_.noteShortage();
  return true;
}

Task* Picker::steal(Scheduler& scheduler) {
  const Seats& seats = pool_.seats();
  const size_t count = scheduler.crew.maySteal.load() ? seats.all().size() : 0;
  for (size_t i = 1; i <= count; ++i) {
    Seat& victim = seats.at((shard_ + i) % count);
    if (victim.scheduler.load() != &scheduler) continue;
    if (Task* task = victim.queue.pop(End::Oldest, scheduler)) {
      scheduler.noteSteal(*task, shard_);
      return task;
    }
  }
  return nullptr;
}

}  // namespace ga
