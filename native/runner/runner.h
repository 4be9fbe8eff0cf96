#pragma once

// A carrier that runs native tasks on its own stack, one after another. When a task blocks, the runner
// parks with it, and another takes over the queues. So a task has a stack only once it runs.
//
//   submitter: push the task; then, if no runner is searching, launch one, which counts as searching.
//   runner:    stop searching; then, if tasks are queued, do as a submitter would.
//
// On a cooperative scheduler none is launched while every slot has one; whoever parks or ends makes up
// for that. On the green scheduler one always is, so that the engine sees a reason to preempt.

#include <memory>
#include <vector>

#include "core/channel.h"
#include "core/ids.h"
#include "core/parker.h"
#include "core/scheduler.h"
#include "debug/director.h"
#include "runner/library.h"
#include "runner/values.h"
#include "tbb/arena_engine.h"

namespace ga {

class Runner;

/// One running task: what its `self` points to.
struct Frame : ga_task {
  Frame(Runner& owner, Task& running, size_t childrenBelow);

  Kept& kept() { return *(held ? held : held = std::make_unique<Kept>()); }
  /// The first failure stands.
  void fail(Outcome outcome, std::string_view text);
  /// It fails in a way that it cannot catch.
  [[gnu::noinline]] ga_status abort(Outcome outcome, std::string_view text);
  [[gnu::noinline]] ga_status abortOnBadValue(const char* call);
  /// What a call that may block returns instead. A cancellation that this misses nudges the parker.
  ga_status obstacle() const { return aborted ? GA_ABORTED : task.isCancelled() ? GA_CANCELLED : GA_OK; }
  /// Hands out the value of a wait or a receive.
  ga_status receive(const Message& message, ga_value& value);

  Runner& runner;
  Task& task;
  /// Its children are those of the runner's from here on.
  const size_t firstChild;
  size_t collected = 0;
  Result ending;
  bool aborted = false;
  std::unique_ptr<Kept> held;
};

class Runner final : public Carrier, private Resumable {
 public:
  /// After a push. `engine` is given by a runner of the same scheduler.
  [[gnu::noinline]] static void offer(Scheduler& scheduler, Engine* engine = nullptr);

  explicit Runner(Scheduler& scheduler) : Carrier(true), scheduler_(scheduler), work_(scheduler.natives) {}

  void run(Engine& engine) override;
  void onParked(Engine& engine, Token token) override;
  void onNoStack(Engine& engine) override;
  std::string_view label() const override;
  uint64_t taskId() const override { return frame_ ? frame_->task.id() : 0; }

  /// Every call from user code is between these two.
  void enterRuntime() {
    if (!station) return;
    const bool revoked = station->mode.exchange(Station::Mode::Runtime) == Station::Mode::Revoked;
    // Relaxed: the monitor keeps asking.
    if (revoked || station->asked.load(std::memory_order_relaxed)) [[unlikely]] {
      checkIn(revoked);
    }
  }
  void leaveRuntime() {
    // Release: pairs with the monitor's change to Revoked, after which another thread has the worker.
    if (station) station->mode.store(Station::Mode::User, std::memory_order_release);
  }

  // runner_calls.cc. None is inlined into a caller that may have changed its thread on the way.
  [[gnu::noinline]] uint64_t spawn(Frame& frame, ga_function entry, std::span<const ga_value> arguments);
  [[gnu::noinline]] ga_status wait(Frame& frame, uint64_t id, ga_value* result);
  Ref<Task> takeChild(Frame& frame, uint64_t id);
  [[gnu::noinline]] ga_status sleep(Frame& frame, Duration delay);
  [[gnu::noinline]] ga_status yield(Frame& frame);
  [[gnu::noinline]] ga_status exchange(Frame& frame, Channel& channel, Case& which);

  /// Null outside an arena.
  ArenaEngine* arenaEngine() const {
    return scheduler_.kind() == Scheduler::Kind::Arena ? static_cast<ArenaEngine*>(engine_) : nullptr;
  }
  /// The runner holds no slot during `algorithm`, whose pieces do.
  void standAside(const std::function<void()>& algorithm);
  /// For such a piece, on any thread. Runs a child of `loop` to its end, and fails the loop with its failure.
  [[gnu::noinline]] Message callOnThisThread(Task& loop, Function& function, std::span<const ga_value> arguments) const;

 private:
  struct Child {
    uint64_t id;
    /// Null once it has been collected.
    Ref<Task> task;
  };

  // runner.cc.
  bool isCooperative() const { return !scheduler_.isPreemptive(); }
  Director* director() const { return Director::of(scheduler_); }
  static void count(Scheduler& scheduler, int active, int ready);
  bool isTraced() const { return scheduler_.timeline().isOn(); }
  /// Shows the innermost task, or nothing if there is none.
  [[gnu::noinline]] void trace(bool begins);
  [[gnu::noinline]] void traceWait(Frame& frame, Future* awaited);
  void sitDown();
  void standUp() { desk_->executing.store(false, std::memory_order_relaxed); }
  Task* findTask();
  Task* takeTask(bool patient);
  void stopSearching();
  void retire();

  // runner_task.cc.
  void execute(Task& task);
  [[gnu::noinline]] Result runAlone(Task& loop, Function& function, std::span<const ga_value> arguments);
  [[gnu::noinline]] void finish(Frame& frame);

  // runner_calls.cc.
  [[gnu::noinline]] void checkIn(bool revoked);
  template <class Switch>
  void goAway(Switch switchAway);
  bool mayRunOnThisStack() const;
  [[gnu::noinline]] ga_status awaitChild(Frame& frame, Task& child);
  /// False if the task may not block, and has been aborted.
  bool block(Frame& frame, Future* awaited = nullptr);
  [[gnu::noinline]] void blockInOrder(Director& ordered, Task& task, Future* awaited);
  void suspendOn(Parker& parker);
  void resume() override;

  Scheduler& scheduler_;
  NativeWork& work_;
  Engine* engine_ = nullptr;
  NativeWork::Desk* desk_ = nullptr;
  uint8_t shard_ = 0;
  bool searching_ = true;
  unsigned picks_ = 0;
  const char* stackBase_ = nullptr;
  /// The innermost task.
  Frame* frame_ = nullptr;
  /// Of all its frames, in the order of their ids.
  std::vector<Child> children_;
  IdBatch ids_;
  /// While it parks.
  Parker* parker_ = nullptr;
  Token token_ = nullptr;
};

extern const ga_calls kCalls;

}  // namespace ga
