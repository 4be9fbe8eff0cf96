#include "core/scope.h"

#include "core/task.h"

namespace ga {

void Scope::cancelTree() {
  Aftermath aftermath;
  cancelSelf(aftermath);
  aftermath.run();
}

void Scope::cancelChildren(Aftermath& aftermath) {
  for (Scope* child = children_.front(); child; child = Children::next(*child)) {
    aftermath.toCancel.emplace_back(*child);
  }
}

std::vector<Ref<Task>> Scope::tasksBelow() {
  std::vector<Ref<Task>> tasks;
  std::vector<Held> groups;
  const auto collect = [&](Scope& child) {
    if (Task* task = child.asTask()) {
      tasks.emplace_back(task);
    } else {
      groups.emplace_back(child);
    }
    return true;
  };
  visitChildren(collect);
  // A group has no groups in it.
  for (const Held& group : std::exchange(groups, {})) group.scope->visitChildren(collect);
  return tasks;
}

std::vector<uint64_t> Scope::idsBelow() {
  std::vector<uint64_t> ids;
  for (const Ref<Task>& task : tasksBelow()) ids.push_back(task->id());
  return ids;
}

void Scope::Aftermath::complete(Task& task) {
  if (nextToComplete) toComplete.push_back(nextToComplete);
  nextToComplete = &task;
}

void Scope::Aftermath::withdrawAll() {
  for (const Withdrawal& withdrawal : std::exchange(toWithdraw, {})) withdrawal.run();
}

// Cancellations go first, so that no task starts in the time that completions take.
void Scope::Aftermath::run() {
  for (;;) {
    if (!toWithdraw.empty()) [[unlikely]] {
      withdrawAll();
    } else if (!toCancel.empty()) {
      const Held next = std::move(toCancel.back());
      toCancel.pop_back();
      next.scope->cancelSelf(*this);
    } else if (nextToComplete) {
      std::exchange(nextToComplete, nullptr)->complete(*this);
    } else if (!toComplete.empty()) {
      nextToComplete = toComplete.back();
      toComplete.pop_back();
    } else {
      return;
    }
  }
}

}  // namespace ga
