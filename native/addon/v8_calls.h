#pragma once

// The few calls of V8 and Node for which Node-API has nothing. Looking them up at run time keeps one binary good
// for every Node version: a napi_value is a v8::Local, and a member function is a function of `this`.

#include <cstddef>
#include <memory>

// As in Node-API's header, which the core's tests do without.
using napi_value = struct napi_value__*;  // NOLINT(bugprone-reserved-identifier)

namespace v8 {
class BackingStore;
}

namespace ga {

struct V8Calls {
  using Store = std::shared_ptr<v8::BackingStore>;
  using InterruptCallback = void(void* isolate, void* data);
  using FreeCallback = void(void* bytes, size_t length, void* data);
  struct AsyncIds {
    double execution = 0;
    double trigger = 0;
  };
  struct DeleteStore {
    void operator()(v8::BackingStore* store) const;
  };

  void* (*currentIsolate)();
  void (*requestInterrupt)(void* isolate, InterruptCallback* callback, void* data);
  void (*notifyOfPressure)(void* isolate, int level);
  Store (*storeOfBuffer)(napi_value);
  Store (*storeOfShared)(napi_value);
  std::unique_ptr<v8::BackingStore, DeleteStore> (*newStore)(void* bytes, size_t length, FreeCallback* free,
                                                             void* data);
  void (*destroyStore)(v8::BackingStore*);
  void* (*dataOfStore)(const v8::BackingStore*);
  size_t (*lengthOfStore)(const v8::BackingStore*);
  napi_value (*newBuffer)(void* isolate, Store);
  napi_value (*newShared)(void* isolate, Store);
  napi_value (*currentContext)(void* isolate);
  void* (*environmentOf)(napi_value context);
  void (*openScope)(void* scope, void* isolate, napi_value resource, AsyncIds ids);
  void (*closeScope)(void* scope);
  /// The symbol of one that this runtime does not export.
  const char* missing;
};

const V8Calls& v8Calls();

}  // namespace ga
