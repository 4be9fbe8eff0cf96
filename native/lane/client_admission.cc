// What keeps a task from being started: a closed arena, maxPending and maxQueued.

#include <algorithm>

#include "lane/client.h"
#include "lane/runtime.h"

namespace ga {

bool Client::admits(const Placement& placement) {
  if (!isOpenTo(placement)) return refuse(nullptr);
  return mayQueue() && keepPlace(placement);
}

bool Client::keepPlace(const Placement& placement) {
  Scheduler& scheduler = schedulerFor(placement);
  if (!countsAsPending(placement) || keptPlace_.get() == &scheduler) return true;
  if (!scheduler.tryAddPending()) return refuse(&scheduler);
  keptPlace_.reset(&scheduler);
  placeKeeper_ = Ref<Scheduler>(&scheduler);
  return true;
}

bool Client::isOpenTo(const Placement& placement) {
  const Scheduler& scheduler = schedulerFor(placement);
  return !scheduler.isClosed() || isInside(scheduler, placement.starter);
}

/// Counts before it checks, so that `close` either waits for the work or refuses it.
Ledger::Ticket Client::takeTicket(const Placement& placement) {
  Ledger& ledger = schedulerFor(placement).ledger();
  const Ledger::Ticket ticket = ledger.accept();
  if (isOpenTo(placement)) return ticket;
  ledger.end(ticket);
  return Ledger::kNoTicket;
}

bool Client::countsAsPending(const Placement& placement) {
  const Scheduler& scheduler = schedulerFor(placement);
  return scheduler.maxPending() > 0 && !(placement.starter && placement.starter->isOn(&scheduler));
}

bool Client::takePass(const Placement& placement, Task::Pass& pass) {
  pass.ticket = takeTicket(placement);
  if (pass.ticket == Ledger::kNoTicket) return refuse(nullptr);
  if (!keepPlace(placement)) {
    returnPass(schedulerFor(placement), pass);
    return false;
  }
  if (!countsAsPending(placement)) return true;
  pass.countsAsPending = keptPlace_.release() != nullptr;
  placeKeeper_ = {};
  return true;
}

void Client::returnPass(Scheduler& scheduler, Task::Pass pass) {
  if (pass.countsAsPending) scheduler.removePending();
  scheduler.ledger().end(pass.ticket);
}

/// `full` is null for an arena that is closed.
bool Client::refuse(const Scheduler* full) {
  forgoAdmission();
  refusal_ = !full ? std::string()
                   : "the arena has " + std::to_string(full->maxPending()) +
                         " tasks pending, which is its maxPending. Try again when one has ended, or raise it";
  return false;
}

// One counter for all queues would be written by every thread for every task. So a thread takes a small share
// of the room that is left, which shrinks to a single task near the limit.
bool Client::renewQueueCredit() {
  constexpr size_t kMostCredit = 4096;
  constexpr size_t kShares = 16;
  LanePool& pool = runtime_.pool();
  const size_t queued = pool.countQueued() + runtime_.roster().countHeld();
  if (queued >= pool.maxQueued()) {
    refusal_ = pool.tooManyQueued();
    return false;
  }
  queueCredit_ = std::clamp<size_t>((pool.maxQueued() - queued) / kShares, 1, kMostCredit);
  return true;
}

}  // namespace ga
