// A stack is entered once through ucontext, and from then on with _setjmp and _longjmp: swapcontext
// makes a system call for the signal mask, which costs ten times the switch itself. Sanitizers
// understand swapcontext only, and have to be told of each switch.

#undef _FORTIFY_SOURCE  // Its _longjmp refuses to jump to another stack.
#if defined(__APPLE__)
#define _XOPEN_SOURCE 700
#define _DARWIN_C_SOURCE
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

}  // namespace

struct Context::State {
  jmp_buf registers{};
  bool entered = true;
  Entry entry = nullptr;
  void* argument = nullptr;
  ucontext_t ucontext{};

  // For sanitizers.
  const void* stackBottom = nullptr;
  size_t stackSize = 0;
  State* previous = nullptr;
  void* fiber = nullptr;

  // makecontext passes only ints, so the pointer comes in halves.
  static void start(unsigned high, unsigned low) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    auto* self = reinterpret_cast<State*>(uintptr_t{high} << kHalfPointer | low);
    self->announceArrival();
    self->entry(self->argument);
  }

  void announceDeparture(State& next) {
    next.previous = this;
#if defined(GA_ADDRESS_SANITIZER)
    __sanitizer_start_switch_fiber(&fiber, next.stackBottom, next.stackSize);
#elif defined(GA_THREAD_SANITIZER)
    __tsan_switch_to_fiber(next.fiber, 0);
#endif
  }

  void announceArrival() const {
#if defined(GA_ADDRESS_SANITIZER)
    __sanitizer_finish_switch_fiber(fiber, &previous->stackBottom, &previous->stackSize);
#endif
  }
};

Context::Context() : state_(std::make_unique<State>()) {
#if defined(GA_THREAD_SANITIZER)
  state_->fiber = __tsan_get_current_fiber();
#endif
}

Context::Context(std::span<std::byte> stack, Entry entry, void* argument) : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.entered = false;
  state.entry = entry;
  state.argument = argument;
  state.stackBottom = stack.data();
  state.stackSize = stack.size();
  check(getcontext(&state.ucontext) == 0, "getcontext succeeds");
  state.ucontext.uc_stack.ss_sp = stack.data();
  state.ucontext.uc_stack.ss_size = stack.size();
  const auto address = reinterpret_cast<uintptr_t>(&state);
  makecontext(&state.ucontext, reinterpret_cast<void (*)()>(&State::start), 2,
              static_cast<unsigned>(address >> kHalfPointer), static_cast<unsigned>(address));
#if defined(GA_THREAD_SANITIZER)
  state.fiber = __tsan_create_fiber(0);
#endif
}

Context::~Context() {
  if (!state_->entry) return;
#if defined(GA_THREAD_SANITIZER)
  __tsan_destroy_fiber(state_->fiber);
#elif defined(GA_ADDRESS_SANITIZER)
  __asan_unpoison_memory_region(state_->stackBottom, state_->stackSize);
#endif
}

void Context::switchTo(Context& next) {
  State& from = *state_;
  State& to = *next.state_;
  if constexpr (kSanitized) {
    from.announceDeparture(to);
    swapcontext(&from.ucontext, &to.ucontext);
    from.announceArrival();
  } else if (_setjmp(from.registers) == 0) {
    if (to.entered) _longjmp(to.registers, 1);
    to.entered = true;
    setcontext(&to.ucontext);
  }
}

}  // namespace ga
