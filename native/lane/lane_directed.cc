// A lane's side of a debug scheduler's order. debug/director.h has the protocol.

#include "lane/lane.h"

namespace ga {

/// On a debug scheduler, results reach pending tasks only when it is this lane's turn.
bool Lane::hasMailToServe() {
  if (!address_.inbox.hasMail()) return false;
  // What its own timers and I/O have caused is outside the order in any case.
  if (!sleeper_ || !address_.inbox.hasMailFromOthers()) return true;
  if (!sleeper_->released.load()) director()->poke();
  return sleeper_->released.load();
}

void Lane::yieldFloor() {
  Director* const ordered = director();
  if (!ordered || hold_ == Hold::Loading) return;
  const Address* const self = &address_;
  if (running_.empty() || (sleeper_ && sleeper_->released.load())) leaveLine();
  if (running_.empty()) {
    ordered->yield(self);
  } else if (sleeper_) {
    if (sleeper_->expectsEvents.exchange(thread().expectsEvents())) ordered->poke();
  } else {
    sleeper_ = std::make_unique<Director::Sleeper>();
    sleeper_->thread = self;
    sleeper_->isReady = [this] { return address_.inbox.hasMailFromOthers(); };
    sleeper_->wake = [this] { address_.doorbell.ring(); };
    sleeper_->expectsEvents.store(thread().expectsEvents());
    ordered->sleep(*sleeper_);
  }
}

void Lane::leaveLine() {
  if (sleeper_) director()->withdraw(*std::exchange(sleeper_, nullptr));
}

}  // namespace ga
