// Freeing a store calls the allocator of the thread that made it, and Node destroys the main thread's as the
// program ends. A runner may drop a task's arguments after that. So stores are freed only while some JavaScript
// thread lives, and are otherwise kept until another starts.
//
//   dropper:     counts itself, then looks for threads.
//   last thread: uncounts itself, then waits for the droppers.

#include "addon/backing_store.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <new>
#include <thread>
#include <vector>

#include "core/lock.h"

namespace ga {
namespace {

std::atomic<int> threads{0};
std::atomic<int> droppers{0};

struct Orphans {
  /// Never destroyed: that would free them.
  static Orphans& instance() {
    static auto* const orphans = new Orphans;
    return *orphans;
  }

  Mutex mutex;
  std::vector<V8Calls::Store> stores GA_GUARDED_BY(mutex);
};

}  // namespace

BackingStore::~BackingStore() {
  droppers.fetch_add(1);
  if (threads.load() > 0) store_.reset();
  droppers.fetch_sub(1);
  if (!store_) return;
  Orphans& orphans = Orphans::instance();
  const Guard guard(orphans.mutex);
  orphans.stores.push_back(std::move(store_));
}

void BackingStore::onThreadStart() {
  threads.fetch_add(1);
  Orphans& orphans = Orphans::instance();
  const Guard guard(orphans.mutex);
  orphans.stores.clear();
}

void BackingStore::onThreadEnd() {
  if (threads.fetch_sub(1) > 1) return;
  while (droppers.load() > 0 && threads.load() == 0) std::this_thread::yield();
}

Ref<BackingStore> BackingStore::take(Napi::ArrayBuffer buffer) {
  Ref<BackingStore> taken = makeRef<BackingStore>();
  taken->store_ = v8Calls().storeOfBuffer(buffer);
  taken->weight_.set(taken->bytes().size());
  return taken;
}

Ref<BackingStore> BackingStore::copy(Napi::Uint8Array bytes) {
  const size_t length = bytes.ElementLength();
  void* const memory = ::operator new(length, std::nothrow);
  if (!memory)
    throw Napi::RangeError::New(bytes.Env(), "There is no memory for a copy of this buffer. Transfer or share it");
  std::memcpy(memory, bytes.Data(), length);
  const auto free = [](void* own, size_t /*length*/, void* /*data*/) { ::operator delete(own); };
  Ref<BackingStore> copied = makeRef<BackingStore>();
  copied->store_ = v8Calls().newStore(memory, length, free, nullptr);
  copied->weight_.set(length);
  copied->isCopy_ = true;
  return copied;
}

Ref<BackingStore> BackingStore::share(Napi::Value sharedBuffer) {
  Ref<BackingStore> shared = makeRef<BackingStore>();
  shared->store_ = v8Calls().storeOfShared(sharedBuffer);
  return shared;
}

std::span<std::byte> BackingStore::bytes() {
  return {static_cast<std::byte*>(v8Calls().dataOfStore(store_.get())), v8Calls().lengthOfStore(store_.get())};
}

Napi::Value BackingStore::toArrayBuffer(Napi::Env env, Memory& memory, bool onlyToRead) {
  const auto* const own = dynamic_cast<BackingStore*>(&memory);
  if (own && (onlyToRead || own->isUnique())) {
    // Only when it allocates a buffer does V8 ask whether the young ones are worth a scavenge. Without that they would
    // pile up until it collects the whole heap. Transferred memory is no new garbage.
    if (onlyToRead || own->isCopy_) Napi::ArrayBuffer::New(env, 1);
    return {env, v8Calls().newBuffer(v8Calls().currentIsolate(), own->store_)};
  }
  const std::span<const std::byte> bytes = memory.bytes();
  auto copy = Napi::ArrayBuffer::New(env, bytes.size());
  std::copy(bytes.begin(), bytes.end(), static_cast<std::byte*>(copy.Data()));
  return copy;
}

Napi::Value BackingStore::toSharedArrayBuffer(Napi::Env env) const {
  return {env, v8Calls().newShared(v8Calls().currentIsolate(), store_)};
}

}  // namespace ga
