#pragma once

#include <string_view>
#include <vector>

#include "core/group.h"
#include "core/inbox.h"
#include "core/scheduler.h"
#include "lane/doorbell.h"
#include "lane/handle_table.h"
#include "lane/loan.h"

namespace ga {

class Runtime;

/// Why a blocking call came back.
/// Shared with TypeScript.
enum class Wake : uint8_t {
  Done,       // There may be results to collect, or the time is up.
  Run,        // A task has begun, and the caller is to run it.
  Cancelled,  // The waiting task was cancelled.
  Closed,     // The arena is closed.
  Stopping,   // The thread is being terminated.
};

/// What any JavaScript thread can do, owner or lane: start tasks, receive results, wait, and enter
/// an arena. Every method is for that thread alone unless it says otherwise.
class Client : private Inbox::Receiver {
 public:
  /// Where a new task goes, and who it answers to.
  struct Placement {
    /// The task that starts it, if any.
    Task* starter = nullptr;
    Group* group = nullptr;
    /// Null for the current scheduler.
    Scheduler* scheduler = nullptr;
  };

  struct Call {
    uint64_t id;
    Function& function;
    uint8_t flags = 0;
    Message arguments{};
    /// Empty unless the task has a name other than its function's.
    std::string_view name{};
  };

  explicit Client(Runtime& runtime) : runtime_(runtime) {}
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  virtual ~Client() = default;

  Runtime& runtime() { return runtime_; }
  /// Any thread.
  Doorbell& doorbell() { return doorbell_; }
  Inbox& inbox() { return inbox_; }

  virtual void attach(ScriptThread& thread);
  /// The thread is ending.
  virtual void detach();
  /// Called at each turn of the event loop, just before it polls. True if the poll may sleep.
  virtual bool turn() = 0;

  Handle hold(Ref<Shared> object) { return handles_.add({std::move(object), false}); }
  /// Holds a future whose result will come to this thread. Unless `passive`, the thread is taken to
  /// be waiting for it, which keeps the owner alive.
  Handle expect(Ref<Future> future, bool passive = false);
  void release(Handle handle);
  template <class T>
  T& get(Handle handle) {
    return static_cast<T&>(*handles_[handle].object);
  }
  Function& function(int32_t id);
  /// A number that no other future of the runtime has.
  uint64_t nextId();

  /// The scheduler that `spawn` would use, or null for the green one.
  Scheduler* currentScheduler(const Task* running) const;
  /// The caller is a task of `scheduler`, or has entered it.
  bool isInside(const Scheduler& scheduler, const Task* running) const;
  /// False if the arena is closed to this caller.
  bool admits(const Placement& placement);
  /// The handle of the new task, or kNoHandle if it was not admitted.
  Handle spawn(const Placement& placement, Call&& call);

  /// The next future whose result has come, or null.
  Future* peekDelivery();
  /// Takes that result. The handle is released, except of a failure, which may still be observed.
  Result takeDelivery();

  /// Returns when there is something to do: the caller checks its future and calls again.
  Wake wait(Future& future, Task* waiter, Time deadline = kNever);
  /// Takes a slot of `arena` until `leave`.
  Wake enter(Scheduler& arena, Task* running);
  Wake leave();

 protected:
  /// What an owner does even while it is blocked.
  virtual bool needsAttention() const { return false; }
  virtual void attend() {}

  /// A chance to end a wait without sleeping. True if it has, with `wake` set to say how.
  virtual bool linger(Future& future, Task* waiter, bool mayHelp, Wake& wake) = 0;
  /// The thread's own slot, as opposed to one it has entered. `resumeOwn` runs on any thread.
  virtual void parkOwn() {}
  virtual void resumeOwn() {}
  virtual Loan* ownLoan() { return nullptr; }
  virtual TaskQueue* queueFor(const Scheduler& /*scheduler*/) { return nullptr; }
  virtual void onExpecting() {}
  virtual void onOutsideTask() {}

  /// Sleeps until `done`. False if the thread is being terminated.
  template <class Done>
  bool block(Done done, Time deadline = kNever) {
    for (;;) {
      if (needsAttention()) attend();
      doorbell_.arm(Doorbell::State::Blocked);
      const bool finished = done() || (deadline != kNever && Clock::now() >= deadline);
      const bool alive = finished || needsAttention() || sleep(deadline);
      doorbell_.disarm();
      if (finished || !alive) return alive;
    }
  }

  bool awaitSlot();
  size_t expected() const { return expected_; }
  ScriptThread& thread() { return *thread_; }

 private:
  struct Held {
    Ref<Shared> object;
    bool expected = false;
  };

  /// One `Arena.execute`. It has no loan if the thread was in that arena already.
  struct Entry {
    Ref<Scheduler> arena;
    Ref<Loan> loan;
    Ledger::Ticket ticket;
  };

  void onMail(bool urgent) override;
  Scheduler& schedulerFor(const Placement& placement);
  void stopExpecting(Held& held);
  bool sleep(Time deadline);
  [[gnu::noinline]] Wake waitSlow(Future& future, Task* waiter, Time deadline);
  Entry* innermostEntry();
  void parkSlot();
  void resumeSlot();
  bool endSuspension();
  void dropEntry();

  Runtime& runtime_;
  ScriptThread* thread_ = nullptr;
  HandleTable<Held> handles_;
  size_t expected_ = 0;
  std::vector<Function*> functions_;
  uint64_t nextId_ = 0;
  uint64_t idsEnd_ = 0;
  /// Other threads read these only while `suspended_`, when this one leaves them alone.
  std::vector<Entry> entries_;

  Doorbell doorbell_;
  Inbox inbox_{*this};
  Mutex suspensionMutex_;
  /// In a wait, with the slot given up. Written under the mutex.
  std::atomic<bool> suspended_{false};
};

}  // namespace ga
