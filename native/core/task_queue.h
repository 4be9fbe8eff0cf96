#pragma once

#include <atomic>
#include <vector>

#include "core/task.h"

namespace ga {

/// Tasks that wait to start. Any of them can be removed in constant time, which lets a waiter run
/// the very task it waits for, and a cancelled task end at once.
class alignas(kCacheLine) TaskQueue {
 public:
  enum class End : uint8_t { Oldest, Newest };

  size_t size() const { return size_.load(); }

  void push(Task& task, End end = End::Newest) {
    const Guard guard(lock_);
    // Relaxed: a reader checks it again under the lock.
    task.queue_.store(this, std::memory_order_relaxed);
    end == End::Newest ? tasks_.pushBack(task) : tasks_.pushFront(task);
    // Sequentially consistent: a lane that is about to sleep must see this, or be seen by the pusher.
    size_.store(size_.load(std::memory_order_relaxed) + 1);
  }

  /// Null if the queue is empty, or holds another scheduler's tasks.
  Task* pop(End end, const Scheduler& scheduler) {
    if (size() == 0) return nullptr;
    const Guard guard(lock_);
    Task* task = end == End::Oldest ? tasks_.front() : tasks_.back();
    if (!task || !task->isOn(&scheduler)) return nullptr;
    unlink(*task);
    if (end == End::Oldest && tasks_.front()) prefetchForWriting(tasks_.front(), sizeof(Task));
    return task;
  }

  bool remove(Task& task) {
    const Guard guard(lock_);
    if (task.queue_.load(std::memory_order_relaxed) != this) return false;
    unlink(task);
    return true;
  }

  std::vector<Ref<Task>> oldest(size_t most) {
    std::vector<Ref<Task>> found;
    const Guard guard(lock_);
    for (Task* task = tasks_.front(); task && found.size() < most; task = tasks_.next(*task)) found.emplace_back(task);
    return found;
  }

  /// Takes out the tasks that `fit`, until it has passed many others, unless they are fewer than `least`.
  template <class Fit>
  std::vector<Task*> takeThose(Fit fit, size_t least = 1) {
    constexpr size_t kMostPassed = 256;
    std::vector<Task*> taken;
    size_t passed = 0;
    const Guard guard(lock_);
    for (Task* task = tasks_.front(); task && passed < kMostPassed; task = tasks_.next(*task)) {
      if (fit(*task)) {
        taken.push_back(task);
      } else {
        ++passed;
      }
    }
    if (taken.size() < least) taken.clear();
    for (Task* task : taken) unlink(*task);
    return taken;
  }

  /// True if the queue has not been empty since the previous call.
  bool hasBacklog() {
    if (size() == 0) return false;
    const Guard guard(lock_);
    return std::exchange(backlog_, !tasks_.empty());
  }

 private:
  // Relaxed: the lock orders these, and a size that is too large only costs a look.
  void unlink(Task& task) GA_REQUIRES(lock_) {
    tasks_.remove(task);
    task.queue_.store(nullptr, std::memory_order_relaxed);
    size_.store(size_.load(std::memory_order_relaxed) - 1, std::memory_order_relaxed);
    if (tasks_.empty()) backlog_ = false;
  }

  SpinLock lock_;
  bool backlog_ GA_GUARDED_BY(lock_) = false;
  /// Written under the lock.
  std::atomic<size_t> size_{0};
  List<Task, &Task::queueLink_> tasks_ GA_GUARDED_BY(lock_);
};

}  // namespace ga
