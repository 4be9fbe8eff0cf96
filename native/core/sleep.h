#pragma once

#include "core/request.h"
#include "core/thread_limit.h"
#include "core/timers.h"

namespace ga {

/// Ends with `outcome` after a while.
class Sleep final : public Request {
 public:
  explicit Sleep(Timers& timers) : Request({}), timers_(&timers) {}

  /// Before any other thread can withdraw it.
  void start(Duration delay, Outcome outcome = Outcome::Nothing) {
    if (!timers_->start()) {
      tryConclude({Outcome::Limit, Message::ofText(kNoThread)});
      return;
    }
    key_ = timers_->after(delay, [self = Ref<Sleep>(this), outcome] {
      if (self->claim()) self->settle({outcome});
    });
  }

  bool isSleep() const override { return true; }
  std::string describe() override { return "a sleep"; }

 private:
  void leaveLine() override { timers_->cancel(key_); }

  const Ref<Timers> timers_;
  Timers::Key key_;
};

}  // namespace ga
