#pragma once

#include <napi.h>

#include <memory>
#include <unordered_map>

#include "addon/v8_calls.h"
#include "client/collection_request.h"
#include "core/clock.h"

namespace ga {

/// Tells one thread's garbage collector what its small objects keep alive: native memory, shared memory and lanes.
/// V8 collects when that has grown, whatever its own heap does.
class Collector {
 public:
  explicit Collector(Napi::Env env) : env_(env) {}

  /// The thread has that many more, or fewer, objects that release a native one when they are collected.
  void countHolders(int change);
  /// The thread has a SharedArrayBuffer on this memory, of which V8 counts nothing.
  void noteShared(const V8Calls::Store& store);
  /// At each turn of the event loop.
  void attend(CollectionRequest& request);

 private:
  struct SharedMemory {
    std::weak_ptr<v8::BackingStore> store;
    int64_t bytes = 0;
  };

  void forgetFreedMemory();
  void report();

  Napi::Env env_;
  int64_t holders_ = 0;
  /// Each counts until no thread has it. Counting it for each object would have V8 collect at every task that is
  /// given the same large array.
  std::unordered_map<const v8::BackingStore*, SharedMemory> shared_;
  int64_t sharedBytes_ = 0;
  int64_t sharedSinceLook_ = 0;
  int64_t reported_ = 0;
  /// Until then it collects only if tasks would fail otherwise.
  Time restsUntil_;
};

}  // namespace ga
