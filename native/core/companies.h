#pragma once

// A company is the async tasks of one scheduler that share lanes only with each other: they have the same fate, and
// either none of them is known to compute, or they call the same function. It exists while some lane is its host.
//
//   submitter: under the lock, push the task and ring the hosts.
//   host:      arm its doorbell, look at the company's queue, sleep.
//
// A task whose company has no host to take it waits in the scheduler's queues for an empty lane, which becomes one.
// The last host to leave takes the queue with it, so no task is left where no lane looks.

#include <deque>
#include <vector>

#include "core/task_queue.h"

namespace ga {

class Companies {
 public:
  struct Key {
    uint64_t fate = 0;
    /// Null unless its tasks compute.
    const Function* function = nullptr;

    bool operator==(const Key&) const = default;
    explicit operator bool() const { return fate != 0 || function; }
  };

  /// Called on any thread, under the lock.
  class Host {
   public:
    virtual bool isAvailable() const = 0;
    virtual void call() = 0;

   protected:
    ~Host() = default;
  };

  /// It is used again and never freed, since a canceller may be looking at its queue.
  class Company {
   public:
    TaskQueue queue;

   private:
    friend class Companies;
    Key key_;
    std::vector<Host*> hosts_;
    /// How many hosts its batch may have, or 0 if it has none. That ends when the queue is empty.
    size_t hostsForBatch_ = 0;
    size_t sizeAtLastLook_ = 0;
    Time movedAt_;
  };

  /// Queues the task if its company has at least that many hosts available.
  bool offer(const Key& key, Task& task, int leastHosts);
  /// Queues the task if its company has a batch of long calls, and all the hosts for that, busy or not. With `slots`, a
  /// batch begins.
  bool offerToBatch(const Key& key, Task& task, int slots = 0);
  Company& join(const Key& key, Host& host);
  /// Returns the tasks that are left without a host.
  std::vector<Task*> leave(Company& company, Host& host, const Scheduler& scheduler);
  /// Takes out the tasks that have no host available, and one from each company whose hosts do not keep up and are
  /// fewer than `wantedHosts`. A batch gets a further host only when it has not moved for long.
  std::vector<Task*> takeUnserved(int wantedHosts, const Scheduler& scheduler);
  void callAll();

  size_t size();
  template <class Visit>
  void visitQueues(Visit visit) {
    if (!hasAny_.load()) return;
    const Guard guard(mutex_);
    for (Company* company : live_) visit(company->queue);
  }

 private:
  Company* find(const Key& key) const GA_REQUIRES(mutex_);
  static int countAvailable(const Company& company);
  static void push(Company& company, Task& task);
  static size_t countUnserved(Company& company, int wantedHosts);

  std::atomic<bool> hasAny_{false};
  Mutex mutex_;
  std::deque<Company> all_ GA_GUARDED_BY(mutex_);
  std::vector<Company*> live_ GA_GUARDED_BY(mutex_);
  std::vector<Company*> unused_ GA_GUARDED_BY(mutex_);
};

}  // namespace ga
