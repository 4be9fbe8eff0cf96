// A task that may not start yet: it has dependencies, or was deferred. It is in no queue, and has no
// lane and no stack. Each reason counts as one hold, and whoever lifts the last submits the task.

#include "core/scheduler.h"
#include "core/task.h"

namespace ga {

void Task::setExtras(Extras&& extras) {
  Rare& details = rare();
  details.name = std::move(extras.name);
  details.turns = std::move(extras.turns);
  for (const Ref<Turn>& turn : details.turns) turn->passTo(id_);
  details.timeout = extras.timeout;
  details.grace = extras.grace;
  details.signal = extras.signal;
  for (Ref<Future>& source : extras.dependencies) details.dependencies.push_back({std::move(source), {}});
}

void Task::startDeferred(Scope& group, bool nested) {
  rare().isDeferred = true;
  start(&group, nested, nullptr);
}

/// Returns the futures to listen to, since the task may be cancelled as soon as it has a parent.
std::vector<Ref<Future>> Task::beginHolding() {
  const Guard guard(lock_);
  std::vector<Ref<Future>> sources;
  sources.reserve(rare_->dependencies.size());
  for (const Dependency& dependency : rare_->dependencies) sources.push_back(dependency.source);
  rare_->holds = sources.size() + (rare_->isDeferred ? 1 : 0);
  if (rare_->holds == 0) return sources;
  advance(Phase::Open, Phase::Held);
  ++rare_->holds;  // Until the end of `listenTo`, so that a task which is ready at once is queued like any other.
  return sources;
}

void Task::listenTo(const std::vector<Ref<Future>>& sources, TaskQueue* local) {
  for (size_t i = 0; i < sources.size(); ++i) {
    sources[i]->observe();
    if (Request* request = sources[i]->asRequest()) request->passTo(*this);
    const Place place =
        sources[i]->listen([self = Ref<Task>(this), i](const Result& result) { self->onDependency(i, result); });
    {
      const Guard guard(lock_);
      if (phase_ == Phase::Held) {
        rare_->dependencies[i].place = place;
        continue;
      }
    }
    sources[i]->stopListening(place);
  }
  {
    const Guard guard(lock_);
    if (phase_ != Phase::Held || !liftHold()) return;
  }
  submitHeld(local);
}

void Task::onDependency(size_t index, const Result& result) {
  Aftermath aftermath;
  Ref<Future> source;
  bool ready = false;
  {
    const Guard guard(lock_);
    if (phase_ != Phase::Held) return;
    Dependency& dependency = rare_->dependencies[index];
    source = std::move(dependency.source);
    if (isFulfilled(result.outcome)) {
      dependency.result = result;
      ready = liftHold();
    } else {
      advance(Phase::Held, Phase::Open);
      endBody(Result(result), aftermath);
    }
  }
  if (ready) submitHeld();
  aftermath.run();
}

bool Task::liftHold() {
  if (--rare_->holds > 0) return false;
  advance(Phase::Held, Phase::Open);
  return true;
}

void Task::submitHeld(TaskQueue* local) {
  // Once the task is queued it may end, and with it the reason for its scheduler to exist.
  const Ref<Scheduler> alive(&scheduler());
  alive->submit(*this, local);
}

bool Task::schedule(Scheduler& scheduler, Pass pass) {
  // First, because a sequencer must know every task that it is handed, and takes the task's lock.
  if (Sequencer* sequencer = scheduler.sequencer()) sequencer->track(*this);
  bool ready = false;
  {
    const Guard guard(lock_);
    if (phase_ != Phase::Held) return false;
    scheduler_.store(&scheduler);
    onOwnLanes_ = scheduler.hasOwnLanes();
    setPass(pass);
    rare_->isDeferred = false;
    ready = liftHold();
  }
  if (ready) submitHeld();
  return true;
}

Result Task::takeDependency(size_t index) {
  const Guard guard(lock_);
  return std::move(rare_->dependencies.at(index).result);
}

std::vector<Ref<Turn>> Task::turns() {
  const Guard guard(lock_);
  return rare_ ? rare_->turns : std::vector<Ref<Turn>>();
}

}  // namespace ga
