#pragma once

#include <atomic>

#include "client/address.h"
#include "client/loan.h"
#include "core/scheduler.h"
#include "core/thread_clock.h"

namespace ga {

/// role_table.cc has the changes that are legal.
enum class Role : uint8_t {
  Vacant,    // No thread.
  Starting,  // The owner has been asked for a thread.
  Idle,      // No scheduler and no task.
  Away,      // Idle, but its event loop is running callbacks that earlier tasks left behind.
  Serving,   // Takes any task of its scheduler.
  Sharing,   // Has pending async tasks, and takes only more of those.
  Tied,      // Takes nothing from the scheduler's queues: it is blocked in a wait, or kept for its tasks.
  Leaving,   // Its thread is about to end.
};
inline constexpr size_t kRoles = static_cast<size_t>(Role::Leaving) + 1;

/// What a lane with tasks and no slot is waiting for.
enum class WaitsFor : uint8_t { Tasks, Time, Anything };

/// The part of a lane that the pool and other threads see. It lasts from one thread to the next, so they may always
/// point to it.
struct Seat final : Companies::Host {
  static constexpr Time kOverrunning = Time::min();

  explicit Seat(int number) : index(number) {}
  // Relaxed: it changes before a thread's first task.
  Tenure tenure() const { return {static_cast<size_t>(index), arrivals.load(std::memory_order_relaxed)}; }
  // Relaxed: it is set before the lane's thread starts.
  bool isResident() const { return home.load(std::memory_order_relaxed) != nullptr; }
  bool isAvailable() const override {
    return stretchSince.load() != kOverrunning && !retiring.load() && !isBuried.load() && !address.isSuspended();
  }
  void call() override { address.doorbell.ring(); }

  const int index;
  Address address{true};
  /// Children of the lane's tasks. Other lanes of the scheduler steal from it.
  TaskQueue queue;
  /// Written under the pool's mutex.
  alignas(kCacheLine) std::atomic<Role> role{Role::Vacant};
  /// Written under the pool's mutex. Only the lane itself and that mutex's holder may follow it.
  std::atomic<Scheduler*> scheduler{nullptr};
  /// The arena that the lane belongs to for its whole life, if any. Written under the pool's mutex.
  std::atomic<Scheduler*> home{nullptr};
  std::atomic<uint32_t> arrivals{0};
  /// The slot that the pool asked for on the lane's behalf, until the lane takes over. Guarded by
  /// the pool's mutex.
  Ref<Loan> offeredLoan;
  /// The one that it holds. The pool reads it only while the lane is in a stretch.
  Ref<Loan> loan;
  /// Counted in `Crew::listening`. Whoever clears it takes it out of that count.
  std::atomic<bool> listening{false};
  /// Set while it is counted in that scheduler's `Crew::napping`. Whoever clears it takes it out of that count.
  std::atomic<Scheduler*> napsOn{nullptr};
  /// No lane is left for the tasks in the queue, so the lane is to look for one that its wait depends on.
  std::atomic<bool> askedToHelp{false};
  /// These three are guarded by the pool's mutex. A lane prepares while it runs a setup or an observer's entry,
  /// and its rank grows while it overruns.
  bool preparing = false;
  bool overrunning = false;
  Duration rank{};
  /// What `clock` showed when the overrun began. The lane reads it once it has ended that, under the same mutex.
  Duration usedBeforeOverrun{};
  /// Set before the lane arrives.
  ThreadClock clock;
  /// It ends after the tasks that it has. Written under the pool's mutex.
  std::atomic<bool> retiring{false};
  /// Its event loop runs under a task that is waiting, so it takes no other.
  std::atomic<bool> isBuried{false};
  /// The owner has terminated the thread, as it asked.
  std::atomic<bool> terminated{false};
  std::atomic<uint64_t> postedParcel{0};
  /// Its latest wait may run tasks on its stack.
  alignas(kCacheLine) std::atomic<bool> mayHelp{false};
  std::atomic<WaitsFor> waitsFor{WaitsFor::Anything};
  /// It has begun some that have not ended. For a process that exits.
  std::atomic<bool> hasTasks{false};
  /// For statistics.
  std::atomic<bool> executing{false};
  std::atomic<unsigned> tasksBegun{0};
  /// What that count was when a synchronous task last yielded.
  std::atomic<unsigned> begunAtYield{0};
  /// When its stretch on the green scheduler began. kNever outside one.
  std::atomic<Time> stretchSince{kNever};
  /// Whose fault an overrun would be, if that is clear.
  std::atomic<Function*> function{nullptr};
};

}  // namespace ga
