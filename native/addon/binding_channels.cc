// The calls for channels, select and time, apart from those in binding.cc.

#include "addon/arguments.h"
#include "addon/binding.h"

namespace ga {

void Binding::exchange(CaseKind kind, Channel& channel, Message&& value) {
  word(Word::Handle) = client_.exchange(makeRef<Exchange>(Case{kind, Ref<Channel>(&channel), std::move(value)}),
                                        channel.hasProducer() ? Interest::KeepsAlive : Interest::Waits, starter());
}

void Binding::exportChannels(Napi::Object exports) {
  exportCall(exports, "makeChannel", [this](Arguments info) {
    return number(info, holdMade(makeRef<Channel>(static_cast<size_t>(toDouble(info[0])))));
  });
  exportCall(exports, "closeChannel", [this](Arguments info) {
    held<Channel>(info[0]).close(info[1].ToBoolean() ? Result{Outcome::Thrown, takeOutgoing()}
                                                     : Result{Outcome::Closed});
  });
  exportCall(exports, "discardChannel", [this](Arguments info) { held<Channel>(info[0]).discard(); });
  exportCall(exports, "isClosed", [this](Arguments info) { return boolean(info, held<Channel>(info[0]).isClosed()); });
  exportCall(exports, "closeAfter",
             [this](Arguments info) { held<Channel>(info[0]).closeAfter(held<Future>(info[1])); });

  exportCall(exports, "addCase", [this](Arguments info) {
    Case added{.kind = static_cast<CaseKind>(toInt(info[0])), .key = info[1].As<Napi::String>()};
    if (added.kind != CaseKind::Future) {
      added.channel = Ref<Channel>(&held<Channel>(info[2]));
    } else if (toInt(info[2]) != kNoHandle) {
      added.future = Ref<Future>(&held<Future>(info[2]));
    } else {
      added.future = makeRef<Future>();
      added.future->settle({});
    }
    if (added.kind == CaseKind::Send) added.value = takeOutgoing();
    cases_.push_back(std::move(added));
  });
  exportCall(exports, "dropCases", [this](Arguments info) { takeCases(info[0]); });
  exportCall(exports, "select", [this](Arguments info) {
    newId();
    return number(info, client_.exchange(makeRef<Exchange>(takeCases(info[0])), Interest::Waits, starter()));
  });
  exportCall(exports, "takeChoice", [this](Arguments info) {
    const auto& choice = static_cast<const Choice&>(*received_.at(static_cast<size_t>(toInt(info[0]))));
    word(Word::Choice) = static_cast<int32_t>(choice.outcome);
    return Napi::String::New(info.Env(), choice.key);
  });

  exportCall(exports, "startAlarm", [this](Arguments info) {
    return number(info, client_.startAlarm(fromMilliseconds(toDouble(info[0])), starter()));
  });
  exportCall(exports, "yieldNow", [this](Arguments info) {
    newId();
    return number(info, client_.yieldNow(starter(), info[0].ToBoolean()));
  });
}

/// Only the last few: a getter in the value of a send may make a select of its own.
std::vector<Case> Binding::takeCases(Napi::Value count) {
  const auto first = cases_.end() - toInt(count);
  std::vector<Case> taken(std::make_move_iterator(first), std::make_move_iterator(cases_.end()));
  cases_.erase(first, cases_.end());
  return taken;
}

}  // namespace ga
