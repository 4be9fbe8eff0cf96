#pragma once

#include <csignal>
#include <cstddef>
#include <memory>

namespace ga {

/// Has the calling thread's signal handlers run on a stack of their own, for as long as it lives.
class SignalStack {
 public:
  SignalStack();
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;
  ~SignalStack();

 private:
  static constexpr size_t kSize = size_t{128} * 1024;

  const std::unique_ptr<std::byte[]> memory_{new std::byte[kSize]};
  stack_t earlier_{};
};

using SignalHandler = void(int, siginfo_t*, void*);

void handleSignal(int signal, SignalHandler* handler, struct sigaction& earlier);
/// Calls the handler that there was before ours. False if there was none.
bool passOn(const struct sigaction& earlier, int signal, siginfo_t* info, void* context);

/// From now on, a green thread that runs into its guard pages ends the process with a message.
void reportOverflows();

}  // namespace ga
