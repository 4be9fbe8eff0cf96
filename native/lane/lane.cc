#include "lane/lane.h"

#include "lane/runtime.h"

namespace ga {

Lane::Lane(Runtime& runtime, LanePool& pool, int index)
    : Client(runtime), pool_(pool), shard_(static_cast<uint8_t>(index + 1)), picker_(pool, seat, shard_) {}

void Lane::attach(ScriptThread& thread) {
  Client::attach(thread);
  stackBase_ = static_cast<const char*>(__builtin_frame_address(0));
  causeOfDeath_ = "it was terminated, or ran out of memory";
  idleSince_ = Clock::now();
  thread.keepAlive(true);
  pool_.arrive(*this);
}

void Lane::detach() {
  Client::detach();
  stopSearching();
  setOnLongTask(false);
  // Before anyone else can take the seat. Their children are cancelled, wherever they are queued.
  for (const Running& running : running_.removeAll()) {
    if (running.task) running.task->end({Outcome::LaneLost, Message::ofText(causeOfDeath_)});
  }
  if (loan_) {
    handOverQueue();
    giveBackSlot();
  }
  seat.executing.store(false);
  begun_ = {};
  loaded_.clear();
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
  if (!loan_ || hold_ != Hold::None || now_ >= sliceEnd_) return nullptr;
  for (;;) {
    Task* task = nullptr;
    if (mayTakeAsync()) {
      task = picker_.takeAsync(scheduler());
    } else if (role() == Role::Serving && running_.empty() && !pool_.isSurplus(scheduler())) {
      task = picker_.takeAny(scheduler());
    }
    if (!task || !task->isCancelled()) return task;
    task->end({Outcome::Cancelled});  // It was between two queues when it was cancelled.
  }
}

/// Tasks that await other tasks do not count: they could be waiting for the very ones in the queue.
size_t Lane::asyncLoad() const { return running_.size() - std::min(running_.size(), expected()); }

bool Lane::mayTakeAsync() const { return role() == Role::Sharing && window_.hasRoom(asyncLoad()); }

bool Lane::seesWork() const {
  if (hold_ != Hold::None) return false;
  if (role() == Role::Serving) return !pool_.isSurplus(scheduler()) && picker_.seesAny(scheduler());
  return mayTakeAsync() && scheduler().async.size() > 0;
}

void Lane::begin(Task& task, bool onWaitingStack) {
  constexpr unsigned kTasksPerSample = 32;
  const bool timed = ++tasksBegun_ % kTasksPerSample == 0 || (!onWaitingStack && !task.function().isBrief());
  if (timed) now_ = Clock::now();
  begun_.handle = running_.add({&task, timed ? now_ : kNever});
  begun_.task = &task;
  begun_.arguments = task.begin(inbox(), shard_);
  begun_.onWaitingStack = onWaitingStack;
  seat.executing.store(true, std::memory_order_relaxed);  // Relaxed: only statistics read it.
}

Task& Lane::removeRunning(Handle handle) {
  const Running running = running_.remove(handle);
  if (running.since != kNever) {
    now_ = Clock::now();
    running.task->function().recordRunTime(now_ - running.since);
  }
  window_.onTaskEnd();
  if (running_.empty()) {
    hold_ = Hold::None;
    seat.executing.store(false, std::memory_order_relaxed);
  }
  return *running.task;
}

void Lane::finish(Handle handle, Result&& result) { removeRunning(handle).end(std::move(result)); }

void Lane::finishWith(Handle handle, Future& source) { removeRunning(handle).endWith(source); }

void Lane::setHold(Hold hold) {
  hold_ = hold;
  // The task that waited for its module is about to run, and may be synchronous.
  if (hold == Hold::None && running_.size() == 1 && role() == Role::Tied) pool_.setRole(*this, Role::Serving);
}

void Lane::markLoaded(const Function& function) {
  const auto index = static_cast<size_t>(function.id());
  if (index >= loaded_.size()) loaded_.resize(index + 1);
  loaded_[index] = true;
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
