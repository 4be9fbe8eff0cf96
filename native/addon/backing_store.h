#pragma once

#include <napi.h>

#include <memory>
#include <span>

#include "core/ref.h"

namespace v8 {
class BackingStore;
}

namespace ga {

/// The memory of an ArrayBuffer or SharedArrayBuffer, on its way to another isolate.
class BackingStore final : public Shared {
 public:
  /// Throws unless this Node exports the V8 calls that are needed; Node-API has none for this.
  static void requireSupport(Napi::Env env);

  /// Detaches `buffer`.
  static Ref<BackingStore> move(Napi::ArrayBuffer buffer);
  static Ref<BackingStore> share(Napi::Value sharedBuffer);

  /// The memory itself for its last reader, and a copy for any other.
  Napi::Value toArrayBuffer(Napi::Env env) const;
  Napi::Value toSharedArrayBuffer(Napi::Env env) const;

 private:
  std::shared_ptr<v8::BackingStore> store_;
  std::span<const std::byte> bytes_;
};

}  // namespace ga
