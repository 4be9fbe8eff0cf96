#include "lane/visit.h"

#include <algorithm>

namespace ga {

void Visit::update(Scheduler& scheduler) {
  const uint32_t version = scheduler.observers().version();
  if (ending_ || std::exchange(version_, version) == version) return;
  replaceWith(scheduler.observers().list());
  if (!isOpen() && !entered_.empty()) ticket_ = scheduler.visits().accept();
}

void Visit::beginToEnd() {
  ending_ = true;
  replaceWith({});
}

void Visit::end(Scheduler& scheduler) {
  if (isOpen()) scheduler.visits().end(ticket_);
  *this = {};
}

/// Exits run in the reverse order of entries, so that each undoes its own.
void Visit::replaceWith(std::vector<Observer> observers) {
  const auto isIn = [](const std::vector<Observer>& list, const Observer& observer) {
    return std::any_of(list.begin(), list.end(), [&](const Observer& other) { return other.id == observer.id; });
  };
  for (auto gone = entered_.rbegin(); gone != entered_.rend(); ++gone) {
    if (gone->onExit.function && !isIn(observers, *gone)) chores_.push_back({gone->onExit, true});
  }
  for (const Observer& added : observers) {
    if (added.onEntry.function && !isIn(entered_, added)) chores_.push_back({added.onEntry, false});
  }
  entered_ = std::move(observers);
}

Task* Visit::takeChore(Scheduler& scheduler, uint64_t id, Tenure lane, WarmUps& warmUps) {
  if (!hasChores()) return nullptr;
  const bool isSetup = std::exchange(owesSetup_, false);
  Chore next = isSetup ? Chore(scheduler.setup()->chore) : std::move(chores_.front().chore);
  if (!isSetup) chores_.pop_front();
  const TaskFlags flags = isSetup ? flagsOf(TaskFlag::Chore, TaskFlag::Setup) : flagsOf(TaskFlag::Chore);
  Ref<Task> chore = makeRef<Task>(id, *next.function, scheduler, flags, std::move(next.arguments));
  chore->setPass({scheduler.ledger().accept()});
  chore_ = chore.get();
  if (isSetup) followSetup(*chore, lane, warmUps);
  return chore.leak();  // As `start` would keep one, until the task completes.
}

/// Its failure goes to those who are waiting for it, and the next task has it tried again.
void Visit::followSetup(Task& setup, Tenure lane, WarmUps& warmUps) {
  Scheduler& arena = setup.scheduler();
  arena.setup()->record(lane, Setup::Progress::Begun);
  setup.observe();
  const auto isOver = std::make_shared<std::atomic<bool>>(false);
  endSetup_ = [&arena, &warmUps, lane, isOver](const Result& result) {
    if (isOver->exchange(true)) return;
    const bool done = isFulfilled(result.outcome);
    arena.setup()->record(lane, done ? Setup::Progress::Done : Setup::Progress::None);
    if (done) return;
    arena.endQueued(result);
    warmUps.fail(&arena, result);
  };
  setup.listen(endSetup_);
}

}  // namespace ga
