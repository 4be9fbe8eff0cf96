// A stack is entered once through ucontext, and from then on with _setjmp and _longjmp: swapcontext
// makes a system call for the signal mask, which costs ten times the switch itself. Sanitizers
// understand swapcontext only, and have to be told of each switch.

#undef _FORTIFY_SOURCE  // Its _longjmp refuses to jump to another stack.
#if defined(__APPLE__)
#define _XOPEN_SOURCE 700
#define _DARWIN_C_SOURCE
#pragma clang diagnostic ignored "-Wdeprecated-declarations"  // All of ucontext.
#endif

#include "green/context.h"

#include <setjmp.h>
#include <ucontext.h>

#include <cstdint>

#include "core/check.h"
#include "core/sanitizer.h"

namespace ga {
namespace {

constexpr unsigned kHalfPointer = 32;
/// On Apple's chips makecontext zeroes the stack that it is given, which would make every page resident.
/// So it is told only of the top. Sanitizers have to know the whole.
constexpr size_t kDeclaredStackBytes = 2048;

}  // namespace

struct Context::Sanitized {
  ucontext_t ucontext{};
  const void* stackBottom = nullptr;
  size_t stackSize = 0;
  Sanitized* previous = nullptr;
  void* fiber = nullptr;

  void switchTo(Sanitized& next) {
    next.previous = this;
#if defined(GA_ADDRESS_SANITIZER)
    __sanitizer_start_switch_fiber(&fiber, next.stackBottom, next.stackSize);
#elif defined(GA_THREAD_SANITIZER)
    __tsan_switch_to_fiber(next.fiber, 0);
#endif
    swapcontext(&ucontext, &next.ucontext);
    announceArrival();
  }

  void announceArrival() const {
#if defined(GA_ADDRESS_SANITIZER)
    __sanitizer_finish_switch_fiber(fiber, &previous->stackBottom, &previous->stackSize);
#endif
  }
};

/// Lives on the starter's stack: a ucontext_t is larger than all else that a sleeping task needs.
struct Context::Start {
  Context& context;
  Entry entry;
  void* argument;
  ucontext_t ucontext{};

  // makecontext passes only ints, so the pointer comes in halves.
  static void run(unsigned high, unsigned low) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const auto& self = *reinterpret_cast<Start*>(uintptr_t{high} << kHalfPointer | low);
    if constexpr (kSanitized) self.context.sanitized_->announceArrival();
    self.entry(self.argument);
  }
};

Context::Context() : sanitized_(kSanitized ? std::make_unique<Sanitized>() : nullptr) {
#if defined(GA_THREAD_SANITIZER)
  sanitized_->fiber = __tsan_get_current_fiber();
#endif
}

Context::Context(std::span<std::byte> stack)
    : stack_(stack), sanitized_(kSanitized ? std::make_unique<Sanitized>() : nullptr) {
  if constexpr (kSanitized) {
    sanitized_->stackBottom = stack.data();
    sanitized_->stackSize = stack.size();
  }
#if defined(GA_THREAD_SANITIZER)
  sanitized_->fiber = __tsan_create_fiber(0);
#endif
}

Context::~Context() {
  if (stack_.empty()) return;
#if defined(GA_THREAD_SANITIZER)
  __tsan_destroy_fiber(sanitized_->fiber);
#elif defined(GA_ADDRESS_SANITIZER)
  __asan_unpoison_memory_region(stack_.data(), stack_.size());
#endif
}

void Context::start(Context& fresh, Entry entry, void* argument) {
  Start start{fresh, entry, argument};
  ucontext_t& ucontext = kSanitized ? fresh.sanitized_->ucontext : start.ucontext;
  check(getcontext(&ucontext) == 0, "getcontext succeeds");
  const std::span declared = kSanitized ? fresh.stack_ : fresh.stack_.last(kDeclaredStackBytes);
  ucontext.uc_stack.ss_sp = declared.data();
  ucontext.uc_stack.ss_size = declared.size();
  const auto address = reinterpret_cast<uintptr_t>(&start);
  makecontext(&ucontext, reinterpret_cast<void (*)()>(&Start::run), 2, static_cast<unsigned>(address >> kHalfPointer),
              static_cast<unsigned>(address));
  if constexpr (kSanitized) {
    sanitized_->switchTo(*fresh.sanitized_);
  } else if (_setjmp(registers_) == 0) {
    setcontext(&ucontext);
  }
}

void Context::switchTo(Context& next) {
  if constexpr (kSanitized) {
    sanitized_->switchTo(*next.sanitized_);
  } else if (_setjmp(registers_) == 0) {
    _longjmp(next.registers_, 1);
  }
}

}  // namespace ga
