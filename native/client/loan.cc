#include "client/loan.h"

#include "core/check.h"

namespace ga {

Ref<Loan> Loan::request(Scheduler& scheduler, Address& borrower, Entry entry) {
  scheduler.crew.engineUsers.fetch_add(1);
  Engine& engine = scheduler.engine();
  Ref<Loan> loan = makeRef<Loan>(scheduler, engine, borrower, entry);
  {
    Loan& fresh = *loan;
    const Guard guard(fresh.mutex_);
    fresh.moveTo(State::Ready);
  }
  if (entry == Entry::FromOutside) {
    engine.enter(loan);
  } else {
    engine.launch(loan);
  }
  return loan;
}

void Loan::moveTo(State next) {
  const State was = state_.load();
  check(was != State::Returned, "a returned loan stays returned");
  const auto wantsSlot = [](State state) { return state == State::Ready || state == State::Lent ? 1 : 0; };
  const auto isReady = [](State state) { return state == State::Ready ? 1 : 0; };
  crew_.carriers.fetch_add(wantsSlot(next) - wantsSlot(was));
  crew_.readyCarriers.fetch_add(isReady(next) - isReady(was));
  if (next == State::Ready) borrower_.starvation.begin();
  if (was == State::Ready) borrower_.starvation.end();
  state_.store(next);
}

void Loan::askToPark() {
  const Guard guard(mutex_);
  check(isLent(), "only a lent slot is parked");
  moveTo(State::ParkAsked);
}

void Loan::park() {
  askToPark();
  changed_.notifyOne();
}

// Waking the carrier comes last, since that may cost the caller its CPU.
void Loan::revoke() {
  askToPark();
  borrower_.doorbell.interrupt();
  changed_.notifyOne();
}

void Loan::resume() {
  const Guard guard(mutex_);
  const State was = state_.load();
  if (was == State::ParkAsked) {
    moveTo(State::Lent);  // The carrier still has the slot.
    borrower_.doorbell.ring();
    return;
  }
  check(was == State::Parking || was == State::Parked, "only a parked loan is resumed");
  moveTo(State::Ready);
  if (was == State::Parked) engine_.unpark(token_);
}

void Loan::giveBack() {
  {
    const Guard guard(mutex_);
    const State was = state_.load();
    moveTo(State::Returned);
    if (was == State::Parked) engine_.unpark(token_);
    crew_.engineUsers.fetch_sub(1);
  }
  changed_.notifyOne();
}

void Loan::run(Engine& engine) {
  while (lend()) engine.park(*this);
}

/// Lends the slot until the borrower is done with it. True if it will want it again.
bool Loan::lend() {
  {
    const Guard guard(mutex_);
    if (state_.load() == State::Returned) return false;
    if (constrained_) affinity_ = Affinity::ofThisThread();
    slot_.store(slotIn(engine_));
    if (timeline_.isOn() && isEntering()) timeline_.show(slot(), {this, "execute()"});
    moveTo(State::Lent);
  }
  borrower_.doorbell.ring();
  const Guard guard(mutex_);
  while (isLent()) changed_.wait(mutex_);
  if (timeline_.isOn()) timeline_.clear(slot(), nullptr);
  if (state_.load() == State::Returned) return false;
  moveTo(State::Parking);
  return true;
}

void Loan::onParked(Engine& engine, Token token) {
  const Guard guard(mutex_);
  if (state_.load() == State::Parking) {
    token_ = token;
    moveTo(State::Parked);
  } else {
    engine.unpark(token);
  }
}

}  // namespace ga
