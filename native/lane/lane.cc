#include "lane/lane.h"

#include "lane/runtime.h"

namespace ga {

Lane::Lane(Runtime& runtime, LanePool& pool, int index)
    : Client(runtime, static_cast<uint8_t>(index + 1), kStackSize - kStackForTask),
      pool_(pool),
      picker_(pool, seat, shard_) {}

void Lane::attach(ScriptThread& thread) {
  Client::attach(thread);
  // The owner may have been bound to an arena's CPUs when it created this thread.
  if (runtime().hasConstrainedArenas()) runtime().homeAffinity().applyToThisThread();
  idleSince_ = Clock::now();
  thread.keepAlive(true);
  pool_.arrive(*this);
}

void Lane::detach() {
  if (loan_) leaveLine();
  Client::detach();
  stopSearching();
  setOnLongTask(false);
  if (loan_) {
    if (director()) director()->yield(static_cast<Client*>(this));
    visit_.end(scheduler());
    handOverQueue();
    giveBackSlot();
  }
  chore_ = nullptr;
  hold_ = Hold::None;
  window_.reset();
  pool_.depart(*this);
}

bool Lane::next() {
  Task* task = take();
  stopSearching();
  const bool isLong = task && !task->function().isBrief();
  setOnLongTask(isLong && role() == Role::Serving);
  if (!task) return false;
  // Submitters have counted on this lane, which will now be away for a while.
  if (isLong) pool_.reinforce(scheduler());
  begin(*task, false);
  return true;
}

Task* Lane::take() {
  if (!loan_ || hold_ != Hold::None || chore_ || now_ >= sliceEnd_) return nullptr;
  Scheduler& current = scheduler();
  if (visit_.hasChores() || visit_.isEnding()) return takeChore();
  while (current.mayBegin()) {
    Task* task = nullptr;
    if (mayTakeAsync()) {
      task = picker_.takeAsync(current);
    } else if (role() == Role::Serving && running_.empty() && !pool_.isSurplus(current)) {
      task = picker_.takeAny(current);
    }
    if (!task) return nullptr;
    if (task->isCancelled()) {
      task->end({Outcome::Cancelled});  // It was between two queues when it was cancelled.
    } else if (current.mayBegin() && visit_.isCurrent(current)) {
      if (Director* ordered = director()) ordered->takeFloor(static_cast<Client*>(this));
      return task;
    } else {
      visit_.update(current);
      current.putBack(*task);
      if (visit_.hasChores()) return takeChore();
    }
  }
  return nullptr;
}

Task* Lane::takeChore() {
  Task* const chore = visit_.takeChore(scheduler(), nextId());
  chore_ = chore;
  onOutsideTask();
  return chore;
}

/// Tasks that await other tasks do not count: they could be waiting for the very ones in the queue.
size_t Lane::asyncLoad() const { return running_.size() - std::min(running_.size(), expected()); }

bool Lane::mayTakeAsync() const { return role() == Role::Sharing && window_.hasRoom(asyncLoad()); }

bool Lane::seesWork() const {
  if (hold_ != Hold::None || chore_) return false;
  if (visit_.hasChores()) return true;
  if (visit_.isEnding() || !scheduler().mayBegin()) return false;
  if (role() == Role::Serving) return !pool_.isSurplus(scheduler()) && picker_.seesAny(scheduler());
  return mayTakeAsync() && scheduler().async.size() > 0;
}

[[gnu::flatten]] void Lane::begin(Task& task, bool onWaitingStack) {
  constexpr unsigned kTasksPerSample = 32;
  const bool timed = ++tasksBegun_ % kTasksPerSample == 0 || (!onWaitingStack && !task.function().isBrief());
  if (timed) now_ = Clock::now();
  addRunning(task, onWaitingStack, timed ? now_ : kNever);
  seat.executing.store(true, std::memory_order_relaxed);  // Relaxed: only statistics read it.
}

[[gnu::flatten]] Task& Lane::removeRunning(Handle handle) {
  const Running running = running_.remove(handle);
  if (running.since != kNever) {
    now_ = Clock::now();
    running.task->function().recordRunTime(now_ - running.since);
  }
  window_.onTaskEnd();
  if (running.task == chore_) chore_ = nullptr;
  if (running_.empty()) {
    hold_ = Hold::None;
    seat.executing.store(false, std::memory_order_relaxed);
  }
  return *running.task;
}

void Lane::setHold(Hold hold) {
  hold_ = hold;
  // The task that waited for its module is about to run, and may be synchronous.
  if (hold == Hold::None && running_.size() == 1 && role() == Role::Tied) pool_.setRole(*this, Role::Serving);
}

void Lane::setOnLongTask(bool onLongTask) {
  if (std::exchange(onLongTask_, onLongTask) != onLongTask) scheduler().crew.onLongTasks.fetch_add(onLongTask ? 1 : -1);
}

void Lane::startSearching() {
  if (!std::exchange(searching_, true)) scheduler().crew.searching.fetch_add(1);
}

void Lane::stopSearching() {
  if (std::exchange(searching_, false)) scheduler().crew.searching.fetch_sub(1);
}

/// For when the lane stops serving. The change of role that follows finds lanes for these tasks.
void Lane::handOverQueue() {
  Scheduler& current = scheduler();
  while (Task* task = seat.queue.pop(TaskQueue::End::Oldest, current)) current.synchronous.nested.push(*task);
}

TaskQueue* Lane::queueFor(const Scheduler& scheduler) {
  return loan_ && role() == Role::Serving && &this->scheduler() == &scheduler ? &seat.queue : nullptr;
}

void Lane::onOutsideTask() { runtime().owner().noteStray(); }

}  // namespace ga
