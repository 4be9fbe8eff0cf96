// How a thread starts tasks, and where they go.

#include "client/client.h"
#include "runtime/runtime.h"

namespace ga {
namespace {

/// Endless recursion ends here, as it would at the end of a stack.
constexpr uint32_t kMostDepth = 100'000;

[[gnu::noinline]] void explainDepth(std::string& refusal) {
  refusal = "tasks may nest " + std::to_string(kMostDepth) + " deep. Give the recursion a base case, or use a loop";
}

}  // namespace

Scheduler* Client::currentScheduler(const Task* running) const {
  if (Scheduler* entered = blocking_.entered()) return entered;
  // What a setup starts could not wait in an arena whose lanes wait for that setup.
  if (!running || running->has(TaskFlag::Setup)) return nullptr;
  return running->scheduler().kind() != Scheduler::Kind::Green ? &running->scheduler() : nullptr;
}

Director* Client::directorFor(const Task* running) const {
  const Scheduler* const current = currentScheduler(running);
  return current ? Director::of(*current) : nullptr;
}

Scheduler& Client::schedulerFor(const Placement& placement) {
  if (placement.scheduler) return *placement.scheduler;
  // An observer keeps its lane from the arena's tasks, and so would each further lane's.
  const bool isChore = placement.starter && placement.starter->has(TaskFlag::Chore);
  if (Scheduler* current = currentScheduler(isChore ? nullptr : placement.starter)) return *current;
  return placement.group || placement.needsArena ? runtime_.defaultArena() : runtime_.green();
}

Admission::Applicant Client::applyTo(Scheduler& scheduler, const Task* starter) const {
  const bool isTask = starter && starter->isOn(&scheduler);
  return {scheduler, isTask, isTask || blocking_.hasEntered(scheduler)};
}

bool Client::mayNest(const Task* starter) {
  if (!starter || starter->depth() < kMostDepth) return true;
  explainDepth(refusal_);
  return false;
}

bool Client::admits(const Placement& placement) {
  return mayNest(placement.starter) && admission_.admits(applyTo(schedulerFor(placement), placement.starter));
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
  if (!mayNest(placement.starter) || !admission_.countQueued()) return kNoHandle;
  Task::Pass pass;
  if (!underStarter || !starter->isOn(&scheduler)) {
    if (!admission_.takePass(applyTo(scheduler, placement.starter), pass)) return kNoHandle;
    if (!underStarter && this != &runtime_.owner()) runtime_.owner().noteStray();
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
  if (address_.isSummoned()) attend();  // The caller may not be back in its event loop for a long time.
  return handle;
}

Handle Client::defer(Group& group, Task* starter, Call&& call) {
  if (!mayNest(starter) || !admission_.countQueued()) return kNoHandle;
  // Until it is scheduled, it needs a scheduler only to be counted in if it is cancelled.
  const Ref<Task> task = makeTask(runtime_.defaultArena(), call);
  const Handle handle = expect(task, Interest::Waits);
  task->startDeferred(group, starter != nullptr);
  handles_.whenLost(handle, starter, [task](const Result&) { task->cancel(); });
  return handle;
}

bool Client::schedule(Handle deferred, const Placement& placement) {
  Scheduler& scheduler = schedulerFor(placement);
  Task::Pass pass;
  if (!admission_.takePass(applyTo(scheduler, placement.starter), pass)) return false;
  handles_.forgoCleanUp(deferred);
  runtime_.owner().noteStray();
  if (!handles_.get<Task>(deferred).schedule(scheduler, pass)) Admission::returnPass(scheduler, pass);
  onExpecting();
  if (address_.isSummoned()) attend();
  return true;
}

bool Client::hasNothingOnOffer(Scheduler& scheduler) {
  const TaskQueue* const own = scheduler.hasOwnLanes() ? nullptr : queueFor(scheduler);
  return (own ? own->size() : scheduler.synchronous.nested.size()) + scheduler.async.nested.size() == 0 &&
         scheduler.companies.size() == 0;
}

}  // namespace ga
