#pragma once

#include <napi.h>
#include <uv.h>

#include <atomic>
#include <functional>

#include "addon/collector.h"
#include "addon/orphans.h"
#include "addon/signal_catch.h"
#include "client/client.h"
#include "client/script_thread.h"

namespace ga {

/// Ties a client to the event loop of the Node thread that creates this.
class NodeThread final : public ScriptThread {
 public:
  /// `hooks` has the functions `serve`, `startLane`, `terminateLane`, `relay`, `warn`, `beforeExit` and `exit`.
  NodeThread(Napi::Env env, Client& client, Napi::Object hooks, SignalCatch signals);
  NodeThread(const NodeThread&) = delete;
  NodeThread& operator=(const NodeThread&) = delete;
  ~NodeThread() = default;

  /// Closes the loop's handles. This object may be destroyed in `onClosed`, and not before.
  void close(std::function<void()> onClosed);

  /// For a lane whose thread is ending.
  void adoptOrphans() { orphans_.adopt(); }
  Collector& collector() { return collector_; }

  void wake() override { uv_async_send(&wakeUp_); }
  void interrupt() override;
  int timeout() override;
  bool poll(int timeoutMs) override;
  void keepAlive(bool alive) override;
  bool expectsEvents() override;
  /// `expectsEvents` for a lane, whose own handle always keeps it alive, and quick enough for each task.
  bool isKeptAliveByOthers() const { return loop_->active_handles > 1 || loop_->active_reqs.count > 0; }
  bool hasRequests() override { return loop_->active_reqs.count > 0; }
  bool hasChildProcess() override;
  void serve() override { callFromEventLoop(serve_); }
  /// Only from JavaScript that the event loop has called.
  bool canNestLoop();
  void runLoopOnce() override;
  bool isStopping() override;
  void catchSignals(bool catching) override { catching ? signals_.start() : signals_.stop(); }
  bool hasCaughtSignal() override { return signals_.hasCaught(); }
  void startLane(int index) override { callWithIndex(startLane_, index); }
  void terminateLane(int index) override { callWithIndex(terminateLane_, index); }
  void relay(uint64_t parcel, int lane) override { callWithIndex(relay_, lane, parcel); }
  void warn(const std::string& text) override;
  bool emitBeforeExit() override { return callFromEventLoop(beforeExit_); }
  void noteChildProcesses() override { orphans_.note(*loop_); }
  void exit() override { callFromEventLoop(exit_); }

 private:
  void beforePoll();
  void callWithIndex(const Napi::FunctionReference& hook, int index, uint64_t detail = 0);
  /// True if it returns that.
  bool callFromEventLoop(const Napi::FunctionReference& hook);

  Napi::Env env_;
  Client& client_;
  Napi::FunctionReference serve_;
  Napi::FunctionReference startLane_;
  Napi::FunctionReference terminateLane_;
  Napi::FunctionReference relay_;
  Napi::FunctionReference warn_;
  Napi::FunctionReference beforeExit_;
  Napi::FunctionReference exit_;
  Orphans orphans_;
  SignalCatch signals_;
  Collector collector_{env_};
  void* const isolate_;
  std::atomic<bool> interruptPending_{false};
  uv_loop_t* loop_ = nullptr;
  uv_async_t wakeUp_{};
  uv_prepare_t beforePoll_{};
  /// While active, the loop polls without sleeping.
  uv_idle_t stayAwake_{};
  /// The loop is running under a task, and the lane has done its part of the turn.
  bool isNested_ = false;
  size_t* scopeDepth_ = nullptr;
  int openHandles_ = 0;
  std::function<void()> onClosed_;
};

}  // namespace ga
