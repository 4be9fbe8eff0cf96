#pragma once

#include <functional>
#include <map>
#include <thread>
#include <utility>

#include "core/lock.h"
#include "core/ref.h"

namespace ga {

/// Callbacks that fall due on some clock. They run with no lock held, in the order of their times.
class Timers : public Shared {
 public:
  using Callback = std::function<void()>;
  /// The default key stands for no timer.
  using Key = std::pair<Time, uint64_t>;

  /// Any thread.
  Key after(Duration delay, Callback callback);
  /// Any thread. The callback may have been taken to run just before.
  void cancel(const Key& key);
  /// False if they need a thread that the system refuses.
  virtual bool start() { return true; }
  /// No callback is waiting or running.
  bool empty();

 protected:
  using Queue = std::map<Key, Callback>;

  virtual Time now() const GA_REQUIRES(mutex_) = 0;
  virtual void onAdded(Time /*due*/) GA_REQUIRES(mutex_) {}

  Mutex mutex_;
  Queue queue_ GA_GUARDED_BY(mutex_);
  bool firing_ GA_GUARDED_BY(mutex_) = false;

 private:
  uint64_t added_ GA_GUARDED_BY(mutex_) = 0;
};

/// Timers on the wall clock, with a thread that starts for the first of them.
class WallTimers final : public Timers {
 public:
  ~WallTimers() override { discard(); }

  bool start() override;
  /// Joins the thread, unless a timer is waiting. It starts again when it is needed.
  void rest();
  /// Joins the thread, and drops every timer from now on.
  void discard();

 private:
  Time now() const override { return Clock::now(); }
  void onAdded(Time due) GA_REQUIRES(mutex_) override;
  bool keepThread() GA_REQUIRES(mutex_);
  void run();
  Queue takeDue();

  Condition changed_;
  /// A thread that is no longer this one ends.
  std::thread thread_ GA_GUARDED_BY(mutex_);
  /// When the thread will look again by itself.
  Time wakesAt_ GA_GUARDED_BY(mutex_);
  bool discarding_ GA_GUARDED_BY(mutex_) = false;
};

}  // namespace ga
