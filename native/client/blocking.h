#pragma once

#include <vector>

#include "client/address.h"
#include "client/loan.h"

namespace ga {

class Director;
class Runtime;

/// How a JavaScript thread blocks: in `wait`, for a slot, and to enter an arena. It knows which slot the thread is
/// using. address.h has the protocol of a wait.
class Blocking final : private Address::Waiter {
 public:
  /// The thread's side. Its own slot is one that it has not entered.
  class Host {
   public:
    /// What the thread does even while it is blocked.
    virtual void attend() = 0;
    virtual void parkOwn() {}
    /// Any thread.
    virtual void resumeOwn() {}
    virtual Loan* ownLoan() { return nullptr; }
    virtual void onSlotBack() {}
    virtual void onSlept(Duration /*time*/) {}

   protected:
    ~Host() = default;
  };

  Blocking(Runtime& runtime, Address& address, Host& host) : runtime_(runtime), address_(address), host_(host) {}

  void attach(ScriptThread& thread);
  void detach();
  ScriptThread& thread() const { return *thread_; }
  Address& address() const { return address_; }

  /// The thread is being terminated, and must neither wait nor take a task any more.
  bool isStopping() const { return stopping_; }
  void noteStopping() { stopping_ = true; }

  /// Sleeps until `done`. False if the thread is being terminated, as with the others here.
  template <class Done>
  bool until(Done done, bool helpless = false) {
    Doorbell& doorbell = address_.doorbell;
    for (;;) {
      if (address_.isSummoned()) host_.attend();
      if (stopping_) return false;
      doorbell.arm(Doorbell::State::Blocked);
      const bool finished = done();
      if (!finished && !address_.isSummoned()) {
        if (helpless) doorbell.noteHelpless();
        sleep();
      }
      doorbell.disarm();
      if (finished) return true;
    }
  }

  /// Gives up the slot until the future is delivered or the inbox is alerted.
  bool suspendFor(const Future& future);
  void parkSlot();
  bool resumeSlot() override;
  bool awaitSlot();

  /// Takes a slot of `arena` until `leave`. The thread is on `current` so far, which may be null.
  bool enter(Scheduler& arena, Ledger::Ticket ticket, const Scheduler* current);
  bool leave();
  /// The arena that it has entered last, and the last whose slot it has taken for that. Null if there is none.
  Scheduler* entered() const { return entries_.empty() ? nullptr : entries_.back().arena.get(); }
  Scheduler* lender() const;
  bool hasEntered(const Scheduler& arena) const;

 private:
  /// One `Arena.execute`. It has no loan if the thread was in that arena already.
  struct Entry {
    Ref<Scheduler> arena;
    Ref<Loan> loan;
    Ledger::Ticket ticket;
    bool tookFloor;
    /// Of the debug scheduler whose floor the thread gave up to enter.
    Director* left;
  };

  void sleep();
  const Entry* innermostEntry() const;
  void dropEntry();
  void followAffinity(const Loan* loan);

  Runtime& runtime_;
  Address& address_;
  Host& host_;
  ScriptThread* thread_ = nullptr;
  /// Other threads read these only while this one is suspended, and leaves them alone.
  std::vector<Entry> entries_;
  bool pinned_ = false;
  bool stopping_ = false;
};

}  // namespace ga
