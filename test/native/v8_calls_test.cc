// The addon finds V8's functions by their mangled names, which depend on the standard library. This program
// defines functions with V8's signatures, so the compiler says what the names are.
#include "addon/v8_calls.h"

#include <doctest/doctest.h>

#include <string>

// NOLINTBEGIN(readability-identifier-naming, performance-unnecessary-value-param)
namespace v8 {

class [[gnu::visibility("default")]] Context;
class [[gnu::visibility("default")]] Object;
template <class T>
class [[gnu::visibility("default")]] Local {};
enum class MemoryPressureLevel : unsigned char {};

class [[gnu::visibility("default")]] Isolate {
 public:
  void* GetCurrentContext();
  static Isolate* GetCurrent();
  void RequestInterrupt(void (*callback)(Isolate*, void*), void* data);
  void MemoryPressureNotification(MemoryPressureLevel level);
};

class [[gnu::visibility("default")]] BackingStore {
 public:
  ~BackingStore();  // NOLINT(performance-trivially-destructible): it has to have a symbol.
  void* Data() const;
  size_t ByteLength() const;
};

class [[gnu::visibility("default")]] ArrayBuffer {
 public:
  static std::unique_ptr<BackingStore> NewBackingStore(void* bytes, size_t length, void (*free)(void*, size_t, void*),
                                                       void* data);
  static void* New(Isolate* isolate, std::shared_ptr<BackingStore> store);
  std::shared_ptr<BackingStore> GetBackingStore();
};

class [[gnu::visibility("default")]] SharedArrayBuffer {
 public:
  static void* New(Isolate* isolate, std::shared_ptr<BackingStore> store);
  std::shared_ptr<BackingStore> GetBackingStore();
};

void* Isolate::GetCurrentContext() { return nullptr; }
Isolate* Isolate::GetCurrent() { return nullptr; }
void Isolate::RequestInterrupt(void (*)(Isolate*, void*), void*) {}
void Isolate::MemoryPressureNotification(MemoryPressureLevel) {}
BackingStore::~BackingStore() = default;
void* BackingStore::Data() const { return nullptr; }
size_t BackingStore::ByteLength() const { return 0; }
std::unique_ptr<BackingStore> ArrayBuffer::NewBackingStore(void*, size_t, void (*)(void*, size_t, void*), void*) {
  return {};
}
void* ArrayBuffer::New(Isolate*, std::shared_ptr<BackingStore>) { return nullptr; }
std::shared_ptr<BackingStore> ArrayBuffer::GetBackingStore() { return {}; }
void* SharedArrayBuffer::New(Isolate*, std::shared_ptr<BackingStore>) { return nullptr; }
std::shared_ptr<BackingStore> SharedArrayBuffer::GetBackingStore() { return {}; }

}  // namespace v8

namespace node {

struct [[gnu::visibility("default")]] async_context {};

class [[gnu::visibility("default")]] CallbackScope {
 public:
  CallbackScope(v8::Isolate* isolate, v8::Local<v8::Object> resource, async_context ids);
  ~CallbackScope();  // NOLINT(performance-trivially-destructible): it has to have a symbol.
};

CallbackScope::CallbackScope(v8::Isolate*, v8::Local<v8::Object>, async_context) {}
CallbackScope::~CallbackScope() = default;
// NOLINTNEXTLINE(misc-use-internal-linkage): it has to have a symbol.
[[gnu::visibility("default")]] void* GetCurrentEnvironment(v8::Local<v8::Context>) { return nullptr; }

}  // namespace node
// NOLINTEND(readability-identifier-naming, performance-unnecessary-value-param)

TEST_CASE("V8's functions are looked up by the names that this standard library gives them") {
  const char* const missing = ga::v8Calls().missing;
  CHECK(std::string(missing ? missing : "none") == "none");
}
