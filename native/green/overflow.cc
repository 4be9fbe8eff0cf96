#include "green/overflow.h"

#include <unistd.h>

#include <array>
#include <charconv>
#include <string_view>

#include "green/workers.h"

namespace ga {
namespace {

struct sigaction earlierSegv;
struct sigaction earlierBus;

void print(std::string_view text) {
  [[maybe_unused]] const auto written = write(STDERR_FILENO, text.data(), text.size());
}

GA_SIGNAL_HANDLER void onFault(int signal, siginfo_t* info, void* context) {
  const GreenThread* const thread = currentGreenThread();
  const Fiber* const fiber = thread ? thread->running : nullptr;
  const auto* const address = static_cast<const std::byte*>(info->si_addr);
  if (fiber && fiber->carrier && address < fiber->memory.data() &&
      address >= fiber->memory.data() - StackPool::guardBytes()) {
    std::array<char, 24> digits{};
    print("green-arena: the native task \"");
    print(fiber->carrier->label());
    print("\" overflowed its stack of ");
    print({digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), thread->engine.stackSize()).ptr});
    print(" bytes. Raise the option stackSize of init(), or keep large arrays on the heap.\n");
  } else if (passOn(signal == SIGSEGV ? earlierSegv : earlierBus, signal, info, context)) {
    return;  // WebAssembly's bounds checks rely on this.
  }
  std::signal(signal, SIG_DFL);
  raise(signal);
}

}  // namespace

SignalStack::SignalStack() {
  stack_t own{};
  own.ss_sp = memory_.get();
  own.ss_size = kSize;
  sigaltstack(&own, &earlier_);
  // macOS checks the size even of a stack that it is told to disable.
  if ((earlier_.ss_flags & SS_DISABLE) != 0) earlier_.ss_size = kSize;
}

SignalStack::~SignalStack() { sigaltstack(&earlier_, nullptr); }

void handleSignal(int signal, SignalHandler* handler, struct sigaction& earlier) {
  struct sigaction action{};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigaction(signal, &action, &earlier);
}

bool passOn(const struct sigaction& earlier, int signal, siginfo_t* info, void* context) {
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) return false;
  if ((static_cast<unsigned>(earlier.sa_flags) & SA_SIGINFO) != 0) {
    earlier.sa_sigaction(signal, info, context);
  } else {
    earlier.sa_handler(signal);
  }
  return true;
}

void reportOverflows() {
  handleSignal(SIGSEGV, onFault, earlierSegv);
  handleSignal(SIGBUS, onFault, earlierBus);
}

}  // namespace ga
