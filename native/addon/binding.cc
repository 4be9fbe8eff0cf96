#include "addon/binding.h"

#include "addon/backing_store.h"

namespace ga {
namespace {

constexpr size_t kHeaderWords = static_cast<size_t>(Header::Count);

template <class T>
std::span<T> viewOf(Napi::Object mailbox, const char* name) {
  const auto array = mailbox.Get(name).As<Napi::TypedArray>();
  auto* const start = static_cast<std::byte*>(array.ArrayBuffer().Data()) + array.ByteOffset();
  return {reinterpret_cast<T*>(start), array.ByteLength() / sizeof(T)};
}

size_t recordSize(size_t messageSize) {
  return (kHeaderWords + (messageSize + sizeof(int32_t) - 1) / sizeof(int32_t)) * sizeof(int32_t);
}

}  // namespace

Binding::Binding(Napi::Env env, std::shared_ptr<Runtime> runtime, Seat* seat, Napi::Object mailbox, Napi::Object hooks)
    : runtime_(std::move(runtime)),
      lane_(seat ? std::make_unique<Lane>(*runtime_, *seat) : nullptr),
      client_(seat ? static_cast<Client&>(*lane_) : runtime_->owner()),
      mailbox_(Napi::Persistent(mailbox)),
      words_(viewOf<int32_t>(mailbox, "words")),
      reals_(viewOf<double>(mailbox, "reals")),
      outgoing_(viewOf<std::byte>(mailbox, "outgoing")),
      incoming_(viewOf<std::byte>(mailbox, "incoming")),
      thread_(env, client_, hooks, {word(Word::ListenedFor), word(Word::Signals)}) {
  check(incoming_.size() >= 2 * recordSize(outgoing_.size()), "any message fits the incoming bytes");
}

// Flattened: a task's path is some forty small functions, whose calls cost a sixth of it. What is off
// that path is marked noinline.
template <void (Binding::*kCall)()>
[[gnu::flatten]] napi_value Binding::callHot(napi_env env, napi_callback_info info) {
  void* self = nullptr;
  napi_get_cb_info(env, info, nullptr, nullptr, nullptr, &self);
  (static_cast<Binding*>(self)->*kCall)();
  return nullptr;
}

template <void (Binding::*kCall)()>
void Binding::exportHot(Napi::Object exports, const char* name) {
  exportRaw(exports, name, callHot<kCall>);
}

void Binding::exportRaw(Napi::Object exports, const char* name, napi_callback call) {
  napi_value function = nullptr;
  if (napi_create_function(exports.Env(), name, NAPI_AUTO_LENGTH, call, this, &function) != napi_ok) {
    throw Napi::Error::New(exports.Env());
  }
  exports.Set(name, function);
}

Napi::Object Binding::create(Napi::Env env, std::shared_ptr<Runtime> runtime, Seat* seat, Napi::Object mailbox,
                             Napi::Object hooks) {
  // Once it has handles in the event loop, only the cleanup hook may delete it. So that comes before the exports,
  // any of which throws if the thread is being terminated.
  Binding* const binding = std::make_unique<Binding>(env, std::move(runtime), seat, mailbox, hooks).release();
  binding->client_.attach(binding->thread_);

  // This runs however the thread ends, which is how a lane's death is noticed while the owner is blocked.
  const auto onThreadEnd = [](napi_async_cleanup_hook_handle hook, void* data) {
    auto* self = static_cast<Binding*>(data);
    self->staged_.clear();
    self->extras_.reset();
    self->cases_.clear();
    self->received_.clear();
    self->client_.detach();
    if (self->lane_) self->thread_.adoptOrphans();
    self->thread_.close([self, hook] {
      std::unique_ptr<Binding>(self).reset();
      BackingStore::onThreadEnd();
      napi_remove_async_cleanup_hook(hook);
    });
  };
  BackingStore::onThreadStart();
  napi_add_async_cleanup_hook(env, onThreadEnd, binding, nullptr);

  const auto exports = Napi::Object::New(env);
  binding->exportHot<&Binding::spawn>(exports, "spawn");
  binding->exportHot<&Binding::wait>(exports, "wait");
  binding->exportHot<&Binding::collect>(exports, "collect");
  binding->exportHot<&Binding::finish>(exports, "finish");
  binding->exportHot<&Binding::noteAwait>(exports, "noteAwait");
  binding->exportHot<&Binding::pace>(exports, "pace");
  binding->exportHot<&Binding::sleep>(exports, "sleep");
  binding->exportHot<&Binding::send>(exports, "send");
  binding->exportHot<&Binding::receive>(exports, "receive");
  binding->exportValues(exports);
  binding->exportShelves(exports);
  binding->exportTables(exports);
  binding->exportLoops(exports);
  binding->exportChannels(exports);
  binding->exportFutures(exports);
  binding->exportRunning(exports);
  binding->exportGroups(exports);
  binding->exportTurns(exports);
  binding->exportSchedulers(exports);
  binding->exportRuntime(exports);
  binding->exportDiagnostics(exports);
  if (seat) {
    binding->exportHot<&Binding::next>(exports, "next");
    binding->exportLane(exports);
  } else {
    binding->exportHot<&Binding::serveOwner>(exports, "serveOwner");
    binding->exportOwner(exports);
  }
  return exports;
}

Task* Binding::starter() { return word(Word::Starter) == kNoHandle ? nullptr : &client_.running(word(Word::Starter)); }

Client::Placement Binding::placement() {
  const Handle group = word(Word::Group);
  const Handle scheduler = word(Word::Scheduler);
  return {starter(), group == kNoHandle ? nullptr : &handles_.get<Group>(group),
          scheduler < 0 ? nullptr : &handles_.get<Scheduler>(scheduler),
          scheduler == static_cast<Handle>(Destination::Arena)};
}

Message Binding::takeOutgoing() {
  return Message(outgoing_.first(static_cast<size_t>(word(Word::Size))), std::move(staged_));
}

void Binding::resetIncoming() {
  word(Word::Incoming) = 0;
  received_.clear();
}

/// Appends a record. False if the next one might not fit.
bool Binding::putIncoming(Handle handle, const Result& result) {
  // Only a text from native code can be longer than what JavaScript sends.
  const auto bytes = result.message.bytes().first(std::min(result.message.bytes().size(), outgoing_.size()));
  const auto attachments = result.message.attachments();
  auto used = static_cast<size_t>(word(Word::Incoming));
  const auto field = [header = reinterpret_cast<int32_t*>(&incoming_[used])](Header which) -> int32_t& {
    return header[static_cast<size_t>(which)];
  };
  field(Header::Handle) = handle;
  field(Header::Outcome) = static_cast<int32_t>(result.outcome);
  field(Header::Size) = static_cast<int32_t>(bytes.size());
  field(Header::FirstAttachment) = static_cast<int32_t>(received_.size());
  field(Header::Attachments) = static_cast<int32_t>(attachments.size());
  std::copy(bytes.begin(), bytes.end(), &incoming_[used + kHeaderWords * sizeof(int32_t)]);
  if (!attachments.empty()) received_.insert(received_.end(), attachments.begin(), attachments.end());
  used += recordSize(bytes.size());
  word(Word::Incoming) = static_cast<int32_t>(used);
  return used + recordSize(outgoing_.size()) <= incoming_.size();
}

void Binding::putBegun() {
  Client::Begun& begun = client_.begun();
  const Task& task = *begun.task;
  word(Word::Handle) = begun.handle;
  word(Word::Function) = task.function().id();
  word(Word::Flags) = task.flags();
  Placement where = task.sharesLane() || (lane_ && lane_->isSharing()) ? Placement::SharedLane : Placement::OwnLane;
  if (begun.onWaitingStack) where = Placement::WaitingStack;
  word(Word::Placement) = static_cast<int32_t>(where);
  word(Word::HasEvents) = lane_ && thread_.isKeptAliveByOthers() ? 1 : 0;
  real(Real::Id) = static_cast<double>(task.id());
  resetIncoming();
  putIncoming(begun.handle, {Outcome::Value, std::move(begun.arguments)});
}

Client::Call Binding::takeCall() {
  return {newId(), client_.function(word(Word::Function)), static_cast<TaskFlags>(word(Word::Flags)), takeOutgoing(),
          extras_ ? &*extras_ : nullptr};
}

void Binding::putStarted(Handle task, const Task* starter) {
  word(Word::Handle) = task;
  word(Word::Connects) = starter && task != kNoHandle && runtime_->mayWaitForOthers(handles_.get<Task>(task)) ? 1 : 0;
  extras_.reset();
}

void Binding::spawn() {
  const Client::Placement where = placement();
  Client::Call call = takeCall();
  if (lane_ && where.starter && (call.flags & flagsOf(TaskFlag::Detached)) == 0) lane_->noteChild(call.id);
  putStarted(client_.spawn(where, std::move(call)), where.starter);
}

void Binding::finish() {
  const Handle handle = std::exchange(word(Word::Finished), kNoHandle);
  if (handle == kNoHandle) return;
  const auto outcome = static_cast<Outcome>(word(Word::Outcome));
  if (outcome == Outcome::Pending) {
    client_.finishWith(handle, handles_.get<Future>(word(Word::Size)));
  } else {
    client_.finish(handle, {outcome, takeOutgoing()});
  }
}

void Binding::collect() {
  resetIncoming();
  for (bool room = true; room;) {
    const Future* future = handles_.peekDelivery();
    if (!future) return;
    const Handle handle = future->handle();
    room = putIncoming(handle, client_.takeDelivery());
  }
}

void Binding::serveOwner() {
  word(Word::FailureNotice) = runtime_->failures().takeNotice() ? 1 : 0;
  collect();
}

void Binding::wait() {
  finish();
  auto& future = handles_.get<Future>(word(Word::Target));
  Task* const waiter = starter();
  if (waiter) waiter->noteWait(future);
  const Wake wake = client_.wait(future, waiter, static_cast<Help>(word(Word::Help)));
  word(Word::Wake) = static_cast<int32_t>(wake);
  if (wake == Wake::Run) {
    putBegun();
  } else {
    if (waiter) future.noteAwaitedBy(0);
    if (lane_) lane_->noteWaitOver(waiter);
    collect();
  }
}

void Binding::noteAwait() {
  auto& future = handles_.get<Future>(word(Word::Target));
  Task& task = *starter();
  future.observe();
  task.noteWait(future);
  if (Request* request = future.asRequest()) task.awaitRequest(*request);
  if (Director* director = client_.directorFor(&task)) director->noteAwait(&task, future);
}

void Binding::pace() {
  const Task& task = *starter();
  const Pace pace = task.isCancelled()                            ? Pace::Stop
                    : client_.hasNothingOnOffer(task.scheduler()) ? Pace::Offer
                                                                  : Pace::GoOn;
  word(Word::Pace) = static_cast<int32_t>(pace);
}

void Binding::sleep() {
  newId();
  word(Word::Handle) = client_.sleepFor(fromMilliseconds(real(Real::Delay)), starter());
}

// What can be done at once needs no future, and leaves kNoHandle.
bool Binding::mayExchangeAtOnce() {
  newId();
  word(Word::Handle) = kNoHandle;
  Task* const task = starter();
  return !task || !task->isCancelled();
}

void Binding::send() {
  auto& channel = handles_.get<Channel>(word(Word::Target));
  Message value = takeOutgoing();
  if (!mayExchangeAtOnce() || !channel.trySend(value, channelSpinner_))
    exchange(CaseKind::Send, channel, std::move(value));
}

void Binding::receive() {
  auto& channel = handles_.get<Channel>(word(Word::Target));
  Message value;
  if (!mayExchangeAtOnce() || !channel.tryReceive(value, channelSpinner_)) {
    exchange(CaseKind::Receive, channel, {});
    return;
  }
  resetIncoming();
  putIncoming(kNoHandle, {Outcome::Value, std::move(value)});
}

void Binding::next() {
  finish();
  // Results come first: tasks that are pending here may be waiting for them.
  if (!handles_.peekDelivery() && lane_->next()) {
    word(Word::Wake) = static_cast<int32_t>(Wake::Run);
    putBegun();
  } else {
    word(Word::Wake) = static_cast<int32_t>(Wake::Done);
    collect();
  }
}

}  // namespace ga
