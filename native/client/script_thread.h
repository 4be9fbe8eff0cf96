#pragma once

#include <cstdint>
#include <string>

namespace ga {

/// A thread that runs JavaScript, as the schedulers see it. The addon implements this over Node,
/// and the tests over plain threads. Only `wake` and `interrupt` may be called from another thread.
class ScriptThread {
 public:
  /// Makes the event loop's descriptor readable.
  virtual void wake() = 0;
  /// Has the thread call `Client::onInterrupted` as soon as it is in JavaScript, even in an endless loop.
  virtual void interrupt() = 0;
  /// Milliseconds until the event loop has something to do, or -1 for never.
  virtual int timeout() = 0;
  /// Sleeps until the event loop has an event, without handling it. False on timeout.
  virtual bool poll(int timeoutMs) = 0;
  virtual void keepAlive(bool alive) = 0;
  /// The event loop has timers or I/O of the user's.
  virtual bool expectsEvents() = 0;
  /// It has begun an operation that ends by itself, such as a write.
  virtual bool hasRequests() { return false; }
  /// One that keeps the event loop alive.
  virtual bool hasChildProcess() { return false; }

  /// Has JavaScript collect its results and, on a lane, run tasks. Then runs its microtasks.
  virtual void serve() = 0;
  /// Under a task that is waiting: runs what the event loop has ready, and the microtasks, without sleeping.
  virtual void runLoopOnce() {}
  /// Someone is terminating this thread, and will wait until it returns from native code.
  virtual bool isStopping() = 0;

  /// While a wait blocks the event loop, a signal that the program listens for has to end the sleep.
  virtual void catchSignals(bool /*catching*/) {}
  virtual bool hasCaughtSignal() { return false; }

  virtual void warn(const std::string& /*text*/) {}

  /// The owner only.
  virtual void startLane(int index) = 0;
  virtual void terminateLane(int index) = 0;
  /// Posts a parcel to a lane, or throws it away if that is Relay::kNobody.
  virtual void relay(uint64_t /*parcel*/, int /*lane*/) {}

  // A lane only.
  /// False if there is no listener.
  virtual bool emitBeforeExit() { return false; }
  /// Before the thread is terminated.
  virtual void noteChildProcesses() {}
  /// Ends the thread, whatever its event loop still has to do.
  virtual void exit() = 0;

 protected:
  ~ScriptThread() = default;
};

}  // namespace ga
