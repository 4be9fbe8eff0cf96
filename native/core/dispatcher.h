#pragma once

#include <string>

namespace ga {

class Scheduler;

/// Finds threads for queued tasks.
class Dispatcher {
 public:
  struct Work {
    bool async;
    bool brief;
    /// It went to the queue of the thread that started it, which may well run it itself.
    bool local;
  };

  /// Called after each push.
  virtual void offer(Scheduler& scheduler, Work work) = 0;
  virtual void offerNative(Scheduler& scheduler) = 0;
  /// Tasks are queued that a thread has been told of, and may not get to.
  virtual void patrolSoon() = 0;
  /// It has been resting, and now has work.
  virtual void wake(Scheduler& scheduler) = 0;
  /// Some scheduler has tasks that are held for want of a thread.
  virtual void noteShortage() = 0;

  /// The most tasks that may wait to start, and what is said to one more.
  virtual size_t maxQueued() const = 0;
  std::string tooManyQueued() const {
    return std::to_string(maxQueued()) +
           " tasks are waiting to start, which is maxQueued. Wait for some before starting more, or raise it with "
           "init()";
  }

 protected:
  ~Dispatcher() = default;
};

}  // namespace ga
