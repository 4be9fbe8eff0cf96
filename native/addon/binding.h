#pragma once

#include <napi.h>

#include <memory>
#include <optional>
#include <span>

#include "addon/mailbox.h"
#include "addon/node_thread.h"
#include "core/weight.h"
#include "lane/lane.h"
#include "runtime/runtime.h"

namespace ga {

class Table;
struct Key;
struct Value;

/// One thread's functions onto a runtime. lib/native/addon.ts declares what each takes.
class Binding {
 public:
  /// `seat` is null for the owner. The binding lives until the thread ends.
  static Napi::Object create(Napi::Env env, std::shared_ptr<Runtime> runtime, Seat* seat, Napi::Object mailbox,
                             Napi::Object hooks);

  Binding(Napi::Env env, std::shared_ptr<Runtime> runtime, Seat* seat, Napi::Object mailbox, Napi::Object hooks);

 private:
  using Arguments = const Napi::CallbackInfo&;

  /// Exports a call that works through the mailbox alone.
  template <void (Binding::*kCall)()>
  void exportHot(Napi::Object exports, const char* name);
  void exportRaw(Napi::Object exports, const char* name, napi_callback call);
  template <void (Binding::*kCall)()>
  static napi_value callHot(napi_env env, napi_callback_info info);
  /// Exports any other call.
  template <class Call>
  static void exportCall(Napi::Object exports, const char* name, Call call) {
    exports.Set(name, Napi::Function::New(exports.Env(), std::move(call), name));
  }

  // The path of a task: binding.cc.
  int32_t& word(Word field) { return words_[static_cast<size_t>(field)]; }
  double& real(Real field) { return reals_[static_cast<size_t>(field)]; }
  Task* starter();
  Client::Placement placement();
  Message takeOutgoing();
  Client::Call takeCall();
  bool putIncoming(Handle handle, const Result& result);
  void resetIncoming();
  void putBegun();
  void putStarted(Handle task, const Task* starter);
  void spawn();
  void wait();
  void next();
  void finish();
  void collect();
  void serveOwner();
  void noteAwait();
  void pace();
  void sleep();
  bool mayExchangeAtOnce();
  void send();
  void receive();
  /// The id of the future that is being made, which JavaScript reads from the mailbox.
  uint64_t newId() {
    const uint64_t id = client_.nextId();
    real(Real::Id) = static_cast<double>(id);
    return id;
  }

  // The keys of a table: binding_tables.cc.
  void exportTables(Napi::Object exports);
  template <void (Binding::*kCall)(Table&, const Key&)>
  static napi_value callWithKey(napi_env env, napi_callback_info info);
  Value takeStored();
  void putStored(Stored stored) { word(Word::Stored) = static_cast<int32_t>(stored); }
  void putStored(const std::optional<Value>& value);
  void hasKey(Table& table, const Key& key);
  void getKey(Table& table, const Key& key);
  void holdKey(Table& table, const Key& key);
  void setKey(Table& table, const Key& key);
  void replaceKey(Table& table, const Key& key);
  void addToKey(Table& table, const Key& key);
  void deleteKey(Table& table, const Key& key);

  // Everything else.
  void exportValues(Napi::Object exports);
  void exportShelves(Napi::Object exports);
  Napi::Value unshelve(Arguments info, const Message& message);
  Chore takeChore(Napi::Value given);
  void exportFutures(Napi::Object exports);
  void exportLoops(Napi::Object exports);
  void exportChannels(Napi::Object exports);
  [[gnu::noinline]] void exchange(CaseKind kind, Channel& channel, Message&& value);
  std::vector<Case> takeCases(Napi::Value count);
  void exportRunning(Napi::Object exports);
  void exportGroups(Napi::Object exports);
  void exportTurns(Napi::Object exports);
  void exportSchedulers(Napi::Object exports);
  void exportRuntime(Napi::Object exports);
  void exportDiagnostics(Napi::Object exports);
  void exportOwner(Napi::Object exports);
  void exportLane(Napi::Object exports);
  template <class T>
  T& held(Napi::Value handle) {
    return handles_.get<T>(handle.As<Napi::Number>().Int32Value());
  }
  /// Addresses `future` to this thread, and only then has `arrange` see to its result. Returns its handle.
  template <class Arrange>
  Napi::Value expect(Arguments info, const Ref<Future>& future, Interest interest, Arrange arrange) {
    newId();
    const Handle handle = client_.expect(future, interest);
    arrange(future);
    return Napi::Number::New(info.Env(), handle);
  }
  /// Likewise for a request of the running task.
  template <class Start>
  Napi::Value request(Arguments info, const Ref<Request>& made, Start start) {
    newId();
    return Napi::Number::New(info.Env(), client_.request(made, Interest::Waits, starter(), start));
  }
  Task::Extras& extras();
  /// For a channel or a Completer that the task in Word.Starter has made.
  Handle holdMade(Ref<Shared> object);

  const std::shared_ptr<Runtime> runtime_;
  const std::unique_ptr<Lane> lane_;
  /// Of an empty lane, which an arena or a stream that nothing refers to may be keeping.
  const Weight weight_{lane_ ? size_t{15} << 20U : 0};
  Client& client_;
  Handles& handles_ = client_.handles();
  const Napi::ObjectReference mailbox_;
  const std::span<int32_t> words_;
  const std::span<double> reals_;
  const std::span<std::byte> outgoing_;
  const std::span<std::byte> incoming_;
  NodeThread thread_;
  /// For the next outgoing message and task.
  Attachments staged_;
  std::optional<Task::Extras> extras_;
  /// For the next select.
  std::vector<Case> cases_;
  Spinner channelSpinner_;
  /// Of the incoming records.
  Attachments received_;
};

}  // namespace ga
