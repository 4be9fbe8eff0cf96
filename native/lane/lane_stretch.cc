// A lane's side of preemption. lane_pool_overruns.cc and preemptor.h have the protocols.

#include "lane/lane.h"
#include "runtime/runtime.h"

namespace ga {

void Lane::onSlotBack() {
  slotSince_ = now_ = Clock::now();
  if (isTraced()) traceAgain();
  beginStretch();
  foreseeOverrun();
}

void Lane::beginStretch() {
  if (!scheduler().isPreemptive()) return;
  stretchSince_ = hold_ == Hold::Loading ? now_ + kLoadingTime : now_;
  seat.stretchSince.store(stretchSince_);
  pool_.watchOverruns();
}

/// Before the code of the running tasks goes on. Fresh work need not wait a quantum for what is known.
void Lane::foreseeOverrun() {
  const Function* const function = seat.function.load(std::memory_order_relaxed);
  if (function && function->isLengthy()) [[unlikely]] {
    if (hold_ == Hold::Loading || running_.empty() || !scheduler().isPreemptive() || isOverrunning()) return;
    stretchSince_ = now_;
    pool_.beginOverrun(*this);
  }
}

/// The slot may have been revoked, and from here on will not be.
void Lane::endStretch() {
  if (seat.stretchSince.load() == kNever || seat.stretchSince.exchange(kNever) != Seat::kOverrunning) return;
  pool_.endOverrun(*this);
  now_ = Clock::now();
  if (now_ - stretchSince_ >= pool_.quantum()) lastOverrun_ = now_;
}

bool Lane::restartStretch() {
  if (isStopping()) return false;
  endStretch();
  if (loan_->isLent()) {
    beginStretch();
    return true;
  }
  loan_->resume();
  pool_.balanceSlots(scheduler());
  return blocking_.awaitSlot();
}

/// For a task that runs on no waiter's stack.
void Lane::attributeStretch(Function& function) {
  Function* const before = seat.function.load(std::memory_order_relaxed);  // Relaxed: only this thread writes it.
  if (before != &function) {
    // With tasks of several functions pending, an overrun could be any one's.
    const bool alone = running_.size() == 1 || function.isLengthy();
    seat.function.store(alone ? &function : before && before->isLengthy() ? before : nullptr);
  }
  if (function.isLengthy() && isLoaded(function)) foreseeOverrun();
}

/// The monitor has recorded the overruns of a function that was not yet known for them.
void Lane::recordRun(Function& function, Time since) {
  now_ = Clock::now();
  function.recordRunTime(now_ - since);
  if (!scheduler().isPreemptive()) return;
  const bool overran =
      now_ - since >= pool_.quantum() && (lastOverrun_ > since || now_ - stretchSince_ >= pool_.quantum());
  if (overran) lastOverrun_ = {};  // It counts against one task, not all that were pending.
  if (!overran || function.isLengthy()) function.recordOverrun(overran);
}

void Lane::onInterrupted() {
  if (address_.isSummoned()) attend();
  if (!isOverrunning() || loan_->isLent() || isStopping()) return;
  seat.executing.store(false);
  pool_.noteWaitingForTurn(*this);
  if (!blocking_.until([this] { return loan_->isLent(); })) return;
  seat.executing.store(true);
  if (isTraced()) traceAgain();
  pool_.noteTurn(*this);
}

}  // namespace ga
