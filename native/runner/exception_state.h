#pragma once

#include <cxxabi.h>

#include <utility>

#if defined(_LIBCPP_VERSION)
namespace __cxxabiv1 {
struct __cxa_eh_globals;
extern "C" __cxa_eh_globals* __cxa_get_globals();
}  // namespace __cxxabiv1
#endif

namespace ga {

/// The exceptions that a stack is handling or unwinding for. C++ keeps them with the thread, so a task
/// that blocks in a catch block or a destructor has to take them along. The layout is the Itanium ABI's.
struct ExceptionState {
  void* caught = nullptr;
  unsigned uncaught = 0;

  /// Leaves the thread with none.
  static ExceptionState take() { return std::exchange(ofThisThread(), {}); }
  void restore() const {
    if (caught || uncaught > 0) ofThisThread() = *this;
  }

 private:
  // Never inlined: the compiler takes the answer to be constant.
  [[gnu::noinline]] static ExceptionState& ofThisThread() {
    __asm__ volatile("");
    return *reinterpret_cast<ExceptionState*>(abi::__cxa_get_globals());
  }
};

}  // namespace ga
