#include "addon/signal_catch.h"

#include <atomic>

namespace ga {
namespace {

/// In the order of their bits.
constexpr std::array kSignals{SIGINT, SIGTERM};

std::atomic<unsigned> arrived{0};

void onSignal(int signal) {
  arrived.fetch_or(static_cast<unsigned>(signal == SIGINT ? EndSignal::Interrupt : EndSignal::Terminate));
}

}  // namespace

void SignalCatch::start() {
  catching_ = static_cast<unsigned>(listenedFor_);
  struct sigaction action{};
  action.sa_handler = onSignal;
  action.sa_flags = SA_RESTART;
  for (size_t i = 0; i < kSignals.size(); ++i) {
    if ((catching_ >> i & 1U) != 0) sigaction(kSignals[i], &action, &earlier_[i]);
  }
}

void SignalCatch::stop() {
  if (catching_ == 0) return;
  for (size_t i = 0; i < kSignals.size(); ++i) {
    if ((catching_ >> i & 1U) != 0) sigaction(kSignals[i], &earlier_[i], nullptr);
  }
  catching_ = 0;
  caught_ = static_cast<int32_t>(arrived.exchange(0));
}

bool SignalCatch::hasCaught() const { return catching_ != 0 && arrived.load() != 0; }

}  // namespace ga
