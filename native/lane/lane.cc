#include "lane/lane.h"

#include "lane/runtime.h"

namespace ga {

Lane::Lane(Runtime& runtime, LanePool& pool, int index)
    : Client(runtime, static_cast<uint8_t>(index % UINT8_MAX + 1), kStackSize - kStackForTask),
      pool_(pool),
      index_(index),
      picker_(pool, seat, shard_) {}

void Lane::attach(ScriptThread& thread) {
  Client::attach(thread);
  // The owner may have been bound to an arena's CPUs when it created this thread.
  if (runtime().hasConstrainedArenas()) runtime().homeAffinity().applyToThisThread();
  idleSince_ = Clock::now();
  seat.clock = ThreadClock::ofThisThread();
  thread.keepAlive(true);
  pool_.arrive(*this);
}

void Lane::detach() {
  endStretch();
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
  abandoned_ = 0;
  isRetiring_ = isHalting_ = false;
  runtime().timers().cancel(turningTimer_);
  seat.function.store(nullptr);
  window_.reset();
  pool_.depart(*this);
}

bool Lane::next() {
  // The microtasks of an async task come before the next task, which another lane may then take. A task
  // that has just asked for a future is unlikely to compute in them.
  if (expected() <= expectedAtBegin_ && !running_.empty() && std::exchange(hasJustBegun_, false)) return false;
  if (isOverrunning() && !restartStretch()) return false;
  Task* task = take();
  stopSearching();
  const bool isLong = task && !task->function().isBrief();
  setOnLongTask(isLong && role() == Role::Serving);
  if (!task) return false;
  // Submitters have counted on this lane, which will now be away for a while.
  if (isLong) pool_.reinforce(scheduler());
  begin(*task, false);
  attributeStretch(task->function());
  hasJustBegun_ = true;
  expectedAtBegin_ = expected();
  return true;
}

Task* Lane::take() {
  if (!loan_ || hold_ != Hold::None || chore_ || now_ >= sliceEnd_ || isRetiring_ || isStopping()) return nullptr;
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
    } else if (task->has(TaskFlag::Yield)) {
      task->end({});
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
  if (hold_ != Hold::None || chore_ || isRetiring_) return false;
  if (visit_.hasChores()) return true;
  if (visit_.isEnding() || !scheduler().mayBegin()) return false;
  if (role() == Role::Serving) return !pool_.isSurplus(scheduler()) && picker_.seesAny(scheduler());
  return mayTakeAsync() && scheduler().asyncWork() > 0;
}

[[gnu::flatten]] void Lane::begin(Task& task, bool onWaitingStack) {
  constexpr unsigned kTasksPerSample = 32;
  // Relaxed: the monitor only looks whether it has changed.
  const unsigned number = seat.tasksBegun.load(std::memory_order_relaxed) + 1;
  seat.tasksBegun.store(number, std::memory_order_relaxed);
  const Function& function = task.function();
  const bool timed =
      number % kTasksPerSample == 0 || (!onWaitingStack && (!function.isBrief() || function.isLengthy()));
  if (timed) now_ = Clock::now();
  addRunning(task, onWaitingStack, timed ? now_ : kNever);
  seat.executing.store(true, std::memory_order_relaxed);  // Relaxed: only statistics read it.
}

[[gnu::flatten]] Task* Lane::removeRunning(Handle handle) {
  const Running running = running_.remove(handle);
  if (running.since != kNever) recordRun(running.task->function(), running.since);
  window_.onTaskEnd();
  if (running.task == chore_) chore_ = nullptr;
  if (running_.empty()) {
    hold_ = Hold::None;
    seat.executing.store(false, std::memory_order_relaxed);
  }
  if (!running.abandoned) return running.task;
  --abandoned_;
  return nullptr;
}

void Lane::setHold(Hold hold) {
  hold_ = hold;
  // The task that waited for its module is about to run, and may be synchronous.
  if (hold == Hold::None && running_.size() == 1 && role() == Role::Tied && !isRetiring_)
    pool_.setRole(*this, Role::Serving);
  if (hold == Hold::Exclusive || !loan_) return;
  // The time to load is no part of the task's.
  now_ = Clock::now();
  if (running_.size() == 1 && running_[begun().handle].since != kNever) running_[begun().handle].since = now_;
  if (restartStretch()) foreseeOverrun();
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

/// Tasks that are queued go first: the future is a task that calls nothing, and queues behind them.
Handle Lane::yieldNow(Task* running, bool mayBlock) {
  if (!running || hasEntered() || director() || isStopping()) return Client::yieldNow(running, mayBlock);
  Scheduler& current = scheduler();
  const bool hasLane = mayBlock && !current.isPaused() && pool_.hasLaneToSpare();
  const bool behindSynchronous = hasLane && picker_.seesSynchronous(current);
  if (behindSynchronous || ((hasLane || (!mayBlock && !isRetiring_)) && current.asyncWork() > 0)) {
    const auto flags =
        static_cast<uint8_t>(static_cast<unsigned>(TaskFlag::Yield) | static_cast<unsigned>(TaskFlag::Chore));
    const Ref<Task> marker =
        makeRef<Task>(nextId(), runtime().yieldMarker(!behindSynchronous), current, flags, Message());
    const Handle handle = expect(marker, Interest::Waits);
    marker->start(running, false, nullptr);
    return handle;
  }
  if (current.isContended()) {
    giveBackSlot();
    requestSlot();
  }
  const Ref<Future> done = makeRef<Future>();
  const Handle handle = expect(done, Interest::Waits);
  done->settle({running->isCancelled() ? Outcome::Cancelled : Outcome::Nothing});
  return handle;
}

void Lane::onOutsideTask() { runtime().owner().noteStray(); }

}  // namespace ga
