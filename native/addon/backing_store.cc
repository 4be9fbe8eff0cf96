#include "addon/backing_store.h"

#include <algorithm>

namespace ga {

Ref<BackingStore> BackingStore::move(Napi::ArrayBuffer buffer) {
  Ref<BackingStore> moved = makeRef<BackingStore>();
  moved->bytes_ = {static_cast<const std::byte*>(buffer.Data()), buffer.ByteLength()};
  moved->store_ = v8Calls().storeOfBuffer(buffer);
  buffer.Detach();
  return moved;
}

Ref<BackingStore> BackingStore::share(Napi::Value sharedBuffer) {
  Ref<BackingStore> shared = makeRef<BackingStore>();
  shared->store_ = v8Calls().storeOfShared(sharedBuffer);
  return shared;
}

Napi::Value BackingStore::toArrayBuffer(Napi::Env env) const {
  if (isUnique()) return {env, v8Calls().newBuffer(v8Calls().currentIsolate(), store_)};
  auto copy = Napi::ArrayBuffer::New(env, bytes_.size());
  std::copy(bytes_.begin(), bytes_.end(), static_cast<std::byte*>(copy.Data()));
  return copy;
}

Napi::Value BackingStore::toSharedArrayBuffer(Napi::Env env) const {
  return {env, v8Calls().newShared(v8Calls().currentIsolate(), store_)};
}

}  // namespace ga
