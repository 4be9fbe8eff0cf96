// What a task records and tells for statistics, snapshots and traces. Scheduling reads none of it.

#include "core/scheduler.h"
#include "core/task.h"

namespace ga {

void Task::startTiming(uint8_t weight) {
  if (has(TaskFlag::Chore)) return;
  weight_ = weight;
  timedSince_ = Clock::now();
}

void Task::recordQueueTime() {
  const Time now = Clock::now();
  scheduler().counters().times(shard_).queued.add(now - std::exchange(timedSince_, now), weight_);
}

void Task::recordRunTime() {
  if (!begun_.load()) return;
  const Duration time = Clock::now() - timedSince_;
  scheduler().counters().times(shard_).running.add(time, weight_);
  // Lanes find out for themselves which functions are brief.
  if (function_.native()) function_.recordRunTime(time);
}

void Task::noteOtherWait(Future& future) {
  Ref<Future> other(&future);
  const Guard guard(lock_);
  if (phase_ == Phase::Open) std::swap(other, rare().otherWait);
}

void Task::noteHeld(const Shared& object) {
  constexpr size_t kMostObjects = 64;
  const uint64_t number = object.objectNumber();
  if (number == 0) return;
  const Guard guard(lock_);
  if (phase_ != Phase::Open) return;
  std::vector<uint64_t>& objects = rare().objects;
  // The first are its arguments, and the last are the most likely to be still in use.
  if (objects.size() == kMostObjects) objects.erase(objects.begin() + kMostObjects / 2);
  objects.push_back(number);
}

std::string Task::label() {
  std::string given = name();
  return given.empty() ? function_.name() : given;
}

std::string Task::describe() { return "task \"" + label() + "\" #" + std::to_string(id_); }

Wait Task::nativeWait() const {
  const uint64_t blockage = blockage_.load();
  if (blockage == 0) return {};
  return blockage == Blockage::kSleep ? Wait{"a sleep"} : Wait::onChannel(blockage / 2, blockage % 2 == 1);
}

std::string Task::describeWait() {
  const Portrait portrait = portray();
  return portrait.waits.empty() ? "a promise" : portrait.waits.front().text;
}

Task::Portrait Task::portray() {
  using Stage = Portrait::Stage;
  Portrait portrait;
  std::vector<Ref<Future>> awaited;
  bool isDeferred = false;
  {
    const Guard guard(lock_);
    if (phase_ == Phase::Ended) return portrait;
    const Stage whileOpen = begun_.load() ? Stage::Begun : Stage::Queued;
    portrait.stage = phase_ == Phase::Held ? Stage::Held : phase_ == Phase::Open ? whileOpen : Stage::Returned;
    portrait.scheduler = scheduler().title;
    if (rare_) {
      portrait.objects = rare_->objects;
      isDeferred = rare_->isDeferred;
      for (const Dependency& dependency : rare_->dependencies) awaited.push_back(dependency.source);
      for (const Ref<Request>& request : rare_->requests) {
        if (request->awaitedBy() == id_) awaited.emplace_back(request);
      }
      if (rare_->otherWait && rare_->otherWait->awaitedBy() == id_) awaited.push_back(rare_->otherWait);
    }
  }
  portrait.name = label();
  portrait.runner = runner_.load();
  if (portrait.stage == Stage::Returned) {
    portrait.waits.push_back({"its children", idsBelow()});
    return portrait;
  }
  for (const Ref<Future>& future : awaited) {
    if (future && future->outcome() == Outcome::Pending) future->explain(portrait.waits);
  }
  if (isDeferred) portrait.waits.push_back({"its handle to be run"});
  if (Wait wait = nativeWait(); !wait.text.empty()) portrait.waits.push_back(std::move(wait));
  return portrait;
}

}  // namespace ga
