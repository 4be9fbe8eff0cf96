#include "pool/reclaim.h"

#include "runtime/runtime.h"

namespace ga {

bool Reclaim::check(const Stall& stall, Time now) {
  const Time since = std::max(stall.limitedSince, stall.lastRelief);
  // Asking wakes the threads, which then do not count as stuck. So that alone does not start it over.
  if (since == kNever || unansweredAt_ < since) unansweredAt_ = kNever;
  if (since == kNever || !mayGarbageKeepLanes()) return false;
  if (stall.isStuck && unansweredAt_ == kNever) {
    ask(true);
    askedAt_ = unansweredAt_ = now;
  } else if (now - std::max(askedAt_, since) >= std::max(kCollectAfter, askedAt_ - since)) {
    ask(false);
    askedAt_ = now;
  }
  if (unansweredAt_ == kNever) return false;
  Address& owner = runtime_.owner().address();
  if (owner.collection.need() == CollectionRequest::Need::Urgent && !owner.doorbell.isBlocked()) unansweredAt_ = now;
  return now - unansweredAt_ < kGiveUpAfter;
}

bool Reclaim::mayGarbageKeepLanes() const {
  bool may = false;
  runtime_.pool().registry().visitFrom(0, [&](Scheduler& scheduler) {
    may = may || scheduler.crew.residents.load() > 0 || scheduler.ledger().hasBackground();
  });
  return may;
}

void Reclaim::ask(bool isUrgent) const {
  const auto askAt = [isUrgent](Address& address) {
    address.collection.make(isUrgent ? CollectionRequest::Need::Urgent : CollectionRequest::Need::Usual);
    address.doorbell.ringEventLoop();
  };
  askAt(runtime_.owner().address());
  for (const auto& seat : runtime_.pool().seats().all()) {
    if (seat->role.load() != Role::Vacant) askAt(seat->address);
  }
}

}  // namespace ga
