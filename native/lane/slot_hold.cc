#include "lane/slot_hold.h"

namespace ga {

bool SlotHold::take(Ref<Loan> offered) {
  seat_.loan = std::move(offered);
  return blocking_.awaitSlot();
}

bool SlotHold::request() {
  seat_.loan = Loan::request(scheduler(), seat_.address);
  overruns_.balanceSlots(scheduler());
  return blocking_.awaitSlot();
}

void SlotHold::giveBack() {
  endStretch();
  seat_.executing.store(false);
  std::exchange(seat_.loan, nullptr)->giveBack();
}

void SlotHold::park() {
  endStretch();
  seat_.executing.store(false);
  if (seat_.loan->isLent()) seat_.loan->park();
}

void SlotHold::resume() {
  Scheduler& current = scheduler();
  Overruns& overruns = overruns_;
  const bool isPreemptive = current.isPreemptive();
  seat_.executing.store(true);
  seat_.loan->resume();
  if (isPreemptive) overruns.balanceSlots(current);
}

void SlotHold::onLent() {
  lentSince_ = readClock();
  beginStretch();
}

bool SlotHold::giveWay() {
  if (!scheduler().mustGiveWay() && Clock::now() - lentSince_ < kSlice) return true;
  if (isOverrunning()) return true;  // The preemptor sees to it.
  giveBack();
  return request();
}

void SlotHold::beginStretch() {
  if (!scheduler().isPreemptive()) return;
  stretchSince_ = isLoading_ ? now_ + kLoadingTime : now_;
  seat_.stretchSince.store(stretchSince_);
  overruns_.watch();
}

void SlotHold::foreseeOverrun() {
  if (isLoading_ || !scheduler().isPreemptive() || isOverrunning()) return;
  stretchSince_ = now_;
  overruns_.begin(seat_);
}

/// The slot may have been revoked, and from here on will not be.
void SlotHold::endStretch() {
  if (seat_.stretchSince.load() == kNever || seat_.stretchSince.exchange(kNever) != Seat::kOverrunning) return;
  overruns_.end(seat_);
  const Duration length = readClock() - stretchSince_;
  const Duration revoked = std::exchange(revoked_, {});
  if (length >= overruns_.quantum()) lastOverrun_ = now_;
  const Duration computed = seat_.clock.used() - seat_.usedBeforeOverrun;
  holder_.onOverrunEnd(computed, length - revoked - computed);
}

bool SlotHold::restartStretch() {
  if (blocking_.isStopping()) return false;
  endStretch();
  if (seat_.loan->isLent()) {
    beginStretch();
    return true;
  }
  seat_.loan->resume();
  overruns_.balanceSlots(scheduler());
  return blocking_.awaitSlot();
}

bool SlotHold::hasOverrunSince(Time begin) {
  const Duration quantum = overruns_.quantum();
  if (now_ - begin < quantum || (lastOverrun_ <= begin && now_ - stretchSince_ < quantum)) return false;
  lastOverrun_ = {};
  return true;
}

bool SlotHold::awaitTurnIfRevoked() {
  if (!isOverrunning() || seat_.loan->isLent() || blocking_.isStopping()) return false;
  const Time start = Clock::now();
  seat_.executing.store(false);
  seat_.address.starvation.begin();
  overruns_.noteWaitingForTurn(seat_);
  const bool alive = blocking_.until([this] { return seat_.loan->isLent(); });
  seat_.address.starvation.end();
  if (!alive) return false;
  revoked_ += Clock::now() - start;
  seat_.executing.store(true);
  overruns_.noteTurn(seat_);
  return true;
}

}  // namespace ga
