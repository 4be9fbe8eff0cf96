#include "addon/signal_dump.h"

#include <unistd.h>

#include "addon/output.h"
#include "core/thread_limit.h"
#include "diagnostics/snapshot.h"

namespace ga {

SignalDump::SignalDump(Runtime& runtime, int signal) : runtime_(runtime) {
  const auto dump = [](uv_signal_t* handle, int) {
    auto& self = *static_cast<SignalDump*>(handle->data);
    const std::string text = toText(Snapshot::take(self.runtime_));
    writeWhole(STDERR_FILENO, std::as_bytes(std::span(text)), [&] { return self.isStopping_.load(); });
  };
  signal_.data = this;
  hasLoop_ = uv_loop_init(&loop_) == 0;
  if (hasLoop_ && uv_async_init(&loop_, &stop_, [](uv_async_t* stop) { uv_stop(stop->loop); }) == 0 &&
      uv_signal_init(&loop_, &signal_) == 0 && uv_signal_start(&signal_, dump, signal) == 0) {
    thread_ = tryThread([this] { uv_run(&loop_, UV_RUN_DEFAULT); });
  }
}

SignalDump::~SignalDump() {
  if (isWatching()) {
    isStopping_.store(true);
    uv_async_send(&stop_);
    thread_.join();
  }
  if (!hasLoop_) return;
  uv_walk(&loop_, [](uv_handle_t* handle, void*) { uv_close(handle, nullptr); }, nullptr);
  uv_run(&loop_, UV_RUN_DEFAULT);
  uv_loop_close(&loop_);
}

}  // namespace ga
