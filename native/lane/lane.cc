#include "lane/lane.h"

#include "runtime/runtime.h"

namespace ga {

Lane::Lane(Runtime& runtime, LanePool& pool, int index)
    : Client(runtime, seat.address, static_cast<uint8_t>(index % UINT8_MAX + 1), kStackSize - kStackForTask),
      pool_(pool),
      index_(index),
      picker_(pool, seat, shard_) {}

void Lane::attach(ScriptThread& thread) {
  Client::attach(thread);
  // The owner may have been bound to an arena's CPUs when it created this thread.
  if (runtime_.hasConstrainedArenas()) runtime_.homeAffinity().applyToThisThread();
  idleSince_ = Clock::now();
  seat.tenure.fetch_add(1);
  seat.clock = ThreadClock::ofThisThread();
  thread.keepAlive(true);
  pool_.arrive(*this);
}

void Lane::detach() {
  endStretch();
  if (loan_) leaveLine();
  if (isResident()) reportLostState();
  Client::detach();
  for (const auto& [handle, standIn] : std::exchange(standIns_, {})) standIn->end({});
  if (loan_) {
    if (director()) director()->yield(&address_);
    visit_.end(scheduler());
    stopServing();
    giveBackSlot();
  }
  chore_ = nullptr;
  hold_ = Hold::None;
  abandoned_ = 0;
  loopForcedAt_ = kNever;
  isRetiring_ = isReprieved_ = isHalting_ = isWorn_ = hasState_ = false;
  runtime_.timers().cancel(turningTimer_);
  seat.function.store(nullptr);
  window_.reset();
  pool_.depart(*this);
}

/// Otherwise the tasks that end with the lane are what tells of its death.
void Lane::reportLostState() {
  const bool tasksAreTold = (isHalting_ && !isReprieved_) || running_.size() > abandoned_ + (chore_ ? 1 : 0);
  if (!hasState_ || tasksAreTold || role() == Role::Leaving) return;
  seat.home.load()->noteLostState(
      {Outcome::LaneLost, Message::ofText("it died before this task, and its state with it: " + causeOfDeath())});
}

bool Lane::next() {
  if (running_.size() > 1 && isTraced()) traceCallbacks();
  // The microtasks of an async task come before the next task, which another lane may then take. A task
  // that has just asked for a future is unlikely to compute in them.
  if (handles_.expected() <= expectedAtBegin_ && !running_.empty() && std::exchange(hasJustBegun_, false)) return false;
  if (isOverrunning() && !restartStretch()) return false;
  Task* task = take();
  const bool wasSearching = searching_;
  stopSearching();
  const bool isLong = task && !task->function().isBrief();
  setOnLongTask(isLong && role() == Role::Serving);
  if (!task) return false;
  // Submitters have counted on this lane, which will now be away for a while.
  if (isLong) {
    pool_.reinforce(scheduler());
  } else if (wasSearching && scheduler().queued() > 0) {
    pool_.patrolSoon();  // Another submitter may have counted on the same search.
  }
  begin(*task, false);
  attributeStretch(task->function());
  hasJustBegun_ = true;
  expectedAtBegin_ = handles_.expected();
  return true;
}

Task* Lane::take() {
  if (!loan_ || hold_ != Hold::None || chore_ || now_ >= sliceEnd_ || isStopping()) return nullptr;
  const Intake allowed = intake();
  if (allowed == Intake::Nothing) return nullptr;
  Scheduler& current = scheduler();
  if (visit_.hasChores() || visit_.isEnding()) return takeChore();
  while (current.mayBegin() && !isWorn_) {
    Task* task = nullptr;
    if (allowed == Intake::Children) {
      task = current.async.nested.pop(TaskQueue::End::Newest, current);
    } else if (mayTakeAsync()) {
      task = picker_.takeAsync(current);
    } else if (role() == Role::Serving && running_.empty() && !pool_.isSurplus(current)) {
      task = picker_.takeAny(current);
    }
    if (!task) return nullptr;
    if (task->isCancelled()) {
      task->end({Outcome::Cancelled});  // It was between two queues when it was cancelled.
    } else if (task->has(TaskFlag::Yield)) {
      task->end({});
    } else if (Result lost; current.takeLostState(lost)) {
      task->end(std::move(lost));
    } else if (current.mayBegin() && visit_.isCurrent(current, tenure())) {
      if (Director* ordered = director()) ordered->takeFloor(&address_);
      hasState_ = true;
      return task;
    } else {
      visit_.planSetup(current, tenure());
      visit_.update(current);
      if (visit_.isOpen()) runtime_.owner().noteStray();  // The process stays for the exits.
      current.putBack(*task);
      if (visit_.hasChores()) return takeChore();
    }
  }
  return nullptr;
}

Task* Lane::takeChore() {
  if (visit_.hasChores() && !visit_.isExitNext()) pool_.setPreparing(*this, true);
  Task* const chore = visit_.takeChore(scheduler(), nextId());
  chore_ = chore;
  runtime_.owner().noteStray();
  if (chore && chore->has(TaskFlag::Setup)) followSetup(*chore);
  return chore;
}

void Lane::endChore() {
  chore_ = nullptr;
  if (role() == Role::Tied) reviseRole();  // First, or another lane would be recruited for its place.
  pool_.setPreparing(*this, false);
}

/// Its failure goes to those who are waiting for it, and the next task has it tried again.
void Lane::followSetup(Task& setup) {
  Scheduler& arena = scheduler();
  arena.setup()->record(tenure(), Setup::Progress::Begun);
  setup.observe();
  const auto isOver = std::make_shared<std::atomic<bool>>(false);
  endSetup_ = [&arena, &pool = pool_, lane = tenure(), isOver](const Result& result) {
    if (isOver->exchange(true)) return;
    const bool done = isFulfilled(result.outcome);
    arena.setup()->record(lane, done ? Setup::Progress::Done : Setup::Progress::None);
    if (done) return;
    arena.endQueued(result);
    pool.failWarmUps(&arena, result);
  };
  setup.listen(endSetup_);
}

bool Lane::orderParcel(uint64_t parcel) {
  noteSharedMemory();
  seat.postedParcel.store(0);
  runtime_.owner().relay().order({parcel, index_});
  return blocking_.until([&] { return seat.postedParcel.load() == parcel; });
}

/// Tasks that await other tasks do not count: they could be waiting for the very ones in the queue.
size_t Lane::asyncLoad() const { return running_.size() - std::min(running_.size(), handles_.expected()); }

bool Lane::mayTakeAsync() const { return role() == Role::Sharing && window_.hasRoom(asyncLoad()); }

bool Lane::seesWork() const {
  const Intake allowed = intake();
  if (hold_ != Hold::None || chore_ || allowed == Intake::Nothing) return false;
  if (visit_.hasChores()) return true;
  if (visit_.isEnding() || isWorn_ || !scheduler().mayBegin()) return false;
  if (allowed == Intake::Children) return scheduler().async.nested.size() > 0;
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
  if (isTraced()) trace(task, true);
}

[[gnu::flatten]] Task* Lane::removeRunning(Handle handle) {
  const Running running = running_.remove(handle);
  if (running.since != kNever) recordRun(running.task->function(), running.since);
  window_.onTaskEnd();
  if (running_.empty()) {
    hold_ = Hold::None;
    seat.executing.store(false, std::memory_order_relaxed);
  }
  if (running.task == chore_) endChore();
  if (loopForcedAt_ != kNever && running.task->isForced()) address_.summon();  // That may have been the last of a loop.
  if (!running.onWaitingStack && isTraced()) traceCallbacks();
  if (!running.abandoned) return running.task;
  onAbandonedEnd(handle);
  return nullptr;
}

void Lane::setHold(Hold hold) {
  hold_ = hold;
  // The task that waited for its module is about to run, and may be synchronous.
  if (hold == Hold::None && role() == Role::Tied && !isWindingDown()) {
    if (running_.size() == 1) {
      pool_.setRole(*this, Role::Serving);
    } else if (isResident()) {
      pool_.setRole(*this, Role::Sharing);
    }
  }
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

/// The change of role that follows finds lanes for the tasks of its queue.
void Lane::stopServing() {
  stopSearching();
  setOnLongTask(false);
  Scheduler& current = scheduler();
  while (Task* task = seat.queue.pop(TaskQueue::End::Oldest, current)) current.synchronous.nested.push(*task);
}

TaskQueue* Lane::queueFor(const Scheduler& scheduler) {
  return loan_ && role() == Role::Serving && &this->scheduler() == &scheduler ? &seat.queue : nullptr;
}

}  // namespace ga
