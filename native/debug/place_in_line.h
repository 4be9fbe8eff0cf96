#pragma once

#include <memory>

#include "client/address.h"
#include "debug/director.h"

namespace ga {

/// On a debug scheduler, a lane's place in line while its async tasks await. director.h has the protocol.
class PlaceInLine {
 public:
  explicit PlaceInLine(Address& address) : address_(address) {}

  /// Results reach pending tasks only when it is this lane's turn.
  bool hasMailToServe() {
    if (!address_.inbox.hasMail()) return false;
    // What its own timers and I/O have caused is outside the order in any case.
    if (!sleeper_ || !address_.inbox.hasMailFromOthers()) return true;
    if (!sleeper_->released.load()) director_->poke();
    return sleeper_->released.load();
  }

  /// Gives up the floor, and gets in line if the lane `hasTasks`.
  void yield(Director& director, bool hasTasks, ScriptThread& thread) {
    if (!hasTasks || (sleeper_ && sleeper_->released.load())) leave();
    if (!hasTasks) {
      director.yield(&address_);
    } else if (sleeper_) {
      if (sleeper_->expectsEvents.exchange(thread.expectsEvents())) director.poke();
    } else {
      director_ = &director;
      sleeper_ = std::make_unique<Director::Sleeper>();
      sleeper_->thread = &address_;
      sleeper_->isReady = [&inbox = address_.inbox] { return inbox.hasMailFromOthers(); };
      sleeper_->wake = [&doorbell = address_.doorbell] { doorbell.ring(); };
      sleeper_->expectsEvents.store(thread.expectsEvents());
      director.sleep(*sleeper_);
    }
  }

  void leave() {
    if (sleeper_) director_->withdraw(*std::exchange(sleeper_, nullptr));
  }

 private:
  Address& address_;
  Director* director_ = nullptr;
  std::unique_ptr<Director::Sleeper> sleeper_;
};

}  // namespace ga
