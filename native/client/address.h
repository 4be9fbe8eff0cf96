#pragma once

// Where other threads reach a JavaScript thread. It outlives the thread, so they may always point to it.
//
//   waiter: park its slot, `suspend`, sleep until the future is delivered, then until the slot is lent again.
//   sender: deliver, and if it finds the thread suspended, end that and resume the slot.
//
// The waiter ends its own suspension if nobody else has. The mutex lets exactly one of them do it, so
// each park is resumed once. Resuming from the sender saves a wake-up, and puts the waiter in line
// for a slot before the sender's lane can start another task.

#include "client/collection_request.h"
#include "client/doorbell.h"
#include "core/inbox.h"
#include "core/starvation.h"

namespace ga {

class Address final : private Inbox::Receiver {
 public:
  class Waiter {
   public:
    /// Any thread. True if the waiter will be rung when it has its slot back.
    virtual bool resumeSlot() = 0;

   protected:
    ~Waiter() = default;
  };

  /// Only a lane is interrupted in the middle of JavaScript.
  explicit Address(bool isLane) : isLane_(isLane) {}

  /// The thread is to attend to its duties, wherever it is.
  void summon() {
    summoned_.store(true);
    doorbell.ring();
    if (isLane_) doorbell.interrupt();
  }
  bool isSummoned() const { return summoned_.load(); }
  void clearSummons() { summoned_.store(false); }

  void suspend(Waiter& waiter) {
    const Guard guard(mutex_);
    waiter_.store(&waiter);
  }
  bool isSuspended() const { return waiter_.load() != nullptr; }
  /// True if the thread will be rung when it has its slot back.
  bool endSuspension() {
    const Guard guard(mutex_);
    Waiter* const waiter = waiter_.exchange(nullptr);
    return waiter && waiter->resumeSlot();
  }

  Doorbell doorbell;
  Inbox inbox{*this};
  Starvation starvation;
  CollectionRequest collection;

 private:
  void onInterrupt() override { summon(); }
  void onMail(bool urgent) override {
    if (!urgent) {
      doorbell.ringEventLoop();
    } else if (!isSuspended() || !endSuspension()) {
      doorbell.ring();
    }
  }

  const bool isLane_;
  std::atomic<bool> summoned_{false};
  Mutex mutex_;
  /// Written under the mutex.
  std::atomic<Waiter*> waiter_{nullptr};
};

}  // namespace ga
