#include "diagnostics/snapshot.h"

#include <algorithm>

#include "runtime/runtime.h"

namespace ga {
namespace {

using Stage = Task::Portrait::Stage;

struct Found {
  Ref<Task> task;
  uint64_t parent = 0;
};

/// In the order of their ids.
std::vector<Found> findTasks(Runtime& runtime) {
  std::vector<Ref<Task>> listed;
  // Tasks go from the roster's held ones to a queue and on to its begun ones, so it is read before and after.
  runtime.roster().listInto(listed);
  runtime.pool().registry().listQueued(listed);
  runtime.roster().listInto(listed);
  std::vector<Found> found;
  std::unordered_map<const Task*, size_t> places;
  const auto add = [&](Ref<Task> task, uint64_t parent) {
    const auto [place, isNew] = places.try_emplace(task.get(), found.size());
    if (isNew) found.push_back({std::move(task)});
    if (parent != 0) found[place->second].parent = parent;
  };
  for (Ref<Task>& task : listed) add(std::move(task), 0);
  for (size_t i = 0; i < found.size(); ++i) {
    const uint64_t parent = found[i].task->id();
    for (Ref<Task>& child : found[i].task->tasksBelow()) add(std::move(child), parent);
  }
  std::ranges::sort(found, {}, [](const Found& each) { return each.task->id(); });
  return found;
}

/// What a thread is known to be doing.
struct ThreadState {
  bool isExecuting = true;
  /// Its tasks that have begun and wait for nothing of ours.
  size_t candidates = 0;
};

void decideStates(Runtime& runtime, std::vector<Snapshot::Entry>& tasks) {
  std::unordered_map<const Inbox*, ThreadState> threads;
  for (const auto& seat : runtime.pool().seats().all())
    threads[&seat->address.inbox].isExecuting = seat->executing.load();
  for (const auto& task : tasks) threads[task.portrait.runner].candidates += task.portrait.waits.empty() ? 1 : 0;
  for (Snapshot::Entry& task : tasks) {
    Task::Portrait& portrait = task.portrait;
    const ThreadState& thread = threads[portrait.runner];
    if (portrait.stage != Stage::Begun || !portrait.waits.empty()) {
      task.state = portrait.stage == Stage::Held ? "held" : portrait.stage == Stage::Queued ? "queued" : "waiting";
    } else if (!portrait.runner || thread.isExecuting) {
      task.state =
          portrait.runner && thread.candidates > 1 && task.function->isAsync() ? "running or awaiting" : "running";
    } else if (task.function->isAsync() || task.function->has(Trait::ReturnsPromise)) {
      task.state = "waiting";
      portrait.waits.push_back({"a promise"});
    } else {
      task.state = "ready";
    }
  }
}

}  // namespace

Snapshot Snapshot::take(Runtime& runtime) {
  Snapshot snapshot;
  std::vector<Found> found = findTasks(runtime);
  snapshot.tasks.reserve(found.size());
  std::erase_if(found, [&](const Found& each) {
    Task::Portrait portrait = each.task->portray();
    if (portrait.stage == Stage::Ended || each.task->has(TaskFlag::Yield)) return true;
    snapshot.indexes.emplace(each.task->id(), snapshot.tasks.size());
    snapshot.tasks.push_back(
        {.id = each.task->id(), .function = &each.task->function(), .portrait = std::move(portrait)});
    return false;
  });
  for (size_t i = 0; i < found.size(); ++i) {
    snapshot.tasks[i].parent = snapshot.indexOf(found[i].parent);
    const size_t waiter = snapshot.indexOf(found[i].task->awaitedBy());
    if (waiter == kNone || snapshot.tasks[waiter].portrait.stage != Stage::Begun) continue;
    found[i].task->explain(snapshot.tasks[waiter].portrait.waits);
  }
  decideStates(runtime, snapshot.tasks);
  snapshot.cycles = findCycles(snapshot);
  return snapshot;
}

std::string Snapshot::Entry::waitsFor() const {
  constexpr size_t kMostNamed = 4;
  const Waits& waits = portrait.waits;
  std::string text;
  for (size_t i = 0; i < std::min(waits.size(), kMostNamed); ++i) text.append(i > 0 ? ", " : "").append(waits[i].text);
  return waits.size() > kMostNamed ? text + " and " + std::to_string(waits.size() - kMostNamed) + " more" : text;
}

}  // namespace ga
