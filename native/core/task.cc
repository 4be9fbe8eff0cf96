#include "core/task.h"

#include "core/check.h"
#include "core/follower.h"
#include "core/inbox.h"
#include "core/scheduler.h"

namespace ga {

Task::Task(uint64_t id, Function& function, Scheduler& scheduler, TaskFlags flags, Message&& arguments)
    : flags_(flags),
      onOwnLanes_(scheduler.hasOwnLanes()),
      isSelfSufficient_(!has(TaskFlag::HasDependencies) && !arguments.connectsTasks()),
      id_(id),
      function_(function),
      scheduler_(&scheduler) {
  message_ = std::move(arguments);
}

Task::Rare& Task::rare() {
  if (!rare_) rare_ = std::make_unique<Rare>();
  return *rare_;
}

std::string Task::name() {
  const Guard guard(lock_);
  return rare_ ? rare_->name : std::string();
}

void Task::start(Scope* parent, bool nested, TaskQueue* local) {
  retainUnshared();  // Until `complete`.
  nested_ = nested;
  std::vector<Ref<Future>> sources;
  const bool deferred = rare_ && rare_->isDeferred;
  if (rare_) sources = beginHolding();
  const bool held = deferred || !sources.empty();
  const uint64_t ownFate = rare_ ? findOwnFate() : 0;
  if (Sequencer* sequencer = scheduler().sequencer()) sequencer->track(*this);
  const bool cancelled = parent && parent->adopt(*this) == Adoption::Cancelled;
  if (ownFate != 0) takeFate(ownFate);
  if (held) {
    if (cancelled) cancel();
    listenTo(sources, local);
  } else if (cancelled) {
    end({Outcome::Cancelled});
  } else {
    scheduler().submit(*this, local);
  }
}

bool Task::startUnqueued(Task& parent) {
  retainUnshared();
  nested_ = true;
  noteReady();
  if (parent.adopt(*this) != Adoption::Cancelled) return true;
  end({Outcome::Cancelled});
  return false;
}

void Task::noteWait(Future& future) {
  future.noteAwaitedBy(id_);
  const Request* const request = future.asRequest();
  if (request ? !request->belongsTo(this) : !future.work()) noteOtherWait(future);
}

TaskQueue* Task::claim() {
  // A task may move between queues, so one failed removal proves nothing.
  while (TaskQueue* queue = queue_.load()) {
    if (queue->remove(*this)) return queue;
  }
  return nullptr;
}

Message Task::begin(Inbox* runner, uint8_t shard) {
  // Relaxed: other threads read it only for snapshots.
  begun_.store(true, std::memory_order_relaxed);
  shard_ = shard;
  if (weight_ != 0) recordQueueTime();
  for (const Ref<Shared>& attachment : message_.attachments()) noteHeld(*attachment);
  if (!has(TaskFlag::Chore)) scheduler().counters().add(shard, Counter::Begun);
  if (hasTicket()) scheduler().roster().add(*this, Roster::Part::Begun, shard);
  runner_.store(runner, std::memory_order_relaxed);
  return std::move(message_);
}

void Task::end(Result&& result) {
  if (has(TaskFlag::Piece) && isFailure(result.outcome)) failLoop(result);
  Aftermath aftermath;
  {
    const Guard guard(lock_);
    endBody(std::move(result), aftermath);
  }
  aftermath.run();
}

void Task::endWith(Future& source) {
  runner_.store(nullptr);
  {
    const Guard guard(lock_);
    if (rare_) takeStarvedTime(false);
  }
  source.observe();
  if (Request* request = source.asRequest()) request->passTo(*this);
  // Through a follower, since cancelling this task need not end the source.
  const Ref<Follower> follower = makeRef<Follower>(source);
  follower->noteAwaitedBy(id_);
  follower->start();
  addRequest(*follower);
  std::atomic<int>* const count = source.work() ? nullptr : &scheduler().roster().followingOthers;
  if (count) count->fetch_add(1);
  follower->listen([this, count](const Result& result) {
    if (count) count->fetch_sub(1);
    end(Result(result));
  });
}

void Task::watchCancellation(Ref<Future> watcher) {
  {
    const Guard guard(lock_);
    if (!isCancelled()) {
      rare().cancellationWatcher = std::move(watcher);
      return;
    }
  }
  watcher->cancel();
}

void Task::setCancellationResult(const Result& result) {
  const Guard guard(lock_);
  if (phase_ != Phase::Ended) rare().cancellationResult = result;
}

void Task::advance(Phase from, Phase to) {
  check(phase_ == from, "a task goes through each phase once");
  phase_ = to;
  // A thread's ids come in runs, so the tasks that it makes share a page.
  constexpr unsigned kRunBits = 10;
  if (to == Phase::Held) scheduler().roster().add(*this, Roster::Part::Held, id_ >> kRunBits);
  if (from == Phase::Held) scheduler().roster().remove(*this);
}

void Task::endBody(Result&& result, Aftermath& aftermath) {
  advance(Phase::Open, Phase::Returned);
  // Relaxed: a canceller that still reads the inbox only causes a needless alert.
  runner_.store(nullptr, std::memory_order_relaxed);
  if (weight_ != 0) recordRunTime();
  bodyOutcome_ = result.outcome;
  message_ = std::move(result.message);
  if (rare_) {
    takeStarvedTime(false);
    dropRequests(isFulfilled(bodyOutcome_), aftermath);
  }
  review(aftermath);
}

/// Decides what follows once the body has returned, and again as each child ends.
void Task::review(Aftermath& aftermath) {
  if (children_.empty()) {
    advance(Phase::Returned, Phase::Ended);
    aftermath.complete(*this);
  } else if (!doomed_ && (!isFulfilled(bodyOutcome_) || unobservedFailure())) {
    doomed_ = true;
    cancelChildren(aftermath);
  }
}

Scope::Adoption Task::adopt(Scope& child) {
  const Guard guard(lock_);
  // Too late to link it, so it goes on without a parent.
  if (phase_ == Phase::Ended) return force() != Force::None || isCancelled() ? Adoption::Cancelled : Adoption::Accepted;
  link(child, depth_ + 1);
  return doomed_ || isCancelled() ? Adoption::Cancelled : Adoption::Accepted;
}

void Task::disown(Scope& child, Future* failure, Aftermath& aftermath) {
  const Guard guard(lock_);
  children_.remove(child);
  if (failure && !failure->isObserved()) {
    addUnobserved(rare().failures, *failure);
    interruptRequests(*failure, aftermath);
    childFailed_.store(true);
    if (function_.native()) aftermath.toWithdraw.push_back({.nudged = Ref<Future>(this)});
  }
  if (phase_ == Phase::Returned) review(aftermath);
}

void Task::cancelSelf(Aftermath& aftermath) {
  Ref<Future> watcher;
  {
    const Guard guard(lock_);
    if (phase_ == Phase::Ended || isCancelled()) return;
    cancelled_.store(true);
    // The lock keeps the task from completing, and so keeps its scheduler's queues alive.
    const bool held = phase_ == Phase::Held;
    if (held) advance(Phase::Held, Phase::Open);
    if (held || claim()) {
      endBody({Outcome::Cancelled}, aftermath);
      return;
    }
    cancelChildren(aftermath);
    if (rare_) {
      watcher = std::move(rare_->cancellationWatcher);
      dropRequests(false, aftermath);
    }
    // A group's members are not forced when the group is cancelled.
    if (mayBeForcedAlone() && parent_ && parent_->asTask()) startGrace();
  }
  if (watcher) watcher->cancel();
  if (Inbox* runner = runner_.load()) runner->alert();
  if (function_.native()) parker_.nudge();
}

Future* Task::unobservedFailure() const {
  if (!rare_) return nullptr;
  for (const Ref<Future>& failure : rare_->failures) {
    if (!failure->isObserved()) return failure.get();
  }
  return nullptr;
}

Ref<Future> Task::findUnobservedFailure() {
  const Guard guard(lock_);
  return Ref<Future>(unobservedFailure());
}

Result Task::finalResult() {
  Result result{bodyOutcome_, std::move(message_)};
  if (Future* failure = unobservedFailure(); failure && !isFailure(result.outcome)) {
    failure->observe();
    result = failure->result();
  }
  if (!isCancelled()) return result;
  if (rare_ && rare_->cancellationResult.outcome != Outcome::Pending) return std::move(rare_->cancellationResult);
  if (result.outcome == Outcome::Cancelled) return result;
  return {Outcome::Cancelled, result.outcome == Outcome::Thrown ? std::move(result.message) : Message()};
}

void Task::releaseRare(const Result& result) {
  std::unique_ptr<Rare> released;
  {
    const Guard guard(lock_);
    released = std::move(rare_);
  }
  if (released->timeoutTimer != Timers::Key{}) scheduler().timers().cancel(released->timeoutTimer);
  if (released->graceTimer != Timers::Key{}) scheduler().wallTimers().cancel(released->graceTimer);
  for (const Dependency& dependency : released->dependencies) {
    if (dependency.source) dependency.source->stopListening(dependency.place);
  }
  for (const Ref<Turn>& turn : released->turns) turn->finish(result);
  if (released->cancellationWatcher) released->cancellationWatcher->settle({});
}

// The order is what others rely on: the counters are right once the future has settled, and the
// future has settled once its parent, its group or its arena's `idle` has.
void Task::complete(Aftermath& aftermath) {
  const Ref<Task> self = Ref<Task>::adopt(this);
  if (hasTicket() && isInBackground()) scheduler().ledger().countInBackground(-1);
  Result result = finalResult();
  const bool failed = isFailure(result.outcome);
  if (!has(TaskFlag::Chore))
    scheduler().counters().addEnd(shard_, result.outcome, begun_.load(std::memory_order_relaxed));
  if (page_ != kNoPage) scheduler().roster().remove(*this);
  if (countsAsPending_) scheduler().removePending();
  if (rare_) releaseRare(result);
  settle(std::move(result));
  if (parent_) {
    parent_->disown(*this, failed ? this : nullptr, aftermath);
  } else if (failed && has(TaskFlag::Chore)) {
    scheduler().failures().report(*this);
  } else if (failed) {
    scheduler().failures().reportAtExit(*this);
  }
  if (hasTicket()) scheduler().ledger().end(ticket_);
}

}  // namespace ga
