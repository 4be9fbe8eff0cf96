#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "core/channel.h"
#include "core/group.h"
#include "core/ids.h"
#include "core/inbox.h"
#include "core/scheduler.h"
#include "debug/director.h"
#include "lane/doorbell.h"
#include "lane/handle_table.h"
#include "lane/loan.h"

namespace ga {

class Runtime;

/// Why a blocking call came back.
/// Shared with TypeScript.
enum class Wake : uint8_t {
  Done,       // There may be results to collect.
  Run,        // A task has begun, and the caller is to run it.
  Cancelled,  // The waiting task was cancelled.
  Closed,     // The arena is closed.
  Deadlock,   // `refusal` says why.
  Limit,      // Too many threads are inside the arena.
  Stopping,   // The thread is being terminated.
};

/// Which tasks a wait may run on its own stack.
/// Shared with TypeScript.
enum class Help : uint8_t {
  Any,
  SelfSufficient,  // The failure of another future ends the wait, so none that could be waiting for that one.
  None,            // The wait has a timeout.
};

/// How much a thread cares for a result to come.
enum class Interest : uint8_t {
  Passive,
  Waits,       // It is worth spinning for, and may be what the thread's async tasks await.
  KeepsAlive,  // It is also sure to come, so the process stays for it.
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
  Client(Runtime& runtime, uint8_t shard, ptrdiff_t stackForWaiters)
      : shard_(shard), runtime_(runtime), stackForWaiters_(stackForWaiters) {}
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
  /// Called in the middle of JavaScript, so it leaves the mailbox alone.
  virtual void onInterrupted() {}
  /// Any thread: the thread is to `attend`, wherever it is.
  void summon() {
    summoned_.store(true);
    doorbell_.ring();
    if (isLane()) doorbell_.interrupt();
  }

  Handle hold(Ref<Shared> object) { return handles_.add({std::move(object)}); }
  /// Holds a future whose result will come to this thread.
  Handle expect(Ref<Future> future, Interest interest);
  /// For a future whose interest is Waits, and that is now sure to settle.
  void keepAliveFor(Handle handle);
  /// Holds a request of the running task, and has `start` put it in line.
  template <class Start>
  Handle request(const Ref<Request>& made, Interest interest, Task* running, Start start) {
    const Handle handle = expect(made, interest);
    start();
    if (running) running->addRequest(*made);
    return handle;
  }
  /// Calls `cleanUp` with the cause if the thread ends, or abandons `holder`, while it holds `handle`.
  void whenLost(Handle handle, const Task* holder, Future::Listener cleanUp) {
    whenLost_.emplace(handle, std::pair(holder, std::move(cleanUp)));
  }
  /// What this thread's tasks are told if it ends now.
  void setCauseOfDeath(std::string cause) { causeOfDeath_ = std::move(cause); }
  /// The thread has sent or received shared memory, or a parcel, which may hold some.
  void noteSharedMemory() { maySeeSharedMemory_ = true; }
  void release(Handle handle);
  template <class T>
  T& get(Handle handle) {
    return static_cast<T&>(*handles_[handle].object);
  }
  Function& function(int32_t id);
  /// A number that no other future has.
  uint64_t nextId() { return ids_.take(); }

  /// The scheduler that `spawn` would use, or null for the green one.
  Scheduler* currentScheduler(const Task* running) const;
  /// The caller is a task of `scheduler`, or has entered it.
  bool isInside(const Scheduler& scheduler, const Task* running) const;
  /// False if a task would be refused now. `refusal` then names the limit, or is empty for a closed arena.
  /// Otherwise its place under maxPending is kept, until the next `spawn` or `forgoAdmission`.
  bool admits(const Placement& placement);
  void forgoAdmission() { keptPlace_.reset(); }
  /// The handle of the new task, or kNoHandle if it was not admitted.
  Handle spawn(const Placement& placement, Call&& call);

  bool mayQueue() { return queueCredit_ > 0 || renewQueueCredit(); }
  void forgetQueueCredit() { queueCredit_ = 0; }

  /// Makes a member of `group` that does not start before `schedule`. Refused like `spawn`.
  Handle defer(Group& group, Task* starter, Call&& call);
  /// False if it was not admitted.
  bool schedule(Handle deferred, const Placement& placement);

  // client_requests.cc.
  Handle sleepFor(Duration delay, Task* running);
  /// Its future is cancelled after `delay`.
  Handle startAlarm(Duration delay, const Task* running);
  Handle exchange(const Ref<Exchange>& exchange, Interest interest, Task* running);
  virtual Handle yieldNow(Task* running, bool mayBlock);

  Begun& begun() { return begun_; }
  Task& running(Handle handle) { return *running_[handle].task; }
  bool hasRunning() const { return !running_.empty(); }
  void finish(Handle handle, Result&& result);
  [[gnu::noinline]] void finishWith(Handle handle, Future& source);
  /// No task that this thread has started on the scheduler is still there for another to take.
  bool hasNothingOnOffer(const Scheduler& scheduler);
  void markLoaded(const Function& function);

  /// The next future whose result has come, or null.
  Future* peekDelivery();
  /// Takes that result. The handle is released, except of a failure, which may still be observed.
  Result takeDelivery();

  /// Returns when there is something to do: the caller checks its future and calls again.
  Wake wait(Future& future, Task* waiter, Help help = Help::Any);
  /// Takes a slot of `arena` until `leave`.
  Wake enter(Scheduler& arena, Task* running);
  Wake leave();
  bool hasEntered() const { return !entries_.empty(); }
  const std::string& refusal() const { return refusal_; }
  Director* directorFor(const Task* running) const;

 protected:
  struct Running {
    Task* task = nullptr;
    /// kNever unless this run is being timed.
    Time since = kNever;
    bool onWaitingStack = false;
    /// Keeps a task that has been ended while its code goes on.
    Ref<Task> abandoned{};
  };

  virtual void begin(Task& task, bool onWaitingStack) { addRunning(task, onWaitingStack, kNever); }
  /// Null if the task has been abandoned.
  virtual Task* removeRunning(Handle handle) { return running_.remove(handle).task; }
  void addRunning(Task& task, bool onWaitingStack, Time since);
  /// For a task that a waiter has claimed.
  bool beginUnlessCancelled(Task& task);
  bool isLoaded(const Function& function) const;

  bool hasStackForTask() const;

  /// What the thread does even while it is blocked.
  virtual void attend() = 0;
  bool needsAttention() const { return summoned_.load(); }
  void clearSummons() { summoned_.store(false); }
  /// The thread is being terminated, and must neither wait nor take a task any more.
  bool isStopping() const { return stopping_; }
  void noteStopping() { stopping_ = true; }
  /// For a shutdown that has timed out: the tasks that this thread has started or is running.
  void stopAllTasks();
  void cleanUpAfter(const Task& holder, const Result& cause);

  /// A chance to end a wait without sleeping. True if it has, with `wake` set to say how.
  virtual bool linger(Future& future, Task* waiter, Help help, Wake& wake) = 0;
  /// The thread's own slot, as opposed to one it has entered. `resumeOwn` runs on any thread.
  virtual void parkOwn() {}
  virtual void resumeOwn() {}
  virtual Loan* ownLoan() { return nullptr; }
  virtual void onSlotBack() {}
  virtual void onSlept(Duration /*time*/) {}
  virtual TaskQueue* queueFor(const Scheduler& /*scheduler*/) { return nullptr; }
  virtual void onExpecting() {}
  /// It settles only after its children, and no task may begin meanwhile.
  virtual void onSetupThrown(const Result& /*result*/) {}

  /// Sleeps until `done`. False if the thread is being terminated.
  template <class Done>
  bool block(Done done, bool helpless = false) {
    for (;;) {
      if (needsAttention()) attend();
      if (stopping_) return false;
      doorbell_.arm(Doorbell::State::Blocked, helpless);
      const bool finished = done();
      if (!finished && !needsAttention()) sleep();
      doorbell_.disarm();
      if (finished) return true;
    }
  }

  bool awaitSlot();
  const std::string& causeOfDeath() const { return causeOfDeath_; }
  Wake refuseWait(std::string reason) {
    refusal_ = std::move(reason);
    return Wake::Deadlock;
  }
  bool maySeeSharedMemory() const { return maySeeSharedMemory_; }
  size_t expected() const { return expected_; }
  size_t keepingAlive() const { return keepingAlive_; }
  ScriptThread& thread() { return *thread_; }

  const uint8_t shard_;
  HandleTable<Running> running_;

 private:
  struct Held {
    Ref<Shared> object;
    Interest interest = Interest::Passive;
  };

  /// One `Arena.execute`. It has no loan if the thread was in that arena already.
  struct Entry {
    Ref<Scheduler> arena;
    Ref<Loan> loan;
    Ledger::Ticket ticket;
    bool tookFloor;
    /// Of the debug scheduler whose floor the thread gave up to enter.
    Director* left;
  };

  bool isLane() const { return shard_ != 0; }
  void onMail(bool urgent) override;
  void onInterrupt() override { summon(); }
  Timers& timersFor(const Task* running);
  Scheduler& schedulerFor(const Placement& placement);
  bool isOpenTo(const Placement& placement);
  Ledger::Ticket takeTicket(const Placement& placement);
  bool countsAsPending(const Placement& placement);
  bool keepPlace(const Placement& placement);
  bool takePass(const Placement& placement, Task::Pass& pass);
  static void returnPass(Scheduler& scheduler, Task::Pass pass);
  [[gnu::noinline]] bool renewQueueCredit();
  [[gnu::noinline]] bool refuse(const Scheduler* full);
  static Ref<Task> makeTask(Scheduler& scheduler, Call& call);
  void stopExpecting(Held& held);
  void sleep();
  [[gnu::noinline]] Wake waitSlow(Future& future, Task* waiter);
  Entry* innermostEntry();
  void parkSlot();
  void resumeSlot();
  bool endSuspension();
  void dropEntry();
  void followAffinity(const Loan* loan);

  // client_directed.cc.
  [[gnu::noinline]] Wake waitDirected(Director& director, Future& future, Task* waiter, Help help);
  bool takeFloor(Director& director);
  bool awaitFloor(Director& director, Director::Sleeper& sleeper);

  Runtime& runtime_;
  ScriptThread* thread_ = nullptr;
  HandleTable<Held> handles_;
  std::unordered_map<Handle, std::pair<const Task*, Future::Listener>> whenLost_;
  size_t expected_ = 0;
  size_t keepingAlive_ = 0;
  Begun begun_;
  std::vector<bool> loaded_;
  const ptrdiff_t stackForWaiters_;
  const char* stackBase_ = nullptr;
  bool pinned_ = false;
  bool stopping_ = false;
  bool maySeeSharedMemory_ = false;
  std::string causeOfDeath_;
  std::string refusal_;
  struct GiveUpPlace {
    void operator()(Scheduler* scheduler) const { scheduler->removePending(); }
  };
  /// Outlives the place.
  Ref<Scheduler> placeKeeper_;
  std::unique_ptr<Scheduler, GiveUpPlace> keptPlace_;
  std::vector<Function*> functions_;
  /// How many tasks the thread may start before it counts the queues again.
  size_t queueCredit_ = 0;
  IdBatch ids_;
  /// Other threads read these only while `suspended_`, when this one leaves them alone.
  std::vector<Entry> entries_;

  Doorbell doorbell_;
  Inbox inbox_{*this};
  Mutex suspensionMutex_;
  /// In a wait, with the slot given up. Written under the mutex.
  std::atomic<bool> suspended_{false};
  std::atomic<bool> summoned_{false};
};

}  // namespace ga
