// The calls for attachments, handles and functions.

#include "addon/arguments.h"
#include "addon/backing_store.h"
#include "addon/binding.h"

namespace ga {

void Binding::exportValues(Napi::Object exports) {
  exportCall(exports, "attach", [this](Arguments info) {
    switch (static_cast<AttachmentKind>(toInt(info[0]))) {
      case AttachmentKind::Moved:
        staged_.emplace_back(BackingStore::take(info[1].As<Napi::ArrayBuffer>()));
        info[1].As<Napi::ArrayBuffer>().Detach();
        break;
      case AttachmentKind::Body:
        staged_.emplace_back(BackingStore::take(info[1].As<Napi::ArrayBuffer>()));
        break;
      case AttachmentKind::Copied:
        try {
          staged_.emplace_back(BackingStore::copy(info[1].As<Napi::Uint8Array>()));
        } catch (const Napi::Error&) {
          staged_.clear();
          throw;
        }
        break;
      case AttachmentKind::Shared: {
        client_.noteSharedMemory();
        Ref<BackingStore> shared = BackingStore::share(info[1]);
        thread_.collector().noteShared(shared->store());
        staged_.emplace_back(std::move(shared));
        break;
      }
      case AttachmentKind::Object:
        staged_.emplace_back(&held<Shared>(info[1]));
        break;
    }
  });
  exportCall(exports, "takeAttachment", [this](Arguments info) {
    Ref<Shared> taken = std::move(received_.at(static_cast<size_t>(toInt(info[1]))));
    const auto kind = static_cast<AttachmentKind>(toInt(info[0]));
    if (kind == AttachmentKind::Object) return number(info, handles_.hold(std::move(taken)));
    if (kind != AttachmentKind::Shared)
      return BackingStore::toArrayBuffer(info.Env(), static_cast<Memory&>(*taken), kind == AttachmentKind::Body);
    client_.noteSharedMemory();
    const auto& shared = static_cast<const BackingStore&>(*taken);
    thread_.collector().noteShared(shared.store());
    return shared.toSharedArrayBuffer(info.Env());
  });
  exportCall(exports, "weighShared",
             [this](Arguments info) { thread_.collector().noteShared(BackingStore::share(info[0])->store()); });
  exportCall(exports, "countHolders", [this](Arguments info) { thread_.collector().countHolders(toInt(info[0])); });
  exportCall(exports, "identify",
             [this](Arguments info) { return number(info, reinterpret_cast<uintptr_t>(&held<Shared>(info[0]))); });
  exportCall(exports, "release", [this](Arguments info) { handles_.release(toInt(info[0])); });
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

}  // namespace ga
