#pragma once

// Sees to it that oneTBB wakes a worker for an arena that needs one.
//
// oneTBB keeps as many workers awake as the arenas with queued tasks ask for. A worker that is in a
// long task, or stays with a suspended one, counts as awake although its arena no longer asks for it.
// So with one carrier in arena A, a task enqueued in an arena of one wakes nobody, for ever if A's
// carrier waits for it.
//
// The usher makes up the difference with an empty task in a spare arena, as large as the number of
// workers that are inside others. The workers that this wakes go on to the arena in need. Demand can
// also be withdrawn while wake-ups are under way, so a monitor repeats that for as long as the need lasts.

#include <atomic>

#include "core/shape.h"
#include "tbb/onetbb.h"

namespace ga {

/// Who is inside an arena, and how many carriers wait for a thread there.
class Attendance final : public tbb::task_scheduler_observer {
 public:
  Attendance(tbb::task_arena& arena, const Shape& shape);
  ~Attendance() override;

  /// Before a carrier is launched or resumed.
  void expect() { expected_.fetch_add(1); }
  /// After that.
  void callWorker();
  /// A thread is running it.
  void arrive() { expected_.fetch_sub(1); }

  void on_scheduler_entry(bool isWorker) override { (isWorker ? workers_ : others_).fetch_add(1); }
  void on_scheduler_exit(bool isWorker) override;

 private:
  friend class Usher;

  bool needsWorker() const {
    const int workers = workers_.load();
    return expected_.load() > 0 && workers < workerSlots_ && workers + others_.load() < totalSlots_;
  }

  const int totalSlots_;
  const int workerSlots_;
  std::atomic<int> expected_{0};
  std::atomic<int> workers_{0};
  std::atomic<int> others_{0};
};

}  // namespace ga
