// What a native task can ask of its runner. To block, it parks on the task's Parker: whoever has what it
// waits for serves that, and a cancellation or a child's failure nudges it.

#include <algorithm>

#include "runner/exception_state.h"
#include "runner/runner.h"

namespace ga {
namespace {

[[gnu::noinline]] void abortAtLimit(Frame& frame) {
  frame.abort(Outcome::Limit, std::to_string(kMostSuspensions) +
                                  " native tasks are blocked in its arena, which is all that oneTBB has room for. "
                                  "Start such tasks with spawn() outside any arena");
}

[[gnu::noinline]] void abortAtMaxQueued(Frame& frame, const Scheduler& scheduler) {
  frame.abort(Outcome::Limit, scheduler.dispatcher().tooManyQueued());
}

}  // namespace

[[gnu::flatten]] uint64_t Runner::spawn(Frame& frame, ga_function entry, std::span<const ga_value> arguments) {
  Function* function = &frame.task.function();
  if (function->native()->entry != entry) {
    const auto& declared = function->native()->library->byEntry;
    const auto found = declared.find(entry);
    if (found == declared.end()) {
      frame.abort(Outcome::WrongType, "ga_spawn was given a function that is no task. List it in GA_TASKS");
      return 0;
    }
    function = found->second;
  }
  Message message;
  if (!encodeValues(arguments, true, message)) {
    frame.abortOnBadValue("ga_spawn");
    return 0;
  }
  // The queues are counted once for each batch of ids.
  if (ids_.isEmpty() && work_.size() >= scheduler_.dispatcher().maxQueued()) {
    abortAtMaxQueued(frame, scheduler_);
    return 0;
  }
  const uint64_t id = ids_.take();
  if (isTraced()) scheduler_.timeline().markChild(slotIn(*engine_), id);
  children_.push_back({id, makeRef<Task>(id, *function, scheduler_, TaskFlags{}, std::move(message))});
  children_.back().task->start(&frame.task, true, &desk_->queue);
  if (!work_.searching.load()) offer(scheduler_, engine_);
  return id;
}

Ref<Task> Runner::takeChild(Frame& frame, uint64_t id) {
  const auto first = children_.begin() + static_cast<ptrdiff_t>(frame.firstChild);
  if (first == children_.end()) return nullptr;
  const auto found = children_.back().id == id
                         ? children_.end() - 1
                         : std::lower_bound(first, children_.end(), id,
                                            [](const Child& child, uint64_t wanted) { return child.id < wanted; });
  if (found == children_.end() || found->id != id || !found->task) return nullptr;
  Ref<Task> task = std::move(found->task);
  if (2 * ++frame.collected > static_cast<size_t>(children_.end() - first)) {
    children_.erase(std::remove_if(first, children_.end(), [](const Child& child) { return !child.task; }),
                    children_.end());
    frame.collected = 0;
  }
  return task;
}

/// Each task is promised its whole stack, so only the part beyond that goes to waiters.
bool Runner::mayRunOnThisStack() const {
  constexpr ptrdiff_t kForWaitersInArenas = ptrdiff_t{1024} * 1024;
  constexpr ptrdiff_t kOwnFrames = 4096;
  const ptrdiff_t most = station ? ptrdiff_t{Shape::kStackForWaiters} - kOwnFrames : kForWaitersInArenas;
  return stackBase_ - static_cast<const char*>(__builtin_frame_address(0)) < most && !director() &&
         scheduler_.mayBegin();
}

ga_status Runner::wait(Frame& frame, uint64_t id, ga_value* result) {
  if (result) result->type = GA_UNDEFINED;
  const Ref<Task> child = takeChild(frame, id);
  if (!child) return frame.aborted ? GA_ABORTED : GA_UNKNOWN;
  child->noteAwaitedBy(frame.task.id());
  if (mayRunOnThisStack() && child->claim()) {
    const ExceptionState exceptions = ExceptionState::take();
    execute(*child);
    exceptions.restore();
  }
  if (child->outcome() == Outcome::Pending) {
    if (const ga_status status = awaitChild(frame, *child); status != GA_OK) return status;
  }
  const Outcome outcome = child->outcome();
  if (outcome == Outcome::Value) return result ? frame.receive(child->message(), *result) : GA_OK;
  if (isFulfilled(outcome)) return GA_OK;
  if (outcome == Outcome::Cancelled) return GA_CANCELLED;
  child->observe();
  if (outcome != Outcome::Failed) return frame.abort(outcome, child->message().text());
  if (result) *result = ga_string((frame.kept().latest = child->message().text()).c_str());
  return GA_FAILED;
}

ga_status Runner::awaitChild(Frame& frame, Task& child) {
  child.listen([waiter = Ref<Task>(&frame.task)](const Result&) { waiter->parker().nudge(); });
  while (child.outcome() == Outcome::Pending) {
    if (frame.obstacle() != GA_OK || !block(frame, &child)) return frame.obstacle();
    frame.task.parker().take();
  }
  return GA_OK;
}

// After an obstacle the timer may still serve the parker, but the task never blocks again.
ga_status Runner::sleep(Frame& frame, Duration delay) {
  if (frame.obstacle() != GA_OK) return frame.obstacle();
  Timers& timers = scheduler_.timers();
  const Timers::Key key = timers.after(delay, [task = Ref<Task>(&frame.task)] { task->parker().serveAndResume(); });
  const Task::Blockage blockage(frame.task, nullptr, false);
  while (frame.obstacle() == GA_OK && block(frame)) {
    if (frame.task.parker().take()) return GA_OK;
  }
  timers.cancel(key);
  return frame.obstacle();
}

ga_status Runner::yield(Frame& frame) {
  if (scheduler_.isPreemptive()) {
    goAway([this] { engine_->yield(*this); });
  } else if (director() || scheduler_.isContended() || work_.size() + scheduler_.queued() > 0) {
    // The rest of an arena's suspensions are for tasks that have to block.
    if (station || work_.runners.load() < kMostSuspensions / 2) return sleep(frame, kArenaYield);
  }
  return frame.obstacle();
}

[[gnu::flatten]] ga_status Runner::exchange(Frame& frame, Channel& channel, Case& which) {
  if (frame.obstacle() != GA_OK) return frame.obstacle();
  Parker& parker = frame.task.parker();
  which.parker = &parker;
  bool done = channel.exchangeOrQueue(which);
  const Task::Blockage blockage(frame.task, &channel, which.kind == CaseKind::Send);
  while (!done) {
    const bool childFailed = frame.task.hasUnobservedFailure();
    const bool blocked = !childFailed && frame.obstacle() == GA_OK && block(frame);
    if (!blocked && channel.withdraw(which)) return frame.obstacle() == GA_OK ? GA_FAILED : frame.obstacle();
    done = parker.take();
  }
  return isFulfilled(which.outcome) ? GA_OK : which.outcome == Outcome::Closed ? GA_CLOSED : GA_FAILED;
}

/// For whatever may come back in another slot.
template <class Switch>
void Runner::goAway(Switch switchAway) {
  const ExceptionState exceptions = ExceptionState::take();
  standUp();
  if (isTraced()) scheduler_.timeline().clear(slotIn(*engine_), this);
  switchAway();
  sitDown();
  if (isTraced()) trace(false);
  exceptions.restore();
}

void Runner::standAside(const std::function<void()>& algorithm) {
  count(scheduler_, -1, 0);
  goAway([&] {
    arenaEngine()->holdSlot(false);
    algorithm();
    arenaEngine()->holdSlot(true);
  });
  count(scheduler_, 1, 0);
}

void Runner::checkIn(bool revoked) {
  goAway([&] { engine_->checkIn(*this, revoked); });
}

bool Runner::block(Frame& frame, Future* awaited) {
  if (!station && work_.runners.load() > kMostSuspensions) {
    abortAtLimit(frame);
    return false;
  }
  scheduler_.counters().add(shard_, Counter::Suspensions);
  if (isTraced()) traceWait(frame, awaited);
  if (Director* ordered = director()) {
    blockInOrder(*ordered, frame.task, awaited);
  } else {
    suspendOn(frame.task.parker());
  }
  return true;
}

void Runner::traceWait(Frame& frame, Future* awaited) {
  scheduler_.timeline().mark(slotIn(*engine_), "wait", awaited ? awaited->describe() : frame.task.nativeWait().text);
}

void Runner::blockInOrder(Director& ordered, Task& task, Future* awaited) {
  Parker turn;
  Director::Sleeper sleeper{this, [&task] { return task.parker().isSignalled(); }, [&turn] { turn.serveAndResume(); }};
  sleeper.waiter = &task;
  sleeper.awaited = awaited;
  task.parker().arm(ordered);
  ordered.sleep(sleeper);
  suspendOn(turn);
}

void Runner::suspendOn(Parker& parker) {
  parker_ = &parker;
  if (isCooperative()) {
    count(scheduler_, -1, 0);
    if (work_.size() > 0) offer(scheduler_, engine_);
  }
  goAway([this] { engine_->park(*this); });
  if (isCooperative()) count(scheduler_, 0, -1);
}

void Runner::onParked(Engine& /*engine*/, Token token) {
  token_ = token;
  if (!parker_->arm(*this)) resume();
}

void Runner::resume() {
  if (isCooperative()) count(scheduler_, 1, 1);
  engine_->unpark(token_);
}

}  // namespace ga
