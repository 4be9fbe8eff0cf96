#pragma once

// Plain threads in the place of Node's, and C++ functions in the place of JavaScript's, so that the
// whole scheduler runs under the sanitizers.

#include <doctest/doctest.h>

#include <deque>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "lane/lane.h"
#include "runtime/runtime.h"

namespace ga::test {

class Harness;
class Thread;

using Body = std::function<int64_t(Thread&, int64_t)>;

/// Thrown by a body to fail its task, and by `Thread::get` for any result but a value.
struct Rejection {
  Outcome outcome = Outcome::Thrown;
};

/// The runtime's limits, with defaults for tests.
struct Limits {
  int maxLanes = 32;
  Duration idleTimeout = 30s;
  Duration quantum = 10ms;
};

/// Thrown to end a lane's thread under a body.
struct LaneDeath {};

Result resultOf(int64_t value);
int64_t valueOf(const Message& message);

class Thread final : public ScriptThread {
 public:
  Thread(Harness& harness, Client& client, Lane* lane) : harness_(harness), client_(client), lane_(lane) {}

  Client& client() { return client_; }
  Runtime& runtime();
  Task* task() const { return task_; }

  Handle spawn(Function& function, int64_t argument = 0, Client::Placement placement = {}, TaskFlags flags = 0,
               Task::Extras extras = {});
  Handle enqueue(Scheduler& scheduler, Function& function, int64_t argument = 0) {
    return spawn(function, argument, {nullptr, nullptr, &scheduler});
  }
  /// Makes a future for this thread, and has `settleLater` arrange for its result.
  Handle expect(const std::function<void(Ref<Future>)>& settleLater, const Ref<Future>& future = makeRef<Future>());
  /// For a future that the client has made.
  Handle adopt(Handle own);
  Handle join(Group& group);
  /// Stands for the stack checks of JavaScript, at which interrupts are taken.
  void checkpoint();
  /// A future for this thread that ends as `source` does.
  Handle follow(Future& source);
  /// Until its result has been collected.
  Ref<Future> future(Handle handle) {
    return Ref<Future>(&client_.handles().get<Future>(handles_[static_cast<size_t>(handle)]));
  }

  Result wait(Handle handle);
  int64_t get(Handle handle);
  std::string text(Handle handle);

  /// A lane's life.
  void runEventLoop();

  void wake() override;
  void interrupt() override { interrupted_.store(true); }
  int timeout() override { return pending_.empty() ? -1 : 1; }
  bool poll(int timeoutMs) override;
  void keepAlive(bool /*alive*/) override {}
  bool expectsEvents() override { return !pending_.empty(); }
  void serve() override;
  bool isStopping() override { return lane_ && lane_->seat().terminated.load(); }
  void terminateLane(int /*index*/) override {}
  void startLane(int index) override;
  void exit() override { exited_ = true; }

 private:
  void collect();
  void runBegun();

  Harness& harness_;
  Client& client_;
  Lane* const lane_;
  Task* task_ = nullptr;
  /// Tests see numbers that, unlike the client's handles, are never used again.
  std::vector<Handle> handles_;
  std::map<Handle, Handle> expected_;
  std::map<Handle, Result> results_;
  /// Async tasks, which end at the next turn of the event loop.
  std::vector<std::pair<Handle, std::function<Result()>>> pending_;
  bool exited_ = false;
  std::atomic<bool> interrupted_{false};

  Mutex mutex_;
  Condition rung_;
  bool woken_ GA_GUARDED_BY(mutex_) = false;
};

/// A runtime whose owner is the calling thread.
class Harness {
 public:
  explicit Harness(int workers, Limits limits = {}, size_t mostStacks = 0);
  ~Harness();

  Runtime& runtime() { return runtime_; }
  Thread& owner() { return owner_; }

  /// Before the first task. An async body runs after one turn of its lane's event loop.
  Function& define(Body body, bool async = false);
  const Body& bodyOf(const Function& function) { return bodies_[static_cast<size_t>(function.id())]; }
  std::vector<Function*>& functions() { return functions_; }

  void startLane(int index);
  void shutDown();

 private:
  Runtime runtime_;
  Thread owner_{*this, runtime_.owner(), nullptr};
  std::deque<Body> bodies_;
  std::vector<Function*> functions_;
  std::vector<std::thread> lanes_;
};

/// Runs `test` on the green scheduler and in an arena, each with 1, 2 and 8 slots.
void onEveryScheduler(const std::function<void(Harness&, Scheduler&)>& test, Limits limits = {});

/// Counts the threads that are inside a section, and remembers the most at once.
class Occupancy {
 public:
  void visit();
  int most() const { return most_.load(); }

 private:
  std::atomic<int> inside_{0};
  std::atomic<int> most_{0};
};

template <class Condition>
void spinUntilTrue(Condition condition) {
  while (!condition()) std::this_thread::yield();
}

}  // namespace ga::test
