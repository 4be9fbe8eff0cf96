#pragma once

#include <napi.h>

#include <memory>
#include <span>

#include "addon/v8_calls.h"
#include "core/ref.h"

namespace ga {

/// The memory of an ArrayBuffer or SharedArrayBuffer, on its way to another isolate.
class BackingStore final : public Shared {
 public:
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
