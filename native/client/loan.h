#pragma once

// A carrier that lends its slot to a JavaScript thread, and sleeps meanwhile.
//
//   Ready ──carrier runs──► Lent ──park──► ParkAsked ──carrier wakes──► Parking ──engine──► Parked
//     ▲                      ▲──────resume──────┘                          │                  │
//     └─────────────────────────────────resume─────────────────────────────┴──────────────────┘
//
// `giveBack` leads from every state to Returned, which ends the carrier. Whoever finds the carrier
// both parked and wanted unparks it: `resume` or `giveBack` if they come second, else `onParked`.
// Every loan is a new object, so a carrier that wakes late cannot take a later loan for its own.

#include <atomic>

#include "client/address.h"
#include "core/affinity.h"
#include "core/engine.h"
#include "core/scheduler.h"

namespace ga {

class Loan final : public Carrier {
 public:
  enum class Entry : uint8_t { ToServe, FromOutside };

  /// Asks `scheduler` for a slot. `borrower` is rung each time the slot is lent. The caller keeps the
  /// scheduler alive until `giveBack`.
  static Ref<Loan> request(Scheduler& scheduler, Address& borrower, Entry entry = Entry::ToServe);

  Loan(Scheduler& scheduler, Engine& engine, Address& borrower, Entry entry)
      : crew_(scheduler.crew),
        timeline_(scheduler.timeline()),
        engine_(engine),
        borrower_(borrower),
        entry_(entry),
        constrained_(scheduler.shape().isConstrained()) {}

  const Engine& engine() const { return engine_; }
  bool isLent() const { return state_.load() == State::Lent; }
  /// While lent: the CPUs that the engine has bound the carrier to, if it has.
  const Affinity* affinity() const { return constrained_ ? &affinity_ : nullptr; }
  /// The one that was lent last.
  size_t slot() const { return slot_.load(); }
  void park();
  /// Like `park`, for another thread than the borrower, which is interrupted.
  void revoke();
  /// Any thread.
  void resume();
  void giveBack();

  bool isEntering() const override { return entry_ == Entry::FromOutside; }
  void run(Engine& engine) override;
  void onParked(Engine& engine, Token token) override;

 private:
  enum class State : uint8_t { New, Ready, Lent, ParkAsked, Parking, Parked, Returned };

  void moveTo(State next) GA_REQUIRES(mutex_);
  void askToPark();
  bool lend();

  Crew& crew_;
  Timeline& timeline_;
  Engine& engine_;
  Address& borrower_;
  const Entry entry_;
  const bool constrained_;
  Affinity affinity_;
  std::atomic<size_t> slot_{0};
  Mutex mutex_;
  Condition changed_;
  /// Written under the mutex.
  std::atomic<State> state_{State::New};
  Token token_ GA_GUARDED_BY(mutex_) = nullptr;
};

}  // namespace ga
