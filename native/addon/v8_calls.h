#pragma once

// The few calls of V8 for which Node-API has nothing. Looking them up at run time keeps one binary good
// for every Node version: a napi_value is a v8::Local, and a member function is a function of `this`.

#include <napi.h>

#include <memory>

namespace v8 {
class BackingStore;
}

namespace ga {

struct V8Calls {
  using Store = std::shared_ptr<v8::BackingStore>;
  using InterruptCallback = void(void* isolate, void* data);

  void* (*currentIsolate)();
  void (*requestInterrupt)(void* isolate, InterruptCallback* callback, void* data);
  Store (*storeOfBuffer)(napi_value);
  Store (*storeOfShared)(napi_value);
  void* (*dataOfStore)(const v8::BackingStore*);
  size_t (*lengthOfStore)(const v8::BackingStore*);
  napi_value (*newBuffer)(void* isolate, Store);
  napi_value (*newShared)(void* isolate, Store);
  /// The symbol of one that this runtime does not export.
  const char* missing;
};

const V8Calls& v8Calls();

}  // namespace ga
