#include "addon/node_thread.h"

#include <poll.h>

#include <array>

#include "addon/callback_scope.h"
#include "addon/v8_calls.h"

namespace ga {
namespace {

template <class T>
uv_handle_t* asHandle(T& handle) {
  return reinterpret_cast<uv_handle_t*>(&handle);
}

Napi::FunctionReference hook(Napi::Object hooks, const char* name) {
  return Napi::Persistent(hooks.Get(name).As<Napi::Function>());
}

/// An interrupt may come after its target has gone. A thread that ends closes all of its targets.
thread_local bool threadIsEnding = false;

}  // namespace

NodeThread::NodeThread(Napi::Env env, Client& client, Napi::Object hooks, SignalCatch signals)
    : env_(env),
      client_(client),
      serve_(hook(hooks, "serve")),
      startLane_(hook(hooks, "startLane")),
      terminateLane_(hook(hooks, "terminateLane")),
      relay_(hook(hooks, "relay")),
      warn_(hook(hooks, "warn")),
      beforeExit_(hook(hooks, "beforeExit")),
      exit_(hook(hooks, "exit")),
      signals_(signals),
      isolate_(v8Calls().currentIsolate()) {
  check(napi_get_uv_event_loop(env, &loop_) == napi_ok, "a Node thread has an event loop");
  // Waking is enough: the work is done before the next poll.
  check(uv_async_init(loop_, &wakeUp_, [](uv_async_t*) {}) == 0, "an event loop can be woken");
  uv_prepare_init(loop_, &beforePoll_);
  uv_idle_init(loop_, &stayAwake_);
  for (uv_handle_t* handle : {asHandle(wakeUp_), asHandle(beforePoll_), asHandle(stayAwake_)}) {
    handle->data = this;
    uv_unref(handle);
    ++openHandles_;
  }
  uv_prepare_start(&beforePoll_, [](uv_prepare_t* handle) { static_cast<NodeThread*>(handle->data)->beforePoll(); });
}

void NodeThread::close(std::function<void()> onClosed) {
  threadIsEnding = true;
  onClosed_ = std::move(onClosed);
  for (uv_handle_t* handle : {asHandle(wakeUp_), asHandle(beforePoll_), asHandle(stayAwake_)}) {
    uv_close(handle, [](uv_handle_t* closed) {
      auto& self = *static_cast<NodeThread*>(closed->data);
      if (--self.openHandles_ == 0) std::exchange(self.onClosed_, nullptr)();
    });
  }
}

void NodeThread::beforePoll() {
  if (isNested_) return;
  uv_idle_stop(&stayAwake_);
  collector_.attend(client_.collectionRequest());
  if (!client_.turn()) uv_idle_start(&stayAwake_, [](uv_idle_t*) {});
  uv_update_time(loop_);
}

bool NodeThread::canNestLoop() {
  if (!scopeDepth_) scopeDepth_ = CallbackScope::findDepth(isolate_, serve_.Value());
  return scopeDepth_ != nullptr;
}

// Tasks begin in `beforePoll`, where the loop is between two phases and can be entered again. Its callbacks have to
// count as the outermost: only then does Node run microtasks after each, and survive an immediate that throws or is
// terminated.
void NodeThread::runLoopOnce() {
  const Napi::HandleScope handles(env_);
  const CallbackScope outer(isolate_, serve_.Value());
  const size_t depth = std::exchange(*scopeDepth_, 0);
  const bool wasNested = std::exchange(isNested_, true);
  {
    const CallbackScope runsTicksAtItsEnd(isolate_, serve_.Value());
  }
  if (!isStopping()) uv_run(loop_, UV_RUN_NOWAIT);
  isNested_ = wasNested;
  *scopeDepth_ = depth;
  if (isStopping()) uv_stop(loop_);  // This run may have used up what was to stop the outer one.
}

void NodeThread::warn(const std::string& text) {
  const Napi::HandleScope scope(env_);
  napi_value argument = Napi::String::New(env_, text);
  napi_call_function(env_, env_.Undefined(), warn_.Value(), 1, &argument, nullptr);
}

void NodeThread::interrupt() {
  const auto onInterrupt = [](void* /*isolate*/, void* data) {
    if (threadIsEnding) return;
    auto& self = *static_cast<NodeThread*>(data);
    self.interruptPending_.store(false);
    self.client_.onInterrupted();
  };
  if (!interruptPending_.exchange(true)) v8Calls().requestInterrupt(isolate_, onInterrupt, this);
}

int NodeThread::timeout() {
  uv_update_time(loop_);
  return uv_backend_timeout(loop_);
}

bool NodeThread::poll(int timeoutMs) {
  pollfd events{uv_backend_fd(loop_), POLLIN, 0};
  return ::poll(&events, 1, timeoutMs) != 0;
}

void NodeThread::keepAlive(bool alive) { (alive ? uv_ref : uv_unref)(asHandle(wakeUp_)); }

bool NodeThread::expectsEvents() {
  const bool keptAlive = uv_has_ref(asHandle(wakeUp_)) != 0;
  keepAlive(false);
  const bool alive = uv_loop_alive(loop_) != 0;
  keepAlive(keptAlive);
  return alive;
}

bool NodeThread::hasChildProcess() { return !childProcessesOf(*loop_, true).empty(); }

// Node-API refuses whatever could run JavaScript once the thread has been told to stop.
bool NodeThread::isStopping() {
  const Napi::HandleScope scope(env_);
  bool equal = false;
  return napi_strict_equals(env_, env_.Null(), env_.Null(), &equal) != napi_ok;
}

// The raw calls return a status where node-addon-api would throw, which it cannot do safely on a
// thread that is being terminated.
void NodeThread::callWithIndex(const Napi::FunctionReference& hook, int index, uint64_t detail) {
  const Napi::HandleScope scope(env_);
  const std::array<napi_value, 2> arguments{Napi::Number::New(env_, index),
                                            Napi::Number::New(env_, static_cast<double>(detail))};
  napi_call_function(env_, env_.Undefined(), hook.Value(), arguments.size(), arguments.data(), nullptr);
}

bool NodeThread::callFromEventLoop(const Napi::FunctionReference& hook) {
  const Napi::HandleScope scope(env_);
  napi_value function = hook.Value();
  const CallbackScope callback(isolate_, function);
  napi_value result = nullptr;
  if (napi_call_function(env_, function, function, 0, nullptr, &result) == napi_ok) {
    bool isTrue = false;
    napi_get_value_bool(env_, result, &isTrue);
    return isTrue;
  }
  napi_value error = nullptr;
  napi_get_and_clear_last_exception(env_, &error);
  if (!isStopping()) napi_fatal_exception(env_, error);
  return false;
}

}  // namespace ga
