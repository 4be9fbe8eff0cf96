// Starting tasks, and keeping track of those that run on this thread.

#include <algorithm>

#include "lane/client.h"
#include "lane/runtime.h"

namespace ga {

Scheduler* Client::currentScheduler(const Task* running) const {
  if (!entries_.empty()) return entries_.back().arena.get();
  // What a setup starts could not wait in an arena whose lanes wait for that setup.
  if (!running || running->has(TaskFlag::Setup)) return nullptr;
  return running->scheduler().kind() != Scheduler::Kind::Green ? &running->scheduler() : nullptr;
}

Scheduler& Client::schedulerFor(const Placement& placement) {
  if (placement.scheduler) return *placement.scheduler;
  // An observer keeps its lane from the arena's tasks, and so would each further lane's.
  const bool isChore = placement.starter && placement.starter->has(TaskFlag::Chore);
  if (Scheduler* current = currentScheduler(isChore ? nullptr : placement.starter)) return *current;
  return placement.group || placement.needsArena ? runtime_.defaultArena() : runtime_.green();
}

bool Client::isInside(const Scheduler& scheduler, const Task* running) const {
  return (running && running->isOn(&scheduler)) ||
         std::any_of(entries_.begin(), entries_.end(),
                     [&](const Entry& entry) { return entry.arena.get() == &scheduler; });
}

Ref<Task> Client::makeTask(Scheduler& scheduler, Call& call) {
  Ref<Task> task = makeRef<Task>(call.id, call.function, scheduler, call.flags, std::move(call.arguments));
  if (call.extras) task->setExtras(std::move(*call.extras));
  return task;
}

Handle Client::spawn(const Placement& placement, Call&& call) {
  Scheduler& scheduler = schedulerFor(placement);
  Task* const starter = (call.flags & flagsOf(TaskFlag::Detached)) != 0 ? nullptr : placement.starter;
  Scope* const parent = placement.group ? static_cast<Scope*>(placement.group) : starter;
  const bool underStarter = starter && (!placement.group || placement.group->isMadeBy(starter));
  if (!mayQueue()) return kNoHandle;
  --queueCredit_;
  Task::Pass pass;
  if (!underStarter || !starter->isOn(&scheduler)) {
    if (!takePass(placement, pass)) return kNoHandle;
    if (!underStarter && isLane()) runtime_.owner().noteStray();
  }

  if (underStarter && starter->isInBackground()) call.flags |= flagsOf(TaskFlag::UnderBackground);
  Ref<Task> task = makeTask(scheduler, call);
  Task& started = *task;
  started.setPass(pass);
  if (started.hasTicket() && started.isInBackground()) {
    scheduler.ledger().countInBackground(1);
    if (starter) runtime_.owner().summon();  // It may be watching a visit that this task will keep open.
  }
  const Handle handle =
      expect(std::move(task), started.has(TaskFlag::Background) ? Interest::Waits : Interest::KeepsAlive);
  started.start(parent, starter != nullptr, starter ? queueFor(scheduler) : nullptr);
  if (needsAttention()) attend();  // The caller may not be back in its event loop for a long time.
  return handle;
}

Handle Client::defer(Group& group, Task* starter, Call&& call) {
  if (!mayQueue()) return kNoHandle;
  --queueCredit_;
  // Until it is scheduled, it needs a scheduler only to be counted in if it is cancelled.
  const Ref<Task> task = makeTask(runtime_.defaultArena(), call);
  const Handle handle = expect(task, Interest::Waits);
  task->startDeferred(group, starter != nullptr);
  whenLost(handle, starter, [task](const Result&) { task->cancel(); });
  return handle;
}

bool Client::schedule(Handle deferred, const Placement& placement) {
  Task::Pass pass;
  if (!takePass(placement, pass)) return false;
  whenLost_.erase(deferred);
  runtime_.owner().noteStray();
  Scheduler& scheduler = schedulerFor(placement);
  if (!get<Task>(deferred).schedule(scheduler, pass)) returnPass(scheduler, pass);
  onExpecting();
  if (needsAttention()) attend();
  return true;
}

bool Client::hasNothingOnOffer(const Scheduler& scheduler) {
  const TaskQueue* const own = scheduler.hasOwnLanes() ? nullptr : queueFor(scheduler);
  return (own ? own->size() : scheduler.synchronous.nested.size()) + scheduler.async.nested.size() == 0;
}

void Client::markLoaded(const Function& function) {
  const auto index = static_cast<size_t>(function.id());
  if (index >= loaded_.size()) loaded_.resize(index + 1);
  loaded_[index] = true;
}

bool Client::isLoaded(const Function& function) const {
  const auto index = static_cast<size_t>(function.id());
  return index < loaded_.size() && loaded_[index];
}

bool Client::hasStackForTask() const {
  return stackBase_ - static_cast<const char*>(__builtin_frame_address(0)) < stackForWaiters_;
}

void Client::addRunning(Task& task, bool onWaitingStack, Time since) {
  begun_.handle = running_.add({&task, since, onWaitingStack});
  begun_.task = &task;
  begun_.arguments = task.begin(&inbox_, shard_);
  begun_.onWaitingStack = onWaitingStack;
}

bool Client::beginUnlessCancelled(Task& task) {
  if (task.isCancelled()) {
    task.end({Outcome::Cancelled});
    return false;
  }
  begin(task, true);
  return true;
}

void Client::finish(Handle handle, Result&& result) {
  Task* const task = removeRunning(handle);
  if (!task) return;
  if (task->has(TaskFlag::Setup) && !isFulfilled(result.outcome)) onSetupThrown(result);
  task->end(std::move(result));
}

void Client::finishWith(Handle handle, Future& source) {
  if (Task* task = removeRunning(handle)) task->endWith(source);
}

}  // namespace ga
