// Starting tasks, and keeping track of those that run on this thread.

#include <algorithm>

#include "lane/client.h"
#include "lane/runtime.h"

namespace ga {

Scheduler* Client::currentScheduler(const Task* running) const {
  if (!entries_.empty()) return entries_.back().arena.get();
  return running && running->scheduler().kind() != Scheduler::Kind::Green ? &running->scheduler() : nullptr;
}

Scheduler& Client::schedulerFor(const Placement& placement) {
  if (placement.scheduler) return *placement.scheduler;
  if (Scheduler* current = currentScheduler(placement.starter)) return *current;
  return placement.group ? runtime_.defaultArena() : runtime_.green();
}

bool Client::admits(const Placement& placement) {
  const Scheduler& scheduler = schedulerFor(placement);
  return !scheduler.isClosed() || isInside(scheduler, placement.starter);
}

bool Client::isInside(const Scheduler& scheduler, const Task* running) const {
  return (running && running->isOn(&scheduler)) ||
         std::any_of(entries_.begin(), entries_.end(),
                     [&](const Entry& entry) { return entry.arena.get() == &scheduler; });
}

/// Counts before it checks, so that `close` either waits for the work or refuses it.
Ledger::Ticket Client::takeTicket(const Placement& placement) {
  Ledger& ledger = schedulerFor(placement).ledger();
  const Ledger::Ticket ticket = ledger.accept();
  if (admits(placement)) return ticket;
  ledger.end(ticket);
  return Ledger::kNoTicket;
}

Ref<Task> Client::makeTask(Scheduler& scheduler, Call& call) {
  Ref<Task> task = makeRef<Task>(call.id, call.function, scheduler, call.flags, std::move(call.arguments));
  if (call.extras) task->setExtras(std::move(*call.extras));
  return task;
}

Handle Client::spawn(const Placement& placement, Call&& call) {
  Scheduler& scheduler = schedulerFor(placement);
  Task* const starter = (call.flags & static_cast<uint8_t>(TaskFlag::Detached)) != 0 ? nullptr : placement.starter;
  Scope* const parent = placement.group ? static_cast<Scope*>(placement.group) : starter;
  const bool underStarter = starter && (!placement.group || placement.group->isMadeBy(starter));
  Ledger::Ticket ticket = Ledger::kNoTicket;
  if (!underStarter || !starter->isOn(&scheduler)) {
    ticket = takeTicket(placement);
    if (ticket == Ledger::kNoTicket) return kNoHandle;
    if (!underStarter) onOutsideTask();
  }

  Ref<Task> task = makeTask(scheduler, call);
  Task& started = *task;
  started.setTicket(ticket);
  const Handle handle =
      expect(std::move(task), started.has(TaskFlag::Background) ? Interest::Waits : Interest::KeepsAlive);
  started.start(parent, starter != nullptr, starter ? queueFor(scheduler) : nullptr);
  if (needsAttention()) attend();  // The caller may not be back in its event loop for a long time.
  return handle;
}

Handle Client::defer(Group& group, Task* starter, Call&& call) {
  // Until it is scheduled, it needs a scheduler only to be counted in if it is cancelled.
  const Ref<Task> task = makeTask(runtime_.defaultArena(), call);
  const Handle handle = expect(task, Interest::Waits);
  task->startDeferred(group, starter != nullptr);
  whenLost(handle, starter, [task](const Result&) { task->cancel(); });
  return handle;
}

bool Client::schedule(Handle deferred, const Placement& placement) {
  const Ledger::Ticket ticket = takeTicket(placement);
  if (ticket == Ledger::kNoTicket) return false;
  whenLost_.erase(deferred);
  runtime_.owner().noteStray();
  Scheduler& scheduler = schedulerFor(placement);
  if (!get<Task>(deferred).schedule(scheduler, ticket)) scheduler.ledger().end(ticket);
  onExpecting();
  if (needsAttention()) attend();
  return true;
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
  if (Task* task = removeRunning(handle)) task->end(std::move(result));
}

void Client::finishWith(Handle handle, Future& source) {
  if (Task* task = removeRunning(handle)) task->endWith(source);
}

}  // namespace ga
