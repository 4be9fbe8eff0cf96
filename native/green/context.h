#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace ga {

/// A stack and the registers to resume it with. Code may resume on another thread than it left, so
/// it must not keep the address of a thread-local variable, `errno` included, across `switchTo`.
class Context {
 public:
  using Entry = void (*)(void* argument);

  /// The calling thread's own stack.
  Context();
  /// Calls `entry(argument)` on `stack` at the first switch to it. `entry` never returns.
  Context(std::span<std::byte> stack, Entry entry, void* argument);
  ~Context();

  /// Leaves this context, which is the running one. Returns when something switches back.
  void switchTo(Context& next);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ga
