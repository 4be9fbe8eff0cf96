#include "lane/ending.h"

#include <algorithm>

#include "runtime/runtime.h"

namespace ga {

Ending::Ending(Runtime& runtime, Seat& seat, Client& client)
    : runtime_(runtime), seat_(seat), client_(client), isLate_(runtime.owner().hasDismissedLanes()) {}

Time Ending::deadline() const {
  return std::min(since_ + kLongestEnding, hasteSince_ == kNever ? kNever : hasteSince_ + kHastyEnding);
}

Duration Ending::patience(Cause cause) const {
  if (hasteSince_ != kNever) return Duration::zero();
  if (wasDry_) return kLongestEnding;  // All that is left has been started by beforeExit.
  if (!hasEmitted_ && (cause == Cause::Faulted || (isLate_ && runtime_.owner().hasDismissedLanes())))
    return Duration::zero();
  return cause == Cause::Worn && !runtime_.pool().isShort() ? kWornPatience : kEndingPatience;
}

Duration Ending::advance(Cause cause) {
  const Time now = Clock::now();
  if (cause == Cause::Worn && runtime_.pool().isUnwanted(seat_)) cause = Cause::Unneeded;
  if (cause == Cause::Worn && streams_ > 0) return kSpareCheck;
  if (!hasBegun()) since_ = lastEvent_ = now;
  if (cause == Cause::Abandoning || runtime_.owner().isInHaste()) hurry();
  stopWatching();
  watchdog_ = runtime_.timers().after(deadline() + kExitListenerTime - now, [&seat = seat_] { seat.address.summon(); });

  if (now < deadline()) {
    const Duration wait = timeToSettle(cause, now);
    if (wait > Duration::zero()) return std::min(wait, deadline() - now);
    if (emitBeforeExit(now)) return Duration::zero();
  } else if (hasteSince_ == kNever) {
    thread().warn("a lane has ended with work still in flight after " + std::to_string(kLongestEnding / 1s) +
                  " s. Have a task await that work");
  }
  thread().exit();
  return Duration::zero();
}

Duration Ending::timeToSettle(Cause cause, Time now) {
  if (const Time last = std::exchange(lastLook_, now); last != kNever) lingered_ += now - last;
  const int timeoutMs = thread().timeout();
  const bool hasRequests = thread().hasRequests();
  if (hasRequests) lastRequest_ = now;
  // A stream may go from one request to the next by way of an immediate.
  if (hasRequests || (timeoutMs == 0 && now - lastRequest_ < kEndingQuiet)) {
    lastLook_ = kNever;
    return kLongestEnding;
  }
  if (!expectsResults() && !hasLiveHandles()) return Duration::zero();
  const Duration left = patience(cause) - lingered_;
  const bool isTimerDue = timeoutMs >= 0 && timeoutMs * 1ms <= left;
  if (wasDry_ || expectsResults() || isTimerDue || thread().hasChildProcess()) return left;
  return std::min(left, lastEvent_ + kEndingQuiet - now);
}

/// False if there is nothing more to wait for.
bool Ending::emitBeforeExit(Time now) {
  if (std::exchange(hasEmitted_, true) && !(wasDry_ && isDry())) return false;
  wasDry_ = isDry();
  lingered_ = {};
  lastEvent_ = now;
  return thread().emitBeforeExit() && !isDry();
}

void Ending::callOff() {
  stopWatching();
  since_ = hasteSince_ = lastLook_ = kNever;
  lingered_ = {};
}

void Ending::stopWatching() { runtime_.timers().cancel(watchdog_); }

}  // namespace ga
