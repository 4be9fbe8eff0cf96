// What a lane shows on the track of its slot.

#include "lane/lane.h"

namespace ga {

void Lane::trace(Task& task, bool begins) {
  shownName_ = task.label();
  shownTask_ = task.id();
  scheduler().timeline().show(loan_->slot(),
                              {this, shownName_, shownTask_, begins && task.isNested(), begins && task.isStolen()});
}

/// With its stack empty, a lane runs callbacks, and does not know whose if several tasks are pending.
void Lane::traceCallbacks() {
  constexpr Handle kMostToSearch = 64;
  Task* only = nullptr;
  if (running_.size() == 1 && !running_.covers(kMostToSearch)) {
    running_.forEach([&](Handle, const Running& running) { only = running.task ? running.task : only; });
  }
  if (running_.empty()) {
    shownName_.clear();
    scheduler().timeline().clear(loan_->slot(), this);
  } else if (only && only->id() != shownTask_) {
    trace(*only, false);
  } else if (!only && shownTask_ != 0) {
    shownName_ = "async tasks";
    shownTask_ = 0;
    traceAgain();
  }
}

/// After it has been without a slot.
void Lane::traceAgain() {
  if (!running_.empty() && !shownName_.empty())
    scheduler().timeline().show(loan_->slot(), {this, shownName_, shownTask_});
}

}  // namespace ga
