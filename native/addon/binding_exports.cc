// The calls for values, for running tasks, and those that only the owner or only a lane has.

#include "addon/arguments.h"
#include "addon/backing_store.h"
#include "addon/binding.h"

namespace ga {

void Binding::exportValues(Napi::Object exports) {
  exportCall(exports, "attach", [this](Arguments info) {
    switch (static_cast<AttachmentKind>(toInt(info[0]))) {
      case AttachmentKind::Moved:
        staged_.emplace_back(BackingStore::move(info[1].As<Napi::ArrayBuffer>()));
        break;
      case AttachmentKind::Shared:
        staged_.emplace_back(BackingStore::share(info[1]));
        break;
      case AttachmentKind::Object:
        staged_.emplace_back(&held<Shared>(info[1]));
        break;
    }
  });
  exportCall(exports, "takeAttachment", [this](Arguments info) {
    Ref<Shared> taken = std::move(received_.at(static_cast<size_t>(toInt(info[1]))));
    const auto kind = static_cast<AttachmentKind>(toInt(info[0]));
    if (kind == AttachmentKind::Object) return number(info, client_.hold(std::move(taken)));
    if (kind == AttachmentKind::Moved) return BackingStore::toArrayBuffer(info.Env(), static_cast<Memory&>(*taken));
    return static_cast<const BackingStore&>(*taken).toSharedArrayBuffer(info.Env());
  });
  exportCall(exports, "identify",
             [this](Arguments info) { return number(info, reinterpret_cast<uintptr_t>(&held<Shared>(info[0]))); });
  exportCall(exports, "release", [this](Arguments info) { client_.release(toInt(info[0])); });
  exportCall(exports, "intern", [this](Arguments info) {
    return number(info, runtime_->functions().intern(toText(info[0]), toText(info[1])).id());
  });
  exportCall(exports, "addressOf", [this](Arguments info) {
    return Napi::String::New(info.Env(), client_.function(toInt(info[0])).address());
  });
  exportCall(exports, "functionName",
             [this](Arguments info) { return text(info, client_.function(toInt(info[0])).name()); });
  exportCall(exports, "loadLibrary", [this](Arguments info) -> Napi::Value {
    try {
      return array(info, runtime_->libraries().load(toText(info[0])).functions,
                   [&](const Function* function) { return number(info, function->id()); });
    } catch (const LibraryError& error) {
      return text(info, error.what());
    }
  });
  exportCall(exports, "learn",
             [this](Arguments info) { client_.function(toInt(info[0])).learn(static_cast<Trait>(toInt(info[1]))); });
}

void Binding::exportRunning(Napi::Object exports) {
  const auto running = [this](Napi::Value handle) -> Task& { return client_.running(toInt(handle)); };
  exportCall(exports, "markLoaded", [this](Arguments info) { client_.markLoaded(client_.function(toInt(info[0]))); });
  exportCall(exports, "nameOf", [running](Arguments info) { return text(info, running(info[0]).name()); });
  exportCall(exports, "startTimeout", [running](Arguments info) { running(info[0]).startTimeout(); });
  exportCall(exports, "isCancelled",
             [running](Arguments info) { return boolean(info, running(info[0]).isCancelled()); });
  exportCall(exports, "watchCancellation", [this, running](Arguments info) {
    return expect(info, makeRef<Future>(), Interest::Passive,
                  [&](const Ref<Future>& watcher) { running(info[0]).watchCancellation(watcher); });
  });
  exportCall(exports, "takeDependency", [this, running](Arguments info) {
    resetIncoming();
    putIncoming(kNoHandle, running(info[0]).takeDependency(static_cast<size_t>(toInt(info[1]))));
  });
  exportCall(exports, "refusal", [this](Arguments info) { return text(info, client_.refusal()); });
}

void Binding::exportOwner(Napi::Object exports) {
  exportCall(exports, "start", [this](Arguments info) {
    const auto given = info[0].As<Napi::Object>();
    Runtime::Options options;
    options.workers = toInt(given.Get("workers"));
    options.limits.maxLanes = toInt(given.Get("maxLanes"));
    options.limits.idleTimeout = fromMilliseconds(toDouble(given.Get("idleTimeout")));
    options.stackSize = static_cast<size_t>(toDouble(given.Get("stackSize")));
    options.limits.quantum = fromMilliseconds(toDouble(given.Get("quantum")));
    return Napi::Boolean::New(info.Env(), runtime_->start(options));
  });
  exportCall(exports, "shutDown", [this](Arguments info) {
    std::optional<Duration> timeout;
    if (info[0].IsNumber()) timeout = fromMilliseconds(toDouble(info[0]));
    return expect(info, makeRef<Request>(Request::Manner{.mustBeObserved = true}), Interest::KeepsAlive,
                  [&](const Ref<Future>& future) { runtime_->owner().shutDown(future, timeout); });
  });
  exportCall(exports, "failToStart",
             [this](Arguments info) { runtime_->pool().failToStart(toInt(info[0]), toText(info[1])); });
  exportCall(exports, "prepareForExit", [this](Arguments) { runtime_->prepareForExit(); });
  // Each comes back as a new future that has failed in the same way.
  exportCall(exports, "takeFailures", [this](Arguments info) {
    return array(info, runtime_->failures().take(info[0].ToBoolean()), [&](const Ref<Future>& failure) {
      return expect(info, makeRef<Future>(), Interest::KeepsAlive,
                    [&](const Ref<Future>& copy) { copy->settle(failure->result()); });
    });
  });
}

void Binding::exportLane(Napi::Object exports) {
  exportCall(exports, "hold", [this](Arguments info) { lane_->setHold(static_cast<Hold>(toInt(info[0]))); });
  exportCall(exports, "setCauseOfDeath", [this](Arguments info) {
    client_.setCauseOfDeath(toText(info[0]));
    return boolean(info, client_.hasRunning());
  });
}

}  // namespace ga
