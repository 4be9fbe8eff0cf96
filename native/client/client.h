#pragma once

#include <string>
#include <vector>

#include "client/admission.h"
#include "client/blocking.h"
#include "client/handles.h"
#include "core/channel.h"
#include "core/group.h"
#include "core/ids.h"
#include "debug/director.h"

namespace ga {

/// Why a blocking call came back.
/// Shared with TypeScript.
enum class Wake : uint8_t {
  Done,       // There may be results to collect.
  Run,        // A task has begun, and the caller is to run it.
  Elsewhere,  // With Help::AtHand: there is nothing to run.
  Cancelled,  // The waiting task was cancelled.
  Closed,     // The arena is closed.
  Deadlock,   // `refusal` says why.
  Limit,      // `refusal` says why.
  Stopping,   // The thread is being terminated.
};

/// Which tasks a wait may run on its own stack.
/// Shared with TypeScript.
enum class Help : uint8_t {
  Any,
  SelfSufficient,  // The failure of another future ends the wait, so none that could be waiting for that one.
  AtHand,          // The same, and if there is none the caller goes on to another of its futures.
  None,            // The wait has a timeout.
};

/// A task that has begun on a thread.
struct Running {
  Task* task = nullptr;
  /// kNever unless this run is being timed.
  Time since = kNever;
  bool onWaitingStack = false;
  /// Keeps a task that has been ended while its code goes on.
  Ref<Task> abandoned{};
};

/// What any JavaScript thread can do, owner or lane: start tasks, run them, receive results and wait.
/// Every method is for that thread alone.
class Client : protected Blocking::Host {
 public:
  /// Where a new task goes, and who it answers to.
  struct Placement {
    /// The task that starts it, if any.
    Task* starter = nullptr;
    Group* group = nullptr;
    /// Null for the current scheduler.
    Scheduler* scheduler = nullptr;
    /// Outside any arena it goes to the default one, as a group's member does.
    bool needsArena = false;
  };

  struct Call {
    uint64_t id;
    Function& function;
    TaskFlags flags = 0;
    Message arguments{};
    Task::Extras* extras = nullptr;
  };

  /// The task that has just begun on this thread.
  struct Begun {
    Handle handle = kNoHandle;
    Task* task = nullptr;
    Message arguments;
    bool onWaitingStack = false;
  };

  /// Tasks run on a waiter's stack only while it is less than `stackForWaiters` bytes deep.
  Client(Runtime& runtime, Address& address, uint8_t shard, ptrdiff_t stackForWaiters)
      : runtime_(runtime), address_(address), shard_(shard), stackForWaiters_(stackForWaiters) {}
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  virtual ~Client() = default;

  Handles& handles() { return handles_; }
  Admission& admission() { return admission_; }
  CollectionRequest& collectionRequest() { return address_.collection; }
  Blocking& blocking() { return blocking_; }

  virtual void attach(ScriptThread& thread);
  /// The thread is ending.
  virtual void detach();
  /// Called at each turn of the event loop, just before it polls. True if the poll may sleep.
  virtual bool turn() = 0;
  /// Called in the middle of JavaScript, so it leaves the mailbox alone.
  virtual void onInterrupted() {}

  /// These three are those of `Handles`, and also keep the thread or the process alive for what they imply.
  Handle expect(Ref<Future> future, Interest interest);
  void keepAliveFor(Handle handle);
  Result takeDelivery();
  /// Holds a request of the running task, and has `start` put it in line.
  template <class Start>
  Handle request(const Ref<Request>& made, Interest interest, Task* running, Start start) {
    const Handle handle = expect(made, interest);
    start();
    if (running) running->addRequest(*made);
    return handle;
  }
  /// What this thread's tasks are told if it ends now.
  void setCauseOfDeath(std::string cause) { causeOfDeath_ = std::move(cause); }
  /// The thread has sent or received shared memory, or a parcel, which may hold some.
  void noteSharedMemory() { maySeeSharedMemory_ = true; }
  bool maySeeSharedMemory() const { return maySeeSharedMemory_; }
  Function& function(int32_t id);
  /// A number that no other future has.
  uint64_t nextId() { return ids_.take(); }

  /// The scheduler that `spawn` would use, or null for the green one.
  Scheduler* currentScheduler(const Task* running) const;
  /// The caller is a task of `scheduler`, or has entered it.
  bool isInside(Scheduler& scheduler, const Task* running) const { return applyTo(scheduler, running).isInside; }
  Director* directorFor(const Task* running) const;
  bool admits(const Placement& placement);
  /// The handle of the new task, or kNoHandle if it was not admitted.
  Handle spawn(const Placement& placement, Call&& call);
  /// Makes a member of `group` that does not start before `schedule`. Refused like `spawn`.
  Handle defer(Group& group, Task* starter, Call&& call);
  /// False if it was not admitted.
  bool schedule(Handle deferred, const Placement& placement);
  /// Why a task was not admitted, or a wait was refused.
  const std::string& refusal() const { return refusal_; }

  Handle sleepFor(Duration delay, Task* running);
  /// Its future is cancelled after `delay`.
  Handle startAlarm(Duration delay, const Task* running);
  Handle exchange(const Ref<Exchange>& exchange, Interest interest, Task* running);
  virtual Handle yieldNow(Task* running, bool mayBlock);

  Begun& begun() { return begun_; }
  Task& running(Handle handle) { return *running_[handle].task; }
  void startTimeout(Handle handle) { running(handle).startTimeout(&address_.starvation); }
  void finish(Handle handle, Result&& result);
  [[gnu::noinline]] void finishWith(Handle handle, Future& source);
  /// No task that this thread has started on the scheduler is still there for another to take.
  bool hasNothingOnOffer(Scheduler& scheduler);
  void markLoaded(const Function& function);
  bool isLoaded(const Function& function) const;

  /// Returns when there is something to do: the caller checks its future and calls again.
  Wake wait(Future& future, Task* waiter, Help help = Help::Any);
  /// Takes a slot of `arena` until `leave`.
  Wake enter(Scheduler& arena, Task* running);
  Wake leave() { return blocking_.leave() ? Wake::Done : Wake::Stopping; }

 protected:
  virtual void begin(Task& task, bool onWaitingStack) { addRunning(task, onWaitingStack, kNever); }
  /// Null if the task has been abandoned.
  virtual Task* removeRunning(Handle handle) { return running_.remove(handle).task; }
  void addRunning(Task& task, bool onWaitingStack, Time since);
  /// For a task that a waiter has claimed.
  bool beginUnlessCancelled(Task& task);
  bool hasStackForTask() const;
  /// For a shutdown that has timed out: the tasks that this thread has started or is running.
  void stopAllTasks();

  /// A chance to end a wait without sleeping. True if it has, with `wake` set to say how.
  virtual bool linger(Future& future, Task* waiter, Help help, Wake& wake) = 0;
  virtual TaskQueue* queueFor(const Scheduler& /*scheduler*/) { return nullptr; }
  virtual void onExpecting() {}
  /// JavaScript has something to do before the thread sleeps, other than results.
  virtual bool hasNotice() const { return false; }
  /// It settles only after its children, and no task may begin meanwhile.
  virtual void onSetupThrown(const Result& /*result*/) {}

  const std::string& causeOfDeath() const { return causeOfDeath_; }
  Wake refuseWait(std::string reason) {
    refusal_ = std::move(reason);
    return Wake::Deadlock;
  }
  bool isStopping() const { return blocking_.isStopping(); }
  ScriptThread& thread() const { return blocking_.thread(); }

  Runtime& runtime_;
  Address& address_;
  const uint8_t shard_;
  Handles handles_{address_.inbox};
  Blocking blocking_{runtime_, address_, *this};
  HandleTable<Running> running_;

 private:
  Timers& timersFor(const Task* running);
  bool mayNest(const Task* starter);
  Scheduler& schedulerFor(const Placement& placement);
  Admission::Applicant applyTo(Scheduler& scheduler, const Task* starter) const;
  static Ref<Task> makeTask(Scheduler& scheduler, Call& call);
  [[gnu::noinline]] Wake waitSlow(Future& future, Task* waiter, Help help);

  std::string refusal_;
  Admission admission_{runtime_, refusal_};
  Begun begun_;
  std::vector<Function*> functions_;
  std::vector<bool> loaded_;
  IdBatch ids_;
  const ptrdiff_t stackForWaiters_;
  const char* stackBase_ = nullptr;
  bool maySeeSharedMemory_ = false;
  std::string causeOfDeath_ =
      "it ran out of memory, or was terminated. If the task needs a larger heap, raise "
      "resourceLimits.maxOldGenerationSizeMb with init()";
};

}  // namespace ga
