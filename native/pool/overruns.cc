#include "pool/overruns.h"

#include "pool/lane_pool.h"

namespace ga {

void Overruns::configure(Scheduler& green, Duration quantum) {
  pool_.locked([&](Staffing& staffing) {
    green_ = &green;
    quantum_.store(std::min(quantum, kLongestQuantum));
    staffing.preemptor.configure(green, quantum_.load());
    watch_.store(Watch::Off);
  });
}

void Overruns::startWatching() {
  if (watch_.exchange(Watch::Active) == Watch::Off) pool_.patrolSoon();
}

void Overruns::begin(Seat& seat) {
  pool_.locked([&](Staffing& staffing) {
    if (seat.stretchSince.exchange(Seat::kOverrunning) == Seat::kOverrunning) return;
    staffing.preemptor.add(seat, {});
    setOverrunning(staffing, seat, true);
    staffing.rebalance(green_);
  });
}

void Overruns::end(Seat& seat) {
  pool_.locked([&](Staffing& staffing) {
    staffing.preemptor.remove(seat);
    setOverrunning(staffing, seat, false);
  });
}

void Overruns::setOverrunning(Staffing& staffing, Seat& seat, bool overrunning) {
  if (overrunning) seat.usedBeforeOverrun = seat.clock.used();
  staffing.roles.setOverrunning(seat, overrunning);
  staffing.preemptor.publishRoom(pool_.seats().mayTieUpLane());
}

void Overruns::noteWaitingForTurn(Seat& seat) {
  pool_.locked([&](Staffing& staffing) {
    staffing.preemptor.noteWaiting(seat);
    staffing.preemptor.balance();
  });
}

void Overruns::noteTurn(Seat& seat) {
  pool_.locked([&](Staffing& staffing) {
    staffing.preemptor.noteExecuting(seat);
    staffing.preemptor.balance();
  });
}

void Overruns::balanceSlowly() {
  pool_.locked([](Staffing& staffing) { staffing.preemptor.balance(); });
}

/// The calls of a function that has short ones too are held back only as a batch, and those that come later are tried.
void Overruns::learnFrom(Function& function) {
  constexpr size_t kFew = LengthyQueue::kFew;
  function.recordUnexpectedOverrun();
  if (function.isLengthy()) {
    green_->setAside(function, 1);
  } else if (function.keepsOverrunning() ||
             green_->crew.overrunning.load() >= green_->slots() + static_cast<int>(kFew)) {
    green_->setAside(function, kFew + 1);
  } else if (green_->crew.overrunning.load() + 1 >= green_->slots()) {
    // So many are a batch even if most are short. A further lane would only run them with cold code.
    constexpr size_t kCrowd = 64;
    green_->setAside(function, kCrowd);
  }
}

Time Overruns::check() {
  if (watch_.load() == Watch::Off) return kNever;
  return pool_.locked([this](Staffing& staffing) { return markOverruns(staffing); });
}

Time Overruns::markOverruns(Staffing& staffing) {
  const Time now = Clock::now();
  Time due = now + quantum();
  bool active = watch_.exchange(Watch::Quiet) == Watch::Active || green_->lengthy.size() > 0;
  for (const auto& seat : pool_.seats().all()) {
    Time since = seat->stretchSince.load();
    active = active || since != kNever;
    if (since == kNever || since == Seat::kOverrunning) continue;
    if (now < since + quantum()) {
      due = std::min(due, since + quantum());
    } else if (seat->stretchSince.compare_exchange_strong(since, Seat::kOverrunning)) {
      if (Function* function = seat->function.load()) learnFrom(*function);
      staffing.preemptor.add(*seat, now - since);
      setOverrunning(staffing, *seat, true);
    }
  }
  if (!staffing.preemptor.empty()) {
    staffing.preemptor.rotate();
    staffing.preemptor.publishRoom(pool_.seats().mayTieUpLane());
    staffing.rebalance(green_);
  }
  if (active) lastActive_ = now;
  Watch quiet = Watch::Quiet;
  return now - lastActive_ >= kOverrunWatch && watch_.compare_exchange_strong(quiet, Watch::Off) ? kNever : due;
}

}  // namespace ga
