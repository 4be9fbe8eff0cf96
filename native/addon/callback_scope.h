#pragma once

#include <napi.h>

#include <array>
#include <cstddef>

namespace ga {

/// A `node::CallbackScope`. What is thrown under it counts as uncaught, with the async context of the thrower, and the
/// end of the outermost runs ticks and microtasks. Node-API's own would need an async resource, which tools then report
/// as an open handle.
class CallbackScope {
 public:
  CallbackScope(void* isolate, napi_value resource);
  CallbackScope(const CallbackScope&) = delete;
  CallbackScope& operator=(const CallbackScope&) = delete;
  ~CallbackScope();

  /// Node's count of the scopes that are open on this thread, of which there has to be one. It has no call for that,
  /// so this looks for the word of its environment that follows further scopes. Null if none does.
  static size_t* findDepth(void* isolate, napi_value resource);

 private:
  /// Several times what any version needs.
  static constexpr size_t kRoom = 512;
  alignas(std::max_align_t) std::array<std::byte, kRoom> room_;
};

}  // namespace ga
