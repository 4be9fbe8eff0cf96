#include "client/blocking.h"

#include <algorithm>

#include "debug/directed_wait.h"
#include "pool/naps.h"
#include "runtime/runtime.h"

namespace ga {

void Blocking::attach(ScriptThread& thread) {
  thread_ = &thread;
  address_.inbox.open();
  address_.doorbell.connect(&thread);
}

void Blocking::detach() {
  while (!entries_.empty()) dropEntry();
  address_.doorbell.connect(nullptr);
  thread_ = nullptr;
}

bool Blocking::suspendFor(const Future& future) {
  Inbox& inbox = address_.inbox;
  thread_->catchSignals(true);
  parkSlot();
  address_.suspend(*this);
  inbox.await(&future);
  const bool alive = until(
      [&] {
        return future.isDelivered() || inbox.isAlerted() || !address_.isSuspended() || thread_->hasCaughtSignal();
      },
      true);
  thread_->catchSignals(false);
  inbox.await(nullptr);
  address_.endSuspension();
  return alive && awaitSlot();
}

void Blocking::sleep() {
  const Time start = Clock::now();
  const Duration interval = runtime_.isExiting() ? kTerminationCheckAtExit : kTerminationCheck;
  stopping_ = !address_.doorbell.sleepUntil(start + interval) && thread_->isStopping();
  host_.onSlept(Clock::now() - start);
}

const Blocking::Entry* Blocking::innermostEntry() const {
  for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
    if (entry->loan) return &*entry;
  }
  return nullptr;
}

Scheduler* Blocking::lender() const {
  const Entry* const entry = innermostEntry();
  return entry ? entry->arena.get() : nullptr;
}

bool Blocking::hasEntered(const Scheduler& arena) const {
  return std::any_of(entries_.begin(), entries_.end(), [&](const Entry& entry) { return entry.arena.get() == &arena; });
}

void Blocking::parkSlot() {
  if (const Entry* entry = innermostEntry()) {
    entry->arena->counters().add(0, Counter::Suspensions);
    entry->loan->park();
  } else {
    host_.parkOwn();
  }
}

bool Blocking::resumeSlot() {
  if (const Entry* entry = innermostEntry()) {
    entry->loan->resume();
    return true;
  }
  const bool hasSlot = host_.ownLoan() != nullptr;
  host_.resumeOwn();
  return hasSlot;
}

bool Blocking::awaitSlot() {
  const Entry* entry = innermostEntry();
  const Loan* loan = entry ? entry->loan.get() : host_.ownLoan();
  if (loan && !until([loan] { return loan->isLent(); })) return false;
  followAffinity(loan);
  if (loan && !entry) host_.onSlotBack();
  return true;
}

/// A constraint binds the carrier, and it is the borrower that does the work.
void Blocking::followAffinity(const Loan* loan) {
  if (const Affinity* affinity = loan ? loan->affinity() : nullptr) {
    affinity->applyToThisThread();
    pinned_ = true;
  } else if (std::exchange(pinned_, false)) {
    runtime_.homeAffinity().applyToThisThread();
  }
}

bool Blocking::enter(Scheduler& arena, Ledger::Ticket ticket, const Scheduler* current) {
  Entry entry{Ref<Scheduler>(&arena), nullptr, ticket, false, nullptr};
  bool alive = true;
  if (current != &arena) {
    // Keeping the outer slot would hang a closure that waits for a task of the outer arena.
    parkSlot();
    if (Director* outer = current ? Director::of(*current) : nullptr; outer && outer->hasFloor(&address_)) {
      entry.left = outer;
      outer->noteOutside(1);
      outer->yield(&address_);
    }
    auto* const director = Director::of(arena);
    entry.tookFloor = director && !director->hasFloor(&address_);
    if (entry.tookFloor) alive = takeFloor(*director, *this);
    entry.loan = Loan::request(arena, address_, Loan::Entry::FromOutside);
    if (arena.crew.napping.load() > 0) rouseNappers(runtime_.pool().seats());
  }
  entries_.push_back(std::move(entry));
  return alive && awaitSlot();
}

bool Blocking::leave() {
  if (stopping_) return false;
  const bool hadLoan = static_cast<bool>(entries_.back().loan);
  Director* const outer = entries_.back().left;
  dropEntry();
  if (!hadLoan) return true;
  if (outer && !takeFloor(*outer, *this)) return false;
  resumeSlot();
  return awaitSlot();
}

void Blocking::dropEntry() {
  const Entry entry = std::move(entries_.back());
  entries_.pop_back();
  if (entry.loan) entry.loan->giveBack();
  if (entry.left) entry.left->noteOutside(-1);
  if (entry.tookFloor) Director::of(*entry.arena)->yield(&address_);
  entry.arena->ledger().end(entry.ticket);
}

}  // namespace ga
