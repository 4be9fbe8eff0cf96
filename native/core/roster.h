#pragma once

#include <array>
#include <vector>

#include "core/task.h"

namespace ga {

/// Lists the tasks that no queue and no parent would lead to: those that are held, and those from outside
/// their scheduler that have begun. It is in pages, so that a thread mostly has its lock to itself.
class Roster {
 public:
  enum class Part : uint8_t { Held, Begun };

  void add(Task& task, Part part, uint64_t shard) {
    task.page_ = static_cast<uint8_t>(static_cast<size_t>(part) * kPagesOfPart + shard % kPagesOfPart);
    Page& page = pages_[task.page_];
    const Guard guard(page.lock);
    page.tasks.pushBack(task);
    page.resize(1);
  }

  void remove(Task& task) {
    Page& page = pages_[std::exchange(task.page_, Task::kNoPage)];
    const Guard guard(page.lock);
    page.tasks.remove(task);
    page.resize(-1);
  }

  size_t countHeld() const {
    size_t total = 0;
    for (const Page& page : std::span(pages_).first(kPagesOfPart)) total += page.size.load();
    return total;
  }

  /// Tasks that have returned a future which any thread may settle, and hold no lane meanwhile.
  std::atomic<int> followingOthers{0};

  void listInto(std::vector<Ref<Task>>& found) {
    for (Page& page : pages_) {
      const Guard guard(page.lock);
      for (Task* task = page.tasks.front(); task; task = page.tasks.next(*task)) found.emplace_back(task);
    }
  }

 private:
  static constexpr size_t kPagesOfPart = 64;

  struct alignas(kCacheLine) Page {
    SpinLock lock;
    /// A task that is listed is in no queue, so that link is free.
    List<Task, &Task::queueLink_> tasks GA_GUARDED_BY(lock);
    std::atomic<size_t> size{0};

    // Relaxed: the lock orders the writers, and a reader takes the count as an estimate.
    void resize(ptrdiff_t change) GA_REQUIRES(lock) {
      size.store(size.load(std::memory_order_relaxed) + static_cast<size_t>(change), std::memory_order_relaxed);
    }
  };

  std::array<Page, 2 * kPagesOfPart> pages_;
};

}  // namespace ga
