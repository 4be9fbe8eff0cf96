#include "addon/callback_scope.h"

#include "addon/v8_calls.h"

namespace ga {

// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): Node constructs its object there.
CallbackScope::CallbackScope(void* isolate, napi_value resource) {
  v8Calls().openScope(room_.data(), isolate, resource, {});
}

CallbackScope::~CallbackScope() { v8Calls().closeScope(room_.data()); }

size_t* CallbackScope::findDepth(void* isolate, napi_value resource) {
  // The environment is larger than this.
  constexpr size_t kWords = 256;
  auto* const words = static_cast<size_t*>(v8Calls().environmentOf(v8Calls().currentContext(isolate)));
  const auto follows = [&](const volatile size_t& word) {
    const size_t before = word;
    const CallbackScope first(isolate, resource);
    if (word != before + 1) return false;
    const CallbackScope second(isolate, resource);
    return word == before + 2;
  };
  for (size_t i = 0; i < kWords; ++i) {
    if (follows(words[i])) return &words[i];
  }
  return nullptr;
}

}  // namespace ga
