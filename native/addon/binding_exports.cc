// The calls that are not on the path of every task, and so take ordinary arguments.

#include "addon/backing_store.h"
#include "addon/binding.h"

namespace ga {
namespace {

int32_t toInt(Napi::Value value) { return value.As<Napi::Number>().Int32Value(); }
double toDouble(Napi::Value value) { return value.As<Napi::Number>().DoubleValue(); }
std::string toText(Napi::Value value) { return value.As<Napi::String>(); }

template <class T>
Napi::Value number(const Napi::CallbackInfo& info, T value) {
  return Napi::Number::New(info.Env(), static_cast<double>(value));
}

}  // namespace

Napi::Value Binding::expect(Napi::Env env, Ref<Future> future, bool passive) {
  real(Real::Id) = static_cast<double>(client_.nextId());
  return Napi::Number::New(env, client_.expect(std::move(future), passive));
}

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
    const auto& store = static_cast<const BackingStore&>(*taken);
    return kind == AttachmentKind::Moved ? store.toArrayBuffer(info.Env()) : store.toSharedArrayBuffer(info.Env());
  });
  exportCall(exports, "identify",
             [this](Arguments info) { return number(info, reinterpret_cast<uintptr_t>(&held<Shared>(info[0]))); });
  exportCall(exports, "release", [this](Arguments info) { client_.release(toInt(info[0])); });
  exportCall(exports, "intern",
             [this](Arguments info) { return number(info, runtime_->functions().intern(toText(info[0])).id()); });
  exportCall(exports, "addressOf", [this](Arguments info) {
    return Napi::String::New(info.Env(), client_.function(toInt(info[0])).address());
  });
  exportCall(exports, "learn",
             [this](Arguments info) { client_.function(toInt(info[0])).learn(static_cast<Trait>(toInt(info[1]))); });
}

void Binding::exportFutures(Napi::Object exports) {
  exportCall(exports, "nameNextTask", [this](Arguments info) { stagedName_ = toText(info[0]); });
  exportCall(exports, "admits",
             [this](Arguments info) { return Napi::Boolean::New(info.Env(), client_.admits(placement())); });
  exportCall(exports, "observe", [this](Arguments info) { held<Future>(info[0]).observe(); });
  exportCall(exports, "reportIfOrphan", [this](Arguments info) {
    auto& failure = held<Future>(info[0]);
    if (failure.isOrphan()) runtime_->failures().report(failure);
  });
  exportCall(exports, "cancel", [this](Arguments info) { held<Future>(info[0]).cancel(); });
  exportCall(exports, "makeGroup",
             [this](Arguments info) { return number(info, client_.hold(runtime_->makeGroup(starter()))); });
  exportCall(exports, "join", [this](Arguments info) {
    auto& group = held<Group>(info[0]);
    Ref<Future> joiner = group.makeJoiner();
    const Napi::Value handle = expect(info.Env(), joiner);
    group.join(std::move(joiner));
    return handle;
  });
}

void Binding::exportSchedulers(Napi::Object exports) {
  exportCall(exports, "makeArena",
             [this](Arguments info) { return number(info, client_.hold(runtime_->makeArena(toInt(info[0])))); });
  exportCall(exports, "slotsOf", [this](Arguments info) { return number(info, held<Scheduler>(info[0]).slots()); });
  exportCall(exports, "workers", [this](Arguments info) { return number(info, runtime_->green().slots()); });
  exportCall(exports, "sweep", [this](Arguments) { runtime_->pool().sweepSoon(); });
  exportCall(exports, "enter",
             [this](Arguments info) { return number(info, client_.enter(held<Scheduler>(info[0]), starter())); });
  exportCall(exports, "leave", [this](Arguments info) { return number(info, client_.leave()); });
  exportCall(exports, "idle", [this](Arguments info) {
    const Ref<Future> future = makeRef<Future>();
    const Napi::Value handle = expect(info.Env(), future);
    held<Scheduler>(info[0]).ledger().whenIdle(future);
    return handle;
  });
  exportCall(exports, "close", [this](Arguments info) {
    const Ref<Future> future = makeRef<Future>();
    const Napi::Value handle = expect(info.Env(), future);
    runtime_->close(held<Scheduler>(info[0]), future);
    return handle;
  });
  exportCall(exports, "isInside", [this](Arguments info) {
    return Napi::Boolean::New(info.Env(), client_.isInside(held<Scheduler>(info[0]), starter()));
  });
  exportCall(exports, "stats", [this](Arguments info) {
    const Stats stats = runtime_->pool().stats(info[0].IsNumber() ? &held<Scheduler>(info[0]) : nullptr);
    auto result = Napi::Object::New(info.Env());
    result["queued"] = number(info, stats.queued);
    result["running"] = number(info, stats.running);
    result["waiting"] = number(info, stats.waiting);
    result["completed"] = number(info, stats.completed);
    result["failed"] = number(info, stats.failed);
    result["cancelled"] = number(info, stats.cancelled);
    result["steals"] = number(info, stats.steals);
    result["suspensions"] = number(info, stats.suspensions);
    result["lanes"] = number(info, stats.lanes);
    return result;
  });
}

void Binding::exportOwner(Napi::Object exports) {
  exportCall(exports, "start", [this](Arguments info) {
    const auto given = info[0].As<Napi::Object>();
    Runtime::Options options;
    options.workers = toInt(given.Get("workers"));
    options.limits.maxLanes = toInt(given.Get("maxLanes"));
    options.limits.idleTimeout = fromMilliseconds(toDouble(given.Get("idleTimeout")));
    return Napi::Boolean::New(info.Env(), runtime_->start(options));
  });
  exportCall(exports, "shutDown", [this](Arguments info) {
    const Ref<Future> future = makeRef<Future>();
    const Napi::Value handle = expect(info.Env(), future);
    runtime_->owner().shutDown(future);
    return handle;
  });
  exportCall(exports, "failToStart",
             [this](Arguments info) { runtime_->pool().failToStart(toInt(info[0]), toText(info[1])); });
  exportCall(exports, "prepareForExit", [this](Arguments) { runtime_->prepareForExit(); });
  // Each comes back as a new future that has failed in the same way.
  exportCall(exports, "takeFailures", [this](Arguments info) {
    auto handles = Napi::Array::New(info.Env());
    for (const Ref<Future>& failure : runtime_->failures().take(info[0].ToBoolean())) {
      const Ref<Future> copy = makeRef<Future>();
      handles.Set(handles.Length(), expect(info.Env(), copy));
      copy->settle(failure->result());
    }
    return handles;
  });
}

void Binding::exportLane(Napi::Object exports) {
  exportCall(exports, "hold", [this](Arguments info) { lane_->setHold(static_cast<Hold>(toInt(info[0]))); });
  exportCall(exports, "markLoaded", [this](Arguments info) { lane_->markLoaded(client_.function(toInt(info[0]))); });
  exportCall(exports, "setCauseOfDeath", [this](Arguments info) {
    lane_->setCauseOfDeath(toText(info[0]));
    return Napi::Boolean::New(info.Env(), lane_->hasTasks());
  });
  exportCall(exports, "nameOf",
             [this](Arguments info) { return Napi::String::New(info.Env(), lane_->running(toInt(info[0])).name()); });
  exportCall(exports, "isCancelled", [this](Arguments info) {
    return Napi::Boolean::New(info.Env(), lane_->running(toInt(info[0])).isCancelled());
  });
  exportCall(exports, "watchCancellation", [this](Arguments info) {
    const Ref<Future> watcher = makeRef<Future>();
    const Napi::Value handle = expect(info.Env(), watcher, true);
    lane_->running(toInt(info[0])).watchCancellation(watcher);
    return handle;
  });
}

}  // namespace ga
