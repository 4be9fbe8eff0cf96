#pragma once

#include <uv.h>

#include <thread>

#include "core/ref.h"

namespace ga {

class Runtime;

/// While it lives, prints a snapshot at each signal. It has a thread and an event loop of its own, so it needs
/// no other thread to be free, and libuv still passes the signal to the program's listeners.
class SignalDump final : public Shared {
 public:
  SignalDump(Runtime& runtime, int signal);
  ~SignalDump() override;

  /// False if there was no descriptor or no thread for it.
  bool isWatching() const { return thread_.joinable(); }

 private:
  Runtime& runtime_;
  uv_loop_t loop_{};
  bool hasLoop_ = false;
  uv_signal_t signal_{};
  uv_async_t stop_{};
  std::atomic<bool> isStopping_{false};
  std::thread thread_;
};

}  // namespace ga
