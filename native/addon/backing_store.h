#pragma once

#include <napi.h>

#include <memory>
#include <span>

#include "addon/v8_calls.h"
#include "core/format.h"
#include "core/weight.h"

namespace ga {

/// The memory of an ArrayBuffer or SharedArrayBuffer, on its way to another isolate.
class BackingStore final : public Memory {
 public:
  ~BackingStore() override;

  /// Each JavaScript thread that uses the addon calls both.
  static void onThreadStart();
  static void onThreadEnd();

  /// The caller does not use `buffer` again.
  static Ref<BackingStore> take(Napi::ArrayBuffer buffer);
  static Ref<BackingStore> copy(Napi::Uint8Array bytes);
  static Ref<BackingStore> share(Napi::Value sharedBuffer);

  /// The memory itself for its last reader and those that only read, and a copy for any other.
  static Napi::Value toArrayBuffer(Napi::Env env, Memory& memory, bool onlyToRead);
  Napi::Value toSharedArrayBuffer(Napi::Env env) const;

  std::span<std::byte> bytes() override;
  const V8Calls::Store& store() const { return store_; }

 private:
  std::shared_ptr<v8::BackingStore> store_;
  /// None for shared memory, which each thread weighs for itself.
  Weight weight_;
  bool isCopy_ = false;
};

}  // namespace ga
