#include "lane/track.h"

namespace ga {

void Track::show(Task& task, bool begins) {
  name_ = task.label();
  task_ = task.id();
  timeline().show(seat_.loan->slot(), {this, name_, task_, begins && task.isNested(), begins && task.isStolen()});
}

void Track::showCallbacks() {
  constexpr Handle kMostToSearch = 64;
  Task* only = nullptr;
  if (running_.size() == 1 && !running_.covers(kMostToSearch)) {
    running_.forEach([&](Handle, const Running& running) { only = running.task ? running.task : only; });
  }
  if (running_.empty()) {
    name_.clear();
    timeline().clear(seat_.loan->slot(), this);
  } else if (only && only->id() != task_) {
    show(*only, false);
  } else if (!only && task_ != 0) {
    name_ = "async tasks";
    task_ = 0;
    showAgain();
  }
}

void Track::showAgain() {
  if (!running_.empty() && !name_.empty()) timeline().show(seat_.loan->slot(), {this, name_, task_});
}

}  // namespace ga
