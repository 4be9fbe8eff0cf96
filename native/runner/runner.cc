// How runners are launched, and find their tasks.

#include "runner/runner.h"

#include "core/spin.h"

namespace ga {
namespace {

using End = TaskQueue::End;

/// Every so often a runner takes the oldest work, and looks whether a lane is waiting for its slot.
constexpr unsigned kTasksPerFairPick = 61;

}  // namespace

void Runner::offer(Scheduler& scheduler, Engine* engine) {
  NativeWork& work = scheduler.natives;
  if (scheduler.isPaused() || (!scheduler.isPreemptive() && work.active.load() >= scheduler.slots())) return;
  if (work.searching.load() || work.searching.exchange(true)) return;
  work.runners.fetch_add(1);
  count(scheduler, 1, 1);
  if (engine) {
    engine->launch(makeRef<Runner>(scheduler));
  } else {
    scheduler.launch(makeRef<Runner>(scheduler));
  }
}

/// Lanes take turns with runners as with each other. The green engine sees to that itself.
void Runner::count(Scheduler& scheduler, int active, int ready) {
  if (scheduler.isPreemptive()) return;
  scheduler.natives.active.fetch_add(active);
  scheduler.crew.carriers.fetch_add(active);
  scheduler.crew.readyCarriers.fetch_add(ready);
}

/// Whenever it has got a slot.
void Runner::sitDown() {
  const size_t index = slotIn(*engine_) % NativeWork::kDesks;
  desk_ = &work_.desks[index];
  shard_ = static_cast<uint8_t>(NativeWork::kDesks - 1 - index);
  desk_->executing.store(frame_ != nullptr, std::memory_order_relaxed);  // Relaxed: only statistics read it.
  for (size_t used = work_.desksUsed.load(std::memory_order_relaxed);
       used <= index && !work_.desksUsed.compare_exchange_weak(used, index + 1);) {
  }
}

void Runner::run(Engine& engine) {
  engine_ = &engine;
  stackBase_ = static_cast<const char*>(__builtin_frame_address(0));
  count(scheduler_, 0, -1);
  sitDown();
  while (Task* task = findTask()) {
    if (director()) director()->takeFloor(this);
    desk_->executing.store(true, std::memory_order_relaxed);
    execute(*task);
    standUp();
    if (director()) director()->yield(this);
  }
  retire();
}

void Runner::onNoStack(Engine& engine) {
  engine_ = &engine;
  count(scheduler_, 0, -1);
  desk_ = &work_.desks.front();
  if (Task* task = takeTask(false)) {
    task->end({Outcome::Limit,
               Message::ofText("every stack for native tasks is held by one that is blocked. Start fewer at once, "
                               "or on Linux before 6.13 raise vm.max_map_count")});
  }
  retire();
}

void Runner::retire() {
  count(scheduler_, -1, 0);
  if (std::exchange(searching_, false)) work_.searching.store(false);
  if (work_.size() > 0) offer(scheduler_, engine_);
  work_.runners.fetch_sub(1);
}

void Runner::stopSearching() {
  if (!std::exchange(searching_, false)) return;
  work_.searching.store(false);
  if (work_.size() > 0) offer(scheduler_, engine_);
}

/// Null if the runner is to end.
Task* Runner::findTask() {
  // Counted by the desk, since a runner whose first task blocks picks no other for long. Relaxed: it is only a rhythm.
  picks_ = desk_->picks.load(std::memory_order_relaxed) + 1;
  desk_->picks.store(picks_, std::memory_order_relaxed);
  if (picks_ % kTasksPerFairPick == 1 && isCooperative() && scheduler_.isContended()) return nullptr;
  Time deadline = kNever;
  for (Duration pause = kLeastRunnerPause; scheduler_.mayBegin(); pause = std::min(2 * pause, kLongestRunnerPause)) {
    const bool patient = !(isCooperative() ? scheduler_.isContended() : engine_->hasWaiting());
    if (Task* task = takeTask(patient)) {
      if (!scheduler_.mayBegin()) {
        work_.roots.push(*task);
        return nullptr;
      }
      stopSearching();
      return task;
    }
    const Time now = Clock::now();
    if (deadline == kNever || work_.size() > 0) deadline = now + 2 * kSpinTime;
    if (!patient || now >= deadline || (!searching_ && work_.searching.exchange(true))) return nullptr;
    searching_ = true;
    spinUntil(pause, [this] { return work_.roots.size() > 0; });
  }
  return nullptr;
}

/// A `patient` runner leaves an only child to its parent, who may be about to wait for it.
Task* Runner::takeTask(bool patient) {
  Task* task = nullptr;
  if (picks_ % kTasksPerFairPick == 0)
    task = (picks_ % 2 == 0 ? work_.roots : desk_->queue).pop(End::Oldest, scheduler_);
  if (!task) task = desk_->queue.pop(End::Newest, scheduler_);
  if (!task) task = work_.roots.pop(End::Oldest, scheduler_);
  const auto own = static_cast<size_t>(desk_ - work_.desks.data());
  for (size_t i = 1, desks = work_.desksUsed.load(); !task && i < desks; ++i) {
    TaskQueue& victim = work_.desks[(own + i) % desks].queue;
    if (patient && victim.size() < 2 && !victim.hasBacklog()) continue;
    task = victim.pop(End::Oldest, scheduler_);
    if (task) scheduler_.noteSteal(*task, shard_);
  }
  return task;
}

void Runner::trace(bool begins) {
  Timeline& timeline = scheduler_.timeline();
  if (!frame_) {
    timeline.clear(slotIn(*engine_), this);
    return;
  }
  Task& task = frame_->task;
  timeline.show(slotIn(*engine_),
                {this, task.label(), task.id(), begins && task.isNested(), begins && task.isStolen()});
}

std::string_view Runner::label() const { return frame_ ? std::string_view(frame_->task.function().name()) : "?"; }

}  // namespace ga
