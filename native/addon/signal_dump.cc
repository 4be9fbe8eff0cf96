#include "addon/signal_dump.h"

#include <unistd.h>

#include "addon/output.h"
#include "core/check.h"
#include "diagnostics/snapshot.h"

namespace ga {

SignalDump::SignalDump(Runtime& runtime, int signal) : runtime_(runtime) {
  const auto dump = [](uv_signal_t* handle, int) {
    auto& self = *static_cast<SignalDump*>(handle->data);
    const std::string text = toText(Snapshot::take(self.runtime_));
    writeWhole(STDERR_FILENO, std::as_bytes(std::span(text)), [&] { return self.isStopping_.load(); });
  };
  const auto closeAll = [](uv_async_t* stop) {
    uv_walk(stop->loop, [](uv_handle_t* handle, void*) { uv_close(handle, nullptr); }, nullptr);
  };
  signal_.data = this;
  check(uv_loop_init(&loop_) == 0 && uv_async_init(&loop_, &stop_, closeAll) == 0 &&
            uv_signal_init(&loop_, &signal_) == 0 && uv_signal_start(&signal_, dump, signal) == 0,
        "a signal can be watched");
  thread_ = std::thread([this] { uv_run(&loop_, UV_RUN_DEFAULT); });
}

SignalDump::~SignalDump() {
  isStopping_.store(true);
  uv_async_send(&stop_);
  thread_.join();
  uv_loop_close(&loop_);
}

}  // namespace ga
