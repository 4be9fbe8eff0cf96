#pragma once

#include <string>

#include "client/client.h"
#include "pool/seat.h"

namespace ga {

/// What a lane shows on the track of its slot, in a trace.
class Track {
 public:
  Track(const Seat& seat, const HandleTable<Running>& running) : seat_(seat), running_(running) {}

  /// The rest is only for while this holds.
  bool isOn() const { return seat_.loan && timeline().isOn() && seat_.loan->isLent(); }
  bool shows(const Task& task) const { return task.id() == task_; }
  [[gnu::noinline]] void show(Task& task, bool begins);
  /// With its stack empty, a lane runs callbacks, and does not know whose if several tasks are pending.
  [[gnu::noinline]] void showCallbacks();
  /// After it has been without a slot.
  [[gnu::noinline]] void showAgain();
  void markChild(uint64_t id) { timeline().markChild(seat_.loan->slot(), id); }
  void markWait(Future& future) { timeline().mark(seat_.loan->slot(), "wait", future.describe()); }

 private:
  Timeline& timeline() const { return seat_.scheduler.load(std::memory_order_relaxed)->timeline(); }

  const Seat& seat_;
  const HandleTable<Running>& running_;
  std::string name_;
  uint64_t task_ = 0;
};

}  // namespace ga
