#pragma once

#include <array>
#include <atomic>

#include "core/task_queue.h"

namespace ga {

/// Tasks of functions that overrun their quantum. Functions take turns, so that a task is not behind
/// the whole of another function's batch.
class LengthyQueue {
 public:
  size_t size() const {
    size_t total = 0;
    for (const TaskQueue& part : parts) total += part.size();
    return total;
  }

  void push(Task& task) { parts[static_cast<size_t>(task.function().id()) % kParts].push(task); }

  Task* pop(const Scheduler& scheduler) {
    for (size_t i = 0; i < kParts; ++i) {
      const size_t index = (next_.load() + i) % kParts;
      if (Task* task = parts[index].pop(TaskQueue::End::Oldest, scheduler)) {
        next_.store(index + 1);
        return task;
      }
    }
    return nullptr;
  }

  static constexpr size_t kParts = 5;
  std::array<TaskQueue, kParts> parts;

 private:
  std::atomic<size_t> next_{0};
};

}  // namespace ga
