#include "lane/stack_picker.h"

namespace ga {

bool StackPicker::tryClaim(Task& task) {
  if (!task.isQueued() || !mayReach(task)) return false;
  const Function& function = task.function();
  const bool suits =
      function.isSynchronous() && lane_.isLoaded(function) && (help_ == Help::Any || task.isSelfSufficient());
  if (!suits && !isLastResident()) return false;
  const TaskQueue* from = task.claim();
  if (!from) return false;
  if (from != &seat_.queue) scheduler_.noteSteal(task, shard_);
  return true;
}

/// Breadth first and oldest first, which finds the largest piece of a divided problem.
Task* StackPicker::claimDescendant(Scope& root) {
  constexpr size_t kUsualVisits = 256;
  const bool rescuing = seat_.askedToHelp.load() && seat_.askedToHelp.exchange(false);
  const size_t mostVisits = rescuing ? SIZE_MAX : kUsualVisits;
  // Behind a task that is async, or that may wait for others, a descendant may be one that its parent never waits for.
  const auto leadsOn = [this](const Task* task) {
    return !task || (task->isNested() && task->mayRunOnWaiter(scheduler_) && !task->function().isAsync() &&
                     (help_ == Help::Any || task->isSelfSufficient() || isLastResident()));
  };
  size_t visits = 0;
  Task* claimed = nullptr;
  std::vector<Scope::Held> scopes;
  const auto visit = [&](Scope& child) {
    Task* const task = child.asTask();
    if (task && tryClaim(*task)) {
      claimed = task;
    } else if (leadsOn(task)) {
      scopes.emplace_back(child);
    }
    return !claimed && ++visits < mostVisits;
  };
  if (!leadsOn(root.asTask())) return nullptr;
  root.visitChildren(visit);
  for (size_t i = 0; i < scopes.size() && !claimed && visits < mostVisits; ++i) scopes[i].scope->visitChildren(visit);
  return claimed;
}

}  // namespace ga
