#include "addon/backing_store.h"

#include <algorithm>

namespace ga {

Ref<BackingStore> BackingStore::move(Napi::ArrayBuffer buffer) {
  Ref<BackingStore> moved = makeRef<BackingStore>();

  moved->store_ = v8Calls().storeOfBuffer(buffer);
  buffer.Detach();
  return moved;
}

Ref<BackingStore> BackingStore::share(Napi::Value sharedBuffer) {
  Ref<BackingStore> shared = makeRef<BackingStore>();
  shared->store_ = v8Calls().storeOfShared(sharedBuffer);
  return shared;
}

std::span<std::byte> BackingStore::bytes() {
  return {static_cast<std::byte*>(v8Calls().dataOfStore(store_.get())), v8Calls().lengthOfStore(store_.get())};
}

Napi::Value BackingStore::toArrayBuffer(Napi::Env env, Memory& memory) {
  const auto* const own = dynamic_cast<BackingStore*>(&memory);
  if (own && own->isUnique()) return {env, v8Calls().newBuffer(v8Calls().currentIsolate(), own->store_)};
  const std::span<const std::byte> bytes = memory.bytes();
  auto copy = Napi::ArrayBuffer::New(env, bytes.size());
  std::copy(bytes.begin(), bytes.end(), static_cast<std::byte*>(copy.Data()));
  return copy;
}

Napi::Value BackingStore::toSharedArrayBuffer(Napi::Env env) const {
  return {env, v8Calls().newShared(v8Calls().currentIsolate(), store_)};
}

}  // namespace ga
