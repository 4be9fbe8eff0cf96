// How a JavaScript thread blocks: in `wait`, and to enter an arena.
//
//   waiter: park its slot, set `suspended_`, sleep until the future is delivered, then until the
//           slot is lent again.
//   sender: deliver, and if it finds `suspended_`, clear it and resume the slot.
//
// The waiter ends its own suspension if nobody else has. The mutex lets exactly one of them do it, so
// each park is resumed once. Resuming from the sender saves a wake-up, and puts the waiter in line
// for a slot before the sender's lane can start another task.

#include "lane/client.h"
#include "lane/runtime.h"

namespace ga {

Wake Client::wait(Future& future, Task* waiter, Help help) {
  if (stopping_) return Wake::Stopping;
  if (waiter) {
    waiter->function().learn(Trait::Waits);
    if (Request* request = future.asRequest()) waiter->awaitRequest(*request);
  }
  if (inbox_.peek()) return Wake::Done;
  if (waiter && waiter->isCancelled()) return Wake::Cancelled;
  if (Director* director = directorFor(waiter)) return waitDirected(*director, future, waiter, help);
  const Entry* entry = innermostEntry();
  if (entry && entry->arena->isContended()) return waitSlow(future, waiter);
  Wake wake = Wake::Done;
  if (linger(future, waiter, entry ? Help::None : help, wake)) return wake;
  return waitSlow(future, waiter);
}

Wake Client::waitSlow(Future& future, Task* waiter) {
  if (!future.isAddressedTo(inbox_))
    return refuseWait("its result goes to no inbox of this thread, so nothing would wake it");
  inbox_.clearAlert();
  if (inbox_.hasMail() || (waiter && waiter->isCancelledBeforeSleep())) return Wake::Done;
  if (waiter) waiter->function().learn(Trait::TiesUpLane);

  thread_->catchSignals(true);
  parkSlot();
  {
    const Guard guard(suspensionMutex_);
    suspended_.store(true);
  }
  inbox_.await(&future);
  const bool alive = block(
      [&] { return future.isDelivered() || inbox_.isAlerted() || !suspended_.load() || thread_->hasCaughtSignal(); },
      true);
  thread_->catchSignals(false);
  inbox_.await(nullptr);
  endSuspension();
  return alive && awaitSlot() ? Wake::Done : Wake::Stopping;
}

void Client::onMail(bool urgent) {
  if (!urgent) {
    doorbell_.ringEventLoop();
  } else if (!suspended_.load() || !endSuspension()) {
    doorbell_.ring();
  }
}

/// True if the thread will be rung when it has its slot back.
bool Client::endSuspension() {
  const Guard guard(suspensionMutex_);
  if (!suspended_.exchange(false)) return false;
  resumeSlot();
  return innermostEntry() || ownLoan();
}

// Node cannot interrupt a thread in native code, and gives no notice when it terminates one, so a
// sleeper looks from time to time.
void Client::sleep() {
  const Duration interval = runtime_.isExiting() ? 1ms : 100ms;
  const Time start = Clock::now();
  stopping_ = !doorbell_.sleepUntil(start + interval) && thread_->isStopping();
  onSlept(Clock::now() - start);
}

Client::Entry* Client::innermostEntry() {
  for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
    if (entry->loan) return &*entry;
  }
  return nullptr;
}

void Client::parkSlot() {
  if (Entry* entry = innermostEntry()) {
    entry->arena->counters().add(0, Counter::Suspensions);
    entry->loan->park();
  } else {
    parkOwn();
  }
}

void Client::resumeSlot() {
  if (Entry* entry = innermostEntry()) {
    entry->loan->resume();
  } else {
    resumeOwn();
  }
}

bool Client::awaitSlot() {
  const Entry* entry = innermostEntry();
  const Loan* loan = entry ? entry->loan.get() : ownLoan();
  if (loan && !block([loan] { return loan->isLent(); })) return false;
  followAffinity(loan);
  if (loan && !entry) onSlotBack();
  return true;
}

/// A constraint binds the carrier, and it is the borrower that does the work.
void Client::followAffinity(const Loan* loan) {
  if (const Affinity* affinity = loan ? loan->affinity() : nullptr) {
    affinity->applyToThisThread();
    pinned_ = true;
  } else if (std::exchange(pinned_, false)) {
    runtime_.homeAffinity().applyToThisThread();
  }
}

Wake Client::enter(Scheduler& arena, Task* running) {
  if (stopping_) return Wake::Stopping;
  if (arena.crew.engineUsers.load() >= kMostSuspensions) return Wake::Limit;
  const Ledger::Ticket ticket = takeTicket({running, nullptr, &arena});
  if (ticket == Ledger::kNoTicket) return Wake::Closed;
  Entry entry{Ref<Scheduler>(&arena), nullptr, ticket, false, nullptr};
  bool alive = true;
  if (currentScheduler(running) != &arena) {
    // Keeping the outer slot would hang a closure that waits for a task of the outer arena.
    parkSlot();
    if (Director* outer = directorFor(running); outer && outer->hasFloor(this)) {
      entry.left = outer;
      outer->noteOutside(1);
      outer->yield(this);
    }
    auto* const director = Director::of(arena);
    entry.tookFloor = director && !director->hasFloor(this);
    if (entry.tookFloor) alive = takeFloor(*director);
    entry.loan = Loan::request(arena, doorbell_, Loan::Entry::FromOutside);
    if (arena.crew.napping.load() > 0) runtime_.pool().rouseNappers();
  }
  entries_.push_back(std::move(entry));
  return alive && awaitSlot() ? Wake::Done : Wake::Stopping;
}

Wake Client::leave() {
  if (stopping_) return Wake::Stopping;
  const bool hadLoan = static_cast<bool>(entries_.back().loan);
  Director* const outer = entries_.back().left;
  dropEntry();
  if (!hadLoan) return Wake::Done;
  if (outer && !takeFloor(*outer)) return Wake::Stopping;
  resumeSlot();
  return awaitSlot() ? Wake::Done : Wake::Stopping;
}

void Client::dropEntry() {
  const Entry entry = std::move(entries_.back());
  entries_.pop_back();
  if (entry.loan) entry.loan->giveBack();
  if (entry.left) entry.left->noteOutside(-1);
  if (entry.tookFloor) Director::of(*entry.arena)->yield(this);
  entry.arena->ledger().end(entry.ticket);
}

}  // namespace ga
