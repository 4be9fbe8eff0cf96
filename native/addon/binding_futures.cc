// The calls for futures, groups, completers and turns.

#include "addon/arguments.h"
#include "addon/binding.h"

namespace ga {
namespace {

class CompleterFuture final : public Future {
 public:
  std::string describe() override { return "a Completer"; }
};

}  // namespace

Task::Extras& Binding::extras() { return extras_ ? *extras_ : extras_.emplace(); }

void Binding::exportFutures(Napi::Object exports) {
  exportCall(exports, "nameNextTask", [this](Arguments info) { extras().name = toText(info[0]); });
  exportCall(exports, "limitNextTask", [this](Arguments info) {
    if (info[0].IsNumber()) extras().timeout = fromMilliseconds(toDouble(info[0]));
    if (info[1].IsNumber()) extras().grace = fromMilliseconds(toDouble(info[1]));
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
  exportCall(exports, "admits", [this](Arguments info) { return boolean(info, client_.admits(placement())); });
  exportCall(exports, "observe", [this](Arguments info) { held<Future>(info[0]).observe(); });

  exportCall(exports, "awaitsObserver", [this](Arguments info) {
    auto& failure = held<Future>(info[0]);
    return boolean(info, !failure.isObserved() && (failure.isOrphan() || !failure.asRequest()));
  });
  exportCall(exports, "reportIfOrphan", [this](Arguments info) {
    auto& failure = held<Future>(info[0]);
    if (failure.isOrphan()) runtime_->failures().report(failure);
  });
  exportCall(exports, "cancel", [this](Arguments info) { held<Future>(info[0]).cancel(); });

  exportCall(exports, "makeCompleter",
             [this](Arguments info) { return number(info, client_.hold(makeRef<CompleterFuture>())); });
  exportCall(exports, "complete", [this](Arguments info) {
    held<Future>(info[0]).settle({static_cast<Outcome>(toInt(info[1])), takeOutgoing()});
  });
  exportCall(exports, "isComplete",
             [this](Arguments info) { return boolean(info, held<Future>(info[0]).outcome() != Outcome::Pending); });
  exportCall(exports, "follow", [this](Arguments info) {
    const Ref<Follower> follower = makeRef<Follower>(held<Future>(info[0]));
    if (Task* task = starter()) task->noteWaitForOthers();
    return request(info, follower, [&] { follower->start(); });
  });
}

void Binding::exportGroups(Napi::Object exports) {
  exportCall(exports, "makeGroup",
             [this](Arguments info) { return number(info, client_.hold(runtime_->makeGroup(starter()))); });
  exportCall(exports, "cancelGroup", [this](Arguments info) { held<Group>(info[0]).cancelTree(); });
  exportCall(exports, "join", [this](Arguments info) {
    auto& group = held<Group>(info[0]);
    const Ref<Request> joiner = group.makeJoiner(starter());
    return request(info, joiner, [&] { group.join(joiner, starter()); });
  });
  exportCall(exports, "defer", [this](Arguments) {
    word(Word::Handle) = client_.defer(*placement().group, starter(), takeCall());
    extras_.reset();
  });
  exportCall(exports, "schedule",
             [this](Arguments info) { return boolean(info, client_.schedule(toInt(info[0]), placement())); });
}

void Binding::exportTurns(Napi::Object exports) {
  const auto turnsOf = [this](Napi::Value handles) {
    const auto list = handles.As<Napi::Array>();
    std::vector<Ref<Turn>> turns;
    for (uint32_t i = 0, length = list.Length(); i < length; ++i) turns.emplace_back(&held<Turn>(list.Get(i)));
    return turns;
  };
  exportCall(exports, "makeAsyncValue",
             [this](Arguments info) { return number(info, client_.hold(makeRef<AsyncValue>(takeOutgoing()))); });
  exportCall(exports, "askTurn", [this](Arguments info) {
    const Ref<Turn> turn = makeRef<Turn>(held<AsyncValue>(info[0]), static_cast<Access>(toInt(info[1])), starter());
    word(Word::Handle) = client_.hold(turn);
    client_.whenLost(word(Word::Handle), starter(), [turn](const Result& cause) { turn->finish(cause); });
    const Ref<Request> future = turn->makeFuture();
    return request(info, future, [&] { turn->notify(future); });
  });
  exportCall(exports, "detachTurn", [this](Arguments info) { held<Turn>(info[0]).detach(); });
  exportCall(exports, "placeTurns", [turnsOf](Arguments info) { Turn::place(turnsOf(info[0])); });
  exportCall(exports, "findConflict",
             [turnsOf](Arguments info) { return text(info, Turn::findConflict(turnsOf(info[0]))); });
  exportCall(exports, "dependOnTurn", [this](Arguments info) {
    auto& turn = held<Turn>(info[0]);
    const Ref<Request> future = turn.makeFuture();
    extras().dependencies.emplace_back(future);
    turn.notify(future);
    extras().turns.emplace_back(&turn);
  });
  exportCall(exports, "commitTurn", [this](Arguments info) { held<Turn>(info[0]).commit(takeOutgoing()); });
  exportCall(exports, "finishTurn", [this](Arguments info) { held<Turn>(info[0]).finish({}); });
  exportCall(exports, "failTurn",
             [this](Arguments info) { held<Turn>(info[0]).finish({Outcome::Thrown, takeOutgoing()}); });
  exportCall(exports, "giveUpTurn", [this](Arguments info) { held<Turn>(info[0]).giveUp(); });
}

}  // namespace ga
