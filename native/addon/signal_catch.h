#pragma once

#include <array>
#include <csignal>
#include <cstdint>

namespace ga {

/// The signals that ask a process to end.
/// Shared with TypeScript.
enum class EndSignal : uint8_t {
  Interrupt = 1,
  Terminate = 2,
};

/// Takes such signals away from libuv while the main thread is blocked, since libuv would only note them for
/// the event loop. One that the program does not listen for is left to end the process.
class SignalCatch {
 public:
  /// Both are sets of EndSignal in the mailbox. `caught` is written by `stop`.
  SignalCatch(const int32_t& listenedFor, int32_t& caught) : listenedFor_(listenedFor), caught_(caught) {}

  void start();
  void stop();
  bool hasCaught() const;

 private:
  const int32_t& listenedFor_;
  int32_t& caught_;
  unsigned catching_ = 0;
  std::array<struct sigaction, 2> earlier_{};
};

}  // namespace ga
