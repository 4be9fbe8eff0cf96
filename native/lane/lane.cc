#include "lane/lane.h"

#include "pool/demand.h"
#include "runtime/runtime.h"

namespace ga {

Lane::Lane(Runtime& runtime, Seat& seat)
    : Client(runtime, seat.address, static_cast<uint8_t>(seat.index % UINT8_MAX + 1), kStackSize - kStackForTask),
      pool_(runtime.pool()),
      seat_(seat),
      picker_(pool_, seat, shard_),
      blame_(seat, running_, pool_.overruns()),
      slot_(seat, pool_.overruns(), blocking_, blame_) {}

void Lane::attach(ScriptThread& thread) {
  Client::attach(thread);
  // The owner may have been bound to an arena's CPUs when it created this thread.
  if (runtime_.hasConstrainedArenas()) runtime_.homeAffinity().applyToThisThread();
  seat_.arrivals.fetch_add(1);
  seat_.clock = ThreadClock::ofThisThread();
  thread.keepAlive(true);
  pool_.arrive(seat_);
}

void Lane::detach() {
  slot_.endStretch();
  place_.leave();
  ending_.stopWatching();
  retirement_.end(causeOfDeath());
  Client::detach();
  if (slot_) {
    if (Director* director = Director::of(scheduler())) director->yield(&address_);
    visit_.end(scheduler());
    picker_.leaveCompany(scheduler());
    stopServing();
    slot_.giveBack();
  }
  seat_.function.store(nullptr);
  seat_.isBuried.store(false);
  seat_.hasTasks.store(false);
  pool_.depart(seat_);
}

bool Lane::next() {
  if (running_.size() > 1 && track_.isOn()) track_.showCallbacks();
  // The microtasks of an async task come before the next task, which another lane may then take. A task
  // that has just asked for a future is unlikely to compute in them.
  if (handles_.expected() <= expectedAtBegin_ && !running_.empty() && std::exchange(hasJustBegun_, false)) return false;
  if (slot_.isOverrunning() && !slot_.restartStretch()) return false;
  Task* task = take();
  const bool wasSearching = searching_;
  setSearching(false);
  const bool isLong = task && !task->function().isBrief();
  setOnLongTask(isLong && role() == Role::Serving);
  if (!task) return false;
  // Submitters have counted on this lane, which will now be away for a while.
  if (isLong) {
    pool_.reinforce(scheduler());
  } else if (wasSearching && scheduler().queued() > 0) {
    pool_.patrolSoon();  // Another submitter may have counted on the same search.
  }
  // A lane that shares does so with tasks that are not known to compute.
  expectsOverrun_ = task->isExpectedToOverrun() && !scheduler().sharesAnyLane(*task);
  begin(*task, false);
  blame_.noteBegun(task->function());
  if (expectsOverrun_ && isLoaded(task->function())) foreseeOverrun();
  hasJustBegun_ = true;
  expectedAtBegin_ = handles_.expected();
  return true;
}

Task* Lane::take() {
  if (!slot_ || hold_ != Hold::None || visit_.isInChore() || slot_.now() >= sliceEnd_ || isStopping()) return nullptr;
  Scheduler& current = scheduler();
  if (visit_.hasChores() || visit_.isEnding()) return takeChore();
  const Intake allowed = intake();
  while (allowed != Intake::Nothing && current.mayBegin()) {
    Task* const task = pick(current, allowed);
    if (!task) return nullptr;
    if (task->isCancelled()) {
      task->end({Outcome::Cancelled});  // It was between two queues when it was cancelled.
    } else if (task->has(TaskFlag::Yield)) {
      task->end({});
    } else if (current.refuseIfStateIsLost(*task, allowed == Intake::Anything)) {
      continue;
    } else if (current.mayBegin() && visit_.isCurrent(current, seat_.tenure())) {
      if (Director* director = Director::of(current)) director->takeFloor(&address_);
      if (allowed == Intake::Anything) retirement_.noteState();
      return task;
    } else {
      visit_.planSetup(current, seat_.tenure());
      visit_.update(current);
      if (visit_.isOpen()) runtime_.owner().noteStray();  // The process stays for the exits.
      if (running_.empty()) picker_.leaveCompany(current);
      current.putBack(*task);
      if (visit_.hasChores()) return takeChore();
    }
  }
  return nullptr;
}

Task* Lane::pick(Scheduler& current, Intake allowed) {
  if (allowed == Intake::Children) return current.async.nested.pop(TaskQueue::End::Newest, current);
  if (picker_.isHost() && running_.empty() && staysForAsync()) return picker_.takeAsync(current);
  if (role() == Role::Serving && running_.empty()) return isOverstaffed(current) ? nullptr : picker_.takeAny(current);
  return mayTakeAsync() ? picker_.takeAsync(current) : nullptr;
}

bool Lane::takesAsync() const { return picker_.isHost() ? role() == Role::Tied : role() == Role::Sharing; }

/// For a lane without tasks. Staying spares the pool a search for another, and a company the move of its whole queue.
bool Lane::staysForAsync() const {
  return (picker_.isHost() || takesAsync()) && picker_.asyncWork(scheduler()) > 0 && !scheduler().needsEmptyLane() &&
         !visit_.isEnding() && !retirement_.hasBegun();
}

/// Tasks that await other tasks do not count: they could be waiting for the very ones in the queue.
size_t Lane::asyncLoad() const { return running_.size() - std::min(running_.size(), handles_.expected()); }

bool Lane::seesWork() const {
  if (hold_ != Hold::None || visit_.isInChore()) return hold_ == Hold::Loaded;
  if (visit_.hasChores()) return true;
  const Intake allowed = intake();
  if (allowed == Intake::Nothing || visit_.isEnding() || !scheduler().mayBegin()) return false;
  if (allowed == Intake::Children) return scheduler().async.nested.size() > 0;
  if (role() == Role::Serving) return running_.empty() && !isOverstaffed(scheduler()) && picker_.seesAny(scheduler());
  return mayTakeAsync() && picker_.asyncWork(scheduler()) > 0;
}

Task* Lane::takeChore() {
  if (visit_.hasChores() && !visit_.isExitNext()) pool_.setPreparing(seat_, true);
  runtime_.owner().noteStray();
  return visit_.takeChore(scheduler(), nextId(), seat_.tenure(), pool_.warmUps());
}

void Lane::endChore() {
  visit_.endChore();
  if (role() == Role::Tied) reviseRole();  // First, or another lane would be recruited for its place.
  pool_.setPreparing(seat_, false);
}

[[gnu::flatten]] void Lane::begin(Task& task, bool onWaitingStack) {
  constexpr unsigned kTasksPerSample = 32;
  // Relaxed: the monitor only looks whether it has changed.
  const unsigned number = seat_.tasksBegun.load(std::memory_order_relaxed) + 1;
  seat_.tasksBegun.store(number, std::memory_order_relaxed);
  const Function& function = task.function();
  const bool timed = number % kTasksPerSample == 0 ||
                     (!onWaitingStack && (!function.isBrief() || function.tendsToOverrun() || function.computes()));
  addRunning(task, onWaitingStack, timed ? slot_.readClock() : kNever);
  seat_.executing.store(true, std::memory_order_relaxed);  // Relaxed: only statistics read it.
  seat_.hasTasks.store(true, std::memory_order_relaxed);   // Relaxed: its reader looks again and again.
  if (track_.isOn()) track_.show(task, true);
}

[[gnu::flatten]] Task* Lane::removeRunning(Handle handle) {
  const Running running = running_.remove(handle);
  Task& task = *running.task;
  if (running.since != kNever) recordRun(task.function(), running.since);
  if (!running.onWaitingStack && slot_.isOverrunning()) blame_.noteEndInOverrun(task.function());
  window_.onTaskEnd();
  if (running.abandoned) {
    retirement_.onAbandonedEnd();
  } else if (task.fate() != 0 && task.isCancelled()) {
    retirement_.onCancelledEnd(task);
  }
  if (running_.empty()) onEmptied();
  if (visit_.isChore(task)) endChore();
  if (!running.onWaitingStack && track_.isOn()) track_.showCallbacks();
  return running.abandoned ? nullptr : &task;
}

void Lane::onEmptied() {
  hold_ = Hold::None;
  othersQueuedSince_ = kNever;
  hasSteppedAside_ = false;
  // Relaxed, as where they are set.
  seat_.executing.store(false, std::memory_order_relaxed);
  seat_.hasTasks.store(false, std::memory_order_relaxed);
  if (std::exchange(hasBeenTied_, false)) pool_.supply().hasRelief.store(true);
}

/// The monitor has recorded the overruns that were not foreseen.
void Lane::recordRun(Function& function, Time since) {
  function.recordRunTime(slot_.readClock() - since);
  if (!scheduler().isPreemptive()) return;
  if (!slot_.hasOverrunSince(since)) {
    function.recordShortCall();
  } else if (function.tendsToOverrun()) {
    function.recordOverrun();
  }
}

void Lane::setHold(Hold hold) {
  hold_ = hold;
  slot_.setLoading(hold == Hold::Loading || hold == Hold::Loaded);
  // The task that waited for its module is about to run, and may be synchronous.
  if (hold == Hold::None && role() == Role::Tied && intake() != Intake::Nothing) {
    if (running_.size() == 1) {
      pool_.setRole(seat_, Role::Serving);
    } else if (seat_.isResident() && !picker_.isKeptApart()) {
      pool_.setRole(seat_, Role::Sharing);
    }
  }
  if (hold == Hold::Exclusive || hold == Hold::Loaded || !slot_) return;
  // The time to load is no part of the task's.
  const Time now = slot_.readClock();
  if (running_.size() == 1 && running_[begun().handle].since != kNever) running_[begun().handle].since = now;
  if (slot_.restartStretch()) foreseeOverrun();
}

void Lane::fault(Handle culprit, const std::string& cause) {
  const bool isChore = culprit != kNoHandle && visit_.isChore(running(culprit));
  if (isChore && running(culprit).has(TaskFlag::Setup)) onSetupThrown({Outcome::LaneLost, Message::ofText(cause)});
  retirement_.fault(culprit, cause);
  if (isChore) endChore();
}

void Lane::attend() {
  address_.clearSummons();
  if (runtime_.owner().isAborting()) {
    stopAllTasks();
    // It may be in a callback that some task has left behind, with a slot or without.
    const bool endsAnyway = role() == Role::Idle || role() == Role::Leaving;
    if (!endsAnyway && running_.empty() && runtime_.owner().hasOnlyLanesLeft())
      retirement_.halt("shutdown() timed out");
    ending_.hurry();
  }
  if (ending_.isStuck()) retirement_.halt("it did not end in time");
  retirement_.attend();
}

void Lane::onInterrupted() {
  if (address_.isSummoned()) attend();
  if (slot_.awaitTurnIfRevoked() && track_.isOn()) track_.showAgain();
}

bool Lane::orderParcel(uint64_t parcel) {
  noteSharedMemory();
  seat_.postedParcel.store(0);
  runtime_.owner().relay().order({parcel, seat_.index});
  return blocking_.until([&] { return seat_.postedParcel.load() == parcel; });
}

void Lane::print(Printout::Piece piece) {
  Owner& owner = runtime_.owner();
  owner.printout().add(std::move(piece));
  owner.address().inbox.alert();
  if (!owner.printout().isFull()) return;
  // The owner may need this very slot to get back to its JavaScript, from a wait inside `execute`.
  blocking_.parkSlot();
  blocking_.until([&] { return !owner.printout().isFull(); });
  blocking_.resumeSlot();
  blocking_.awaitSlot();
}

void Lane::setOnLongTask(bool onLongTask) {
  if (std::exchange(onLongTask_, onLongTask) != onLongTask) scheduler().crew.onLongTasks.fetch_add(onLongTask ? 1 : -1);
}

void Lane::setSearching(bool searching) {
  if (std::exchange(searching_, searching) != searching) scheduler().crew.searching.fetch_add(searching ? 1 : -1);
}

/// The change of role that follows finds lanes for the tasks of its queue.
void Lane::stopServing() {
  setSearching(false);
  setOnLongTask(false);
  Scheduler& current = scheduler();
  while (Task* task = seat_.queue.pop(TaskQueue::End::Oldest, current)) current.synchronous.nested.push(*task);
}

TaskQueue* Lane::queueFor(const Scheduler& scheduler) {
  const bool keepsChildren = role() == Role::Serving || hasSteppedAside_;
  return slot_ && keepsChildren && &this->scheduler() == &scheduler ? &seat_.queue : nullptr;
}

}  // namespace ga
