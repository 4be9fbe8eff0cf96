// The calls for futures, completers, and the details of the next task.

#include "addon/arguments.h"
#include "addon/binding.h"
#include "core/follower.h"

namespace ga {
namespace {

/// Whoever claims it decides its result, now or by adopting another future.
class CompleterFuture final : public Future {
 public:
  bool claim() { return !claimed_.exchange(true); }
  bool isClaimed() const { return claimed_.load(); }
  void adopt(Future& source) {
    source.observe();
    if (Request* request = source.asRequest()) request->passOn();
    source.listen([self = Ref<Future>(this)](const Result& result) { self->settle(Result(result)); });
  }

  std::string describe() override { return "Completer " + std::to_string(number_); }
  uint64_t objectNumber() const override { return number_; }

 private:
  std::atomic<bool> claimed_{false};
  const uint64_t number_ = nextObjectNumber();
};

/// Is fulfilled, and so wakes its thread, when a child of its task fails unobserved or that task is over.
class ChildWatcher final : public Request {
 public:
  ChildWatcher() : Request({.endsOnFailure = true, .onlyWatches = true}) { makeUrgent(); }
  void cancel() override { tryConclude({}); }
};

}  // namespace

Handle Binding::holdMade(Ref<Shared> object) {
  if (Task* maker = starter()) maker->noteHeld(*object);
  return handles_.hold(std::move(object));
}

Task::Extras& Binding::extras() { return extras_ ? *extras_ : extras_.emplace(); }

void Binding::exportFutures(Napi::Object exports) {
  exportCall(exports, "nameNextTask", [this](Arguments info) { extras().name = toText(info[0]); });
  exportCall(exports, "limitNextTask", [this](Arguments info) {
    if (info[0].IsNumber()) extras().timeout = fromMilliseconds(toDouble(info[0]));
    if (info[1].IsNumber()) extras().grace = fromMilliseconds(toDouble(info[1]));
    if (info[2].IsNumber()) extras().signal = static_cast<uint64_t>(toDouble(info[2]));
  });
  exportCall(exports, "cancelNextTask", [this](Arguments) {
    extras().dependencies.push_back(makeRef<Future>());
    extras().dependencies.back()->cancel();
  });
  exportCall(exports, "dependOn",
             [this](Arguments info) { extras().dependencies.emplace_back(&held<Future>(info[0])); });
  exportCall(exports, "dependOnResult", [this](Arguments info) {
    extras().dependencies.push_back(makeRef<Future>());
    extras().dependencies.back()->settle({static_cast<Outcome>(toInt(info[0])), takeOutgoing()});
  });
  exportCall(exports, "forgetNextTask", [this](Arguments) { extras_.reset(); });
  exportCall(exports, "admits", [this](Arguments info) {
    const bool deferred = word(Word::Scheduler) == static_cast<Handle>(Destination::Deferred);
    return boolean(info, deferred ? client_.admission().mayQueue() : client_.admits(placement()));
  });
  exportCall(exports, "forgoAdmission", [this](Arguments) { client_.admission().forgo(); });
  exportCall(exports, "makeUrgent", [this](Arguments info) { held<Future>(info[0]).makeUrgent(); });
  exportCall(exports, "keepAliveFor", [this](Arguments info) { client_.keepAliveFor(toInt(info[0])); });
  exportCall(exports, "observe", [this](Arguments info) { held<Future>(info[0]).observe(); });

  exportCall(exports, "awaitsObserver", [this](Arguments info) {
    auto& failure = held<Future>(info[0]);
    return boolean(info, !failure.isObserved() && (failure.isOrphan() || !failure.asRequest()));
  });
  exportCall(exports, "reportIfOrphan", [this](Arguments info) {
    auto& failure = held<Future>(info[0]);
    if (failure.isOrphan()) runtime_->failures().report(failure);
  });
  exportCall(exports, "watchChildren", [this](Arguments info) {
    Task& task = client_.running(toInt(info[0]));
    const Ref<Request> watcher = makeRef<ChildWatcher>();
    const Handle handle = client_.request(watcher, Interest::Passive, &task, [] {});
    task.awaitRequest(*watcher);
    return number(info, handle);
  });
  exportCall(exports, "hasFailedChild",
             [this](Arguments info) { return boolean(info, client_.running(toInt(info[0])).hasUnobservedFailure()); });
  exportCall(exports, "copyChildFailure", [this](Arguments info) {
    const Ref<Future> failure = client_.running(toInt(info[0])).findUnobservedFailure();
    if (!failure) return number(info, kNoHandle);
    if (info[1].ToBoolean()) failure->observe();
    return expect(info, makeRef<Future>(), Interest::Passive,
                  [&](const Ref<Future>& copy) { copy->settle(failure->resultForParent()); });
  });
  exportCall(exports, "newId", [this](Arguments info) { return number(info, client_.nextId()); });
  exportCall(exports, "isSelfSufficient", [this](Arguments info) {
    Scope* const work = held<Future>(info[0]).work();
    return boolean(info, work && work->asTask() && !runtime_->mayWaitForOthers(*work->asTask()));
  });
  exportCall(exports, "abort", [this](Arguments info) { held<Task>(info[0]).abort(); });
  exportCall(exports, "cancel", [this](Arguments info) { held<Future>(info[0]).cancel(); });

  exportCall(exports, "makeCompleter",
             [this](Arguments info) { return number(info, holdMade(makeRef<CompleterFuture>())); });
  exportCall(exports, "complete", [this](Arguments info) {
    Result result{static_cast<Outcome>(toInt(info[1])), takeOutgoing()};
    auto& completer = held<CompleterFuture>(info[0]);
    if (completer.claim()) completer.settle(std::move(result));
  });
  exportCall(exports, "adopt", [this](Arguments info) {
    auto& completer = held<CompleterFuture>(info[0]);
    const bool isFirst = completer.claim();
    if (isFirst) completer.adopt(held<Future>(info[1]));
    return boolean(info, isFirst);
  });
  exportCall(exports, "isComplete",
             [this](Arguments info) { return boolean(info, held<CompleterFuture>(info[0]).isClaimed()); });
  exportCall(exports, "declare", [this](Arguments info) {
    const Ref<Future> own = makeRef<Future>();
    const auto [mark, value] = runtime_->declarations().declare(toText(info[0]), {toText(info[1]), own});
    const Handle handle = handles_.hold(value);
    auto declared = Napi::Object::New(info.Env());
    declared["handle"] = handle;
    if (value.get() == own.get()) {
      handles_.whenLost(handle, nullptr, [own](const Result&) { own->settle({Outcome::Cancelled}); });
    } else {
      declared["mark"] = mark;
    }
    return declared;
  });
  exportCall(exports, "define", [this](Arguments info) {
    Result result{static_cast<Outcome>(toInt(info[1])), takeOutgoing()};
    runtime_->noteWithinReach(result.message);
    held<Future>(info[0]).settle(std::move(result));
  });
  exportCall(exports, "follow", [this](Arguments info) {
    const Ref<Follower> follower = makeRef<Follower>(held<Future>(info[0]));
    return request(info, follower, [&] { follower->start(); });
  });
}

}  // namespace ga
