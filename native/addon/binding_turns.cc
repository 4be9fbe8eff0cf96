// The calls for an AsyncValue and its turns.

#include "addon/arguments.h"
#include "addon/binding.h"

namespace ga {

void Binding::exportTurns(Napi::Object exports) {
  const auto turnsOf = [this](Napi::Value handles) {
    const auto list = handles.As<Napi::Array>();
    std::vector<Ref<Turn>> turns;
    for (uint32_t i = 0, length = list.Length(); i < length; ++i) turns.emplace_back(&held<Turn>(list.Get(i)));
    return turns;
  };
  exportCall(exports, "makeAsyncValue",
             [this](Arguments info) { return number(info, handles_.hold(makeRef<AsyncValue>(takeOutgoing()))); });
  exportCall(exports, "askTurn", [this](Arguments info) {
    const Ref<Turn> turn = makeRef<Turn>(held<AsyncValue>(info[0]), static_cast<Access>(toInt(info[1])), starter());
    word(Word::Handle) = handles_.hold(turn);
    handles_.whenLost(word(Word::Handle), starter(), [turn](const Result& cause) { turn->finish(cause); });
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
