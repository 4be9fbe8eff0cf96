#pragma once

#include <atomic>
#include <memory>

#include "core/task_queue.h"

namespace ga {

/// Tasks of functions that overrun their quantum. Each function has a line while it has tasks here, and the lines
/// take turns, so that a task is not behind the whole of another function's batch.
class LengthyQueue {
 public:
  /// This many waiting tasks are worth a lane each. More are a batch, which time slices would only slow.
  static constexpr size_t kFew = 8;

  size_t size() const {
    size_t total = 0;
    visitQueues([&](const TaskQueue& queue) { total += queue.size(); });
    return total;
  }

  void push(Task& task) {
    task.noteSetAside();
    const Guard guard(lock_);
    lineFor(task.function()).tasks.push(task);
  }

  Task* pop(const Scheduler& scheduler) {
    const Guard guard(lock_);
    Line* due = nullptr;
    visitLines([&](Line& line) {
      if (line.tasks.size() > 0 && (!due || line.lastTurn < due->lastTurn)) due = &line;
    });
    if (due) due->lastTurn = ++turns_;
    Task* const task = due ? due->tasks.pop(TaskQueue::End::Oldest, scheduler) : nullptr;
    closeEmptyLines();
    return task;
  }

  template <class Visit>
  void visitQueues(Visit visit) const {
    visitLines([&](Line& line) { visit(line.tasks); });
  }

 private:
  /// It is used again and never freed, since any thread may be looking at it.
  struct Line {
    TaskQueue tasks;
    /// These two are guarded by the lock.
    const Function* function = nullptr;
    uint64_t lastTurn = 0;
    /// Set before `open_` covers it.
    std::unique_ptr<Line> next;
  };

  /// Returns the place of the first line that is not open.
  template <class Visit>
  std::unique_ptr<Line>& visitLines(Visit visit) const {
    std::unique_ptr<Line>* place = &first_;
    for (size_t left = open_.load(); left > 0; --left, place = &(*place)->next) visit(**place);
    return *place;
  }

  Line& lineFor(const Function& function) GA_REQUIRES(lock_) {
    Line* found = nullptr;
    std::unique_ptr<Line>& closed = visitLines([&](Line& line) {
      if (line.tasks.size() > 0 ? line.function == &function : !found) found = &line;
    });
    if (!found) {
      if (!closed) closed = std::make_unique<Line>();
      found = closed.get();
      open_.fetch_add(1);
    }
    found->function = &function;
    return *found;
  }

  /// Those at the end, so that short tasks do not go on paying for a look at them.
  void closeEmptyLines() GA_REQUIRES(lock_) {
    size_t seen = 0;
    size_t needed = 0;
    visitLines([&](const Line& line) {
      ++seen;
      if (line.tasks.size() > 0) needed = seen;
    });
    open_.store(needed);
  }

  SpinLock lock_;
  uint64_t turns_ GA_GUARDED_BY(lock_) = 0;
  /// How many lines, from the first, may have tasks. Written under the lock.
  std::atomic<size_t> open_{0};
  mutable std::unique_ptr<Line> first_;
};

}  // namespace ga
