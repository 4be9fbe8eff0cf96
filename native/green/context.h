#pragma once

#include <setjmp.h>

#include <cstddef>
#include <memory>
#include <span>

namespace ga {

/// A stack and the registers to resume it with. Code may resume on another thread than it left, so
/// it must not keep the address of a thread-local variable, `errno` included, across a switch.
class Context {
 public:
  using Entry = void (*)(void* argument);

  /// The calling thread's own stack.
  Context();
  /// For `stack`, which `start` enters.
  explicit Context(std::span<std::byte> stack);
  ~Context();

  /// These leave this context, which is the running one, and return when something switches back.
  /// `entry` never returns.
  void start(Context& fresh, Entry entry, void* argument);
  void switchTo(Context& next);

 private:
  struct Start;
  struct Sanitized;

  jmp_buf registers_{};
  const std::span<std::byte> stack_;
  /// Null unless the build has a sanitizer.
  const std::unique_ptr<Sanitized> sanitized_;
};

}  // namespace ga
