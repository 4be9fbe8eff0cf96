#include "client/admission.h"

#include <algorithm>

#include "runtime/runtime.h"

namespace ga {
namespace {

bool isOpenTo(const Admission::Applicant& applicant) { return !applicant.scheduler.isClosed() || applicant.isInside; }

}  // namespace

bool Admission::admits(const Applicant& applicant) {
  if (!isOpenTo(applicant)) return refuse(nullptr);
  return mayQueue() && keepPlace(applicant);
}

void Admission::forgo() {
  if (const Ref<Scheduler> scheduler = std::move(placeIn_)) scheduler->removePending();
}

bool Admission::keepPlace(const Applicant& applicant) {
  Scheduler& scheduler = applicant.scheduler;
  if (scheduler.maxPending() == 0 || applicant.isTask || placeIn_.get() == &scheduler) return true;
  if (!scheduler.tryAddPending()) return refuse(&scheduler);
  forgo();
  placeIn_ = Ref<Scheduler>(&scheduler);
  return true;
}

/// Counts before it checks, so that `close` either waits for the work or refuses it.
Ledger::Ticket Admission::takeTicket(const Applicant& applicant) {
  Ledger& ledger = applicant.scheduler.ledger();
  const Ledger::Ticket ticket = ledger.accept();
  if (isOpenTo(applicant)) {
    applicant.scheduler.wake();
    return ticket;
  }
  ledger.end(ticket);
  return Ledger::kNoTicket;
}

bool Admission::takePass(const Applicant& applicant, Task::Pass& pass) {
  pass.ticket = takeTicket(applicant);
  if (pass.ticket == Ledger::kNoTicket) return refuse(nullptr);
  if (!keepPlace(applicant)) {
    returnPass(applicant.scheduler, pass);
    return false;
  }
  pass.countsAsPending = !applicant.isTask && placeIn_.get() == &applicant.scheduler;
  if (pass.countsAsPending) placeIn_ = nullptr;
  return true;
}

void Admission::returnPass(Scheduler& scheduler, Task::Pass pass) {
  if (pass.countsAsPending) scheduler.removePending();
  scheduler.ledger().end(pass.ticket);
}

/// `full` is null for an arena that is closed.
bool Admission::refuse(const Scheduler* full) {
  forgo();
  refusal_ = !full ? std::string()
                   : "the arena has " + std::to_string(full->maxPending()) +
                         " tasks pending, which is its maxPending. Try again when one has ended, or raise it";
  return false;
}

// One counter for all queues would be written by every thread for every task. So a thread takes a small share
// of the room that is left, which shrinks to a single task near the limit.
bool Admission::renewQueueCredit() {
  constexpr size_t kMostCredit = 4096;
  constexpr size_t kShares = 16;
  LanePool& pool = runtime_.pool();
  const size_t queued = pool.registry().countQueued() + runtime_.roster().countHeld();
  if (queued >= pool.maxQueued()) {
    refusal_ = pool.tooManyQueued();
    return false;
  }
  queueCredit_ = std::clamp<size_t>((pool.maxQueued() - queued) / kShares, 1, kMostCredit);
  return true;
}

}  // namespace ga
