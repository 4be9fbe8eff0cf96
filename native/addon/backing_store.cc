// The only file that calls V8. Looking the calls up at run time keeps one binary good for every Node
// version: a napi_value is a v8::Local, and a member function is a function of `this`.

#include "addon/backing_store.h"

#include <dlfcn.h>

#include <algorithm>
#include <string>

#if defined(_LIBCPP_VERSION)
#define GA_STORE_POINTER "NSt3__110shared_ptrINS_12BackingStoreEEE"
#else
#define GA_STORE_POINTER "St10shared_ptrINS_12BackingStoreEE"
#endif

namespace ga {
namespace {

using Store = std::shared_ptr<v8::BackingStore>;

struct V8Calls {
  template <class Signature>
  Signature* find(const char* symbol) {
    void* address = dlsym(RTLD_DEFAULT, symbol);
    if (!address) missing = symbol;
    return reinterpret_cast<Signature*>(address);
  }

  using CurrentIsolate = void*();
  using StoreOf = Store(napi_value);
  using NewBuffer = napi_value(void*, Store);

  const char* missing = nullptr;
  CurrentIsolate* currentIsolate = find<CurrentIsolate>("_ZN2v87Isolate10GetCurrentEv");
  StoreOf* storeOfBuffer = find<StoreOf>("_ZN2v811ArrayBuffer15GetBackingStoreEv");
  StoreOf* storeOfShared = find<StoreOf>("_ZN2v817SharedArrayBuffer15GetBackingStoreEv");
  NewBuffer* newBuffer = find<NewBuffer>("_ZN2v811ArrayBuffer3NewEPNS_7IsolateE" GA_STORE_POINTER);
  NewBuffer* newShared = find<NewBuffer>("_ZN2v817SharedArrayBuffer3NewEPNS_7IsolateE" GA_STORE_POINTER);
};

const V8Calls& v8Calls() {
  static const V8Calls calls;
  return calls;
}

}  // namespace

void BackingStore::requireSupport(Napi::Env env) {
  if (const char* missing = v8Calls().missing) {
    throw Napi::Error::New(env, std::string("green-arena needs the V8 function ") + missing +
                                    ", which this runtime does not export. Use Node.js 20 or later.");
  }
}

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
