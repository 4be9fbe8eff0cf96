#include "lane/client.h"

#include <algorithm>

#include "lane/runtime.h"

namespace ga {

void Client::attach(ScriptThread& thread) {
  thread_ = &thread;
  inbox_.open();
  doorbell_.connect(&thread);
}

void Client::detach() {
  while (!entries_.empty()) dropEntry();
  doorbell_.connect(nullptr);
  thread_ = nullptr;
  handles_.removeAll();
  expected_ = 0;
  inbox_.close();
}

Handle Client::expect(Ref<Future> future, bool passive) {
  Future& expected = *future;
  const Handle handle = handles_.add({std::move(future), !passive});
  expected.addressTo(inbox_, handle);
  if (!passive && expected_++ == 0) onExpecting();
  return handle;
}

void Client::stopExpecting(Held& held) {
  if (std::exchange(held.expected, false)) --expected_;
}

void Client::release(Handle handle) {
  stopExpecting(handles_[handle]);
  handles_.remove(handle);
}

Function& Client::function(int32_t id) {
  const auto index = static_cast<size_t>(id);
  if (index >= functions_.size()) functions_.resize(index + 1);
  if (!functions_[index]) functions_[index] = &runtime_.functions().at(id);
  return *functions_[index];
}

uint64_t Client::nextId() {
  constexpr uint64_t kIdsAtOnce = 1024;
  if (nextId_ == idsEnd_) {
    nextId_ = runtime_.reserveIds(kIdsAtOnce);
    idsEnd_ = nextId_ + kIdsAtOnce;
  }
  return nextId_++;
}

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

Handle Client::spawn(const Placement& placement, Call&& call) {
  Scheduler& scheduler = schedulerFor(placement);
  Ref<Task> task = makeRef<Task>(call.id, call.function, scheduler, call.flags, std::move(call.arguments));
  if (!call.name.empty()) task->setName(call.name);

  Task* const starter = task->has(TaskFlag::Detached) ? nullptr : placement.starter;
  Scope* const parent = placement.group ? static_cast<Scope*>(placement.group) : starter;
  const bool underStarter = starter && (!placement.group || placement.group->isMadeBy(starter));
  if (!underStarter || !starter->isOn(&scheduler)) {
    // Counted before the check, so that `close` either waits for this task or refuses it.
    const Ledger::Ticket ticket = scheduler.ledger().accept();
    if (!admits(placement)) {
      scheduler.ledger().end(ticket);
      return kNoHandle;
    }
    task->setTicket(ticket);
    if (!underStarter) onOutsideTask();
  }

  Task& started = *task;
  const Handle handle = expect(std::move(task));
  started.start(parent, starter != nullptr, starter ? queueFor(scheduler) : nullptr);
  if (needsAttention()) attend();  // The caller may not be back in its event loop for a long time.
  return handle;
}

Future* Client::peekDelivery() {
  while (Future* future = inbox_.peek()) {
    // A lane inherits the inbox of the one that ended before it, with results that nobody expects.
    if (handles_.covers(future->handle()) && handles_[future->handle()].object.get() == future) return future;
    inbox_.pop();
  }
  return nullptr;
}

Result Client::takeDelivery() {
  const Ref<Future> future = inbox_.pop();
  Result result = future->takeResult();
  if (isFailure(result.outcome)) {
    stopExpecting(handles_[future->handle()]);
  } else {
    release(future->handle());
  }
  return result;
}

}  // namespace ga
