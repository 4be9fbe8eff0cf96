#pragma once

#include <napi.h>

#include <memory>
#include <span>

#include "addon/v8_calls.h"
#include "core/format.h"

namespace ga {

/// The memory of an ArrayBuffer or SharedArrayBuffer, on its way to another isolate.
class BackingStore final : public Memory {
 public:
  /// Detaches `buffer`.
  static Ref<BackingStore> move(Napi::ArrayBuffer buffer);
  static Ref<BackingStore> share(Napi::Value sharedBuffer);

  /// The memory itself for its last reader, and a copy for any other.
  static Napi::Value toArrayBuffer(Napi::Env env, Memory& memory);
  Napi::Value toSharedArrayBuffer(Napi::Env env) const;

  std::span<std::byte> bytes() override;

 private:
  std::shared_ptr<v8::BackingStore> store_;
};

}  // namespace ga
