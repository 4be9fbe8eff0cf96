#include "debug/director.h"

#include <algorithm>
#include <random>

namespace ga {

void Director::track(Task& task) {
  {
    const Guard guard(mutex_);
    tasks_.emplace(&task, Tracked{++tracked_, Ref<Task>(&task), nullptr});
  }
  task.listen([this, ended = &task, alive = Ref<Scheduler>(&scheduler_)](const Result&) {
    Tracked dropped;
    const Guard guard(mutex_);
    dropped = std::move(tasks_.extract(ended).mapped());
    if (picked_.get() == ended) picked_ = nullptr;
    advance();
  });
}

void Director::submit(Task& task) {
  agenda_.push(task);
  poke();
}

void Director::noteAwait(const Task* task, Future& awaited) {
  if (const Task* other = awaited.work() ? awaited.work()->asTask() : nullptr; other && !other->isOn(&scheduler_)) {
    noteOutside(1);
    awaited.listen([this, alive = Ref<Scheduler>(&scheduler_)](const Result&) { noteOutside(-1); });
  }
  Ref<Future> replaced(&awaited);
  const Guard guard(mutex_);
  if (const auto tracked = tasks_.find(task); tracked != tasks_.end()) std::swap(tracked->second.awaited, replaced);
}

void Director::takeFloor(const void* thread) {
  const Guard guard(mutex_);
  picked_ = nullptr;
  floor_.store(thread);
}

void Director::yield(const void* thread) {
  const Guard guard(mutex_);
  if (hasFloor(thread)) floor_.store(nullptr);
  advance();
}

void Director::sleep(Sleeper& sleeper) {
  const Guard guard(mutex_);
  if (hasFloor(sleeper.thread)) floor_.store(nullptr);
  sleeper.released.store(false);
  sleepers_.push_back(&sleeper);
  advance();
}

void Director::withdraw(Sleeper& sleeper) {
  const Guard guard(mutex_);
  std::erase(sleepers_, &sleeper);
}

void Director::poke() {
  const Guard guard(mutex_);
  advance();
}

void Director::advance() {
  if (floor_.load() || picked_) return;
  // Each blocked stack ties up a lane, and starting tasks at random would block ever more of them.
  constexpr size_t kMostSleepersAtRandom = 8;
  if ((seed_ && sleepers_.size() < kMostSleepersAtRandom ? stepAtRandom() : stepInOrder()) || stepClock()) {
    pacedSince_ = kNever;
    return;
  }
  const auto told =
      std::find_if(sleepers_.begin(), sleepers_.end(), [](Sleeper* sleeper) { return !sleeper->deadlock.empty(); });
  if (told != sleepers_.end()) {
    release(**told);
  } else if (!tasks_.empty() || !sleepers_.empty() || !clock_->empty()) {
    onStall_();
  }
}

bool Director::stepClock() {
  const bool paced = outside_.load() > 0 || std::any_of(sleepers_.begin(), sleepers_.end(),
                                                        [](Sleeper* sleeper) { return sleeper->expectsEvents.load(); });
  const Time now = Clock::now();
  const Time since = std::min(std::exchange(pacedSince_, paced ? now : kNever), now);
  Timers::Callback due = clock_->advance(paced ? std::optional(now - since) : std::nullopt);
  if (!due) return false;
  ++steps_;
  // The timer has the floor. It runs on another thread, as whatever it settles comes back to this mutex.
  floor_.store(clock_.get());
  scheduler_.wallTimers().after({}, [this, alive = Ref<Scheduler>(&scheduler_), due = std::move(due)] {
    due();
    yield(clock_.get());
  });
  return true;
}

bool Director::passTime() {
  if (clock_->empty()) return false;
  poke();
  return true;
}

bool Director::stepInOrder() {
  const auto ready =
      std::find_if(sleepers_.begin(), sleepers_.end(), [](Sleeper* sleeper) { return sleeper->isReady(); });
  if (ready != sleepers_.end()) {
    release(**ready);
    return true;
  }
  Task* task = nullptr;
  for (auto sleeper = sleepers_.rbegin(); !task && sleeper != sleepers_.rend(); ++sleeper) {
    if (Scope* work = (*sleeper)->awaited ? (*sleeper)->awaited->work() : nullptr) task = claimAwaited(*work);
  }
  if (!task) task = agenda_.pop(TaskQueue::End::Oldest, scheduler_);
  if (task) start(*task);
  return task != nullptr;
}

/// A random number that depends only on the seed, the task's place in the order, and the step.
uint64_t Director::rankOf(const Task* task) const {
  const auto tracked = tasks_.find(task);
  constexpr unsigned kHalf = 32;
  const uint64_t seed = seed_.value_or(0);
  std::seed_seq mixer{seed, seed >> kHalf, steps_, tracked == tasks_.end() ? 0 : tracked->second.number};
  std::array<uint32_t, 2> halves{};
  mixer.generate(halves.begin(), halves.end());
  return uint64_t{halves[0]} << kHalf | halves[1];
}

bool Director::stepAtRandom() {
  constexpr size_t kMostCandidates = 32;
  for (;;) {
    uint64_t best = 0;
    const auto beats = [&best](uint64_t rank) { return rank >= best && (best = rank, true); };
    Sleeper* sleeper = nullptr;
    for (Sleeper* candidate : sleepers_) {
      if (candidate->isReady() && beats(rankOf(candidate->waiter))) sleeper = candidate;
    }
    Ref<Task> task;
    for (Ref<Task>& candidate : agenda_.oldest(kMostCandidates)) {
      if (beats(rankOf(candidate.get()))) task = std::move(candidate);
    }
    if (!task) {
      if (sleeper) release(*sleeper);
      return sleeper != nullptr;
    }
    // Another thread may have cancelled it.
    if (!agenda_.remove(*task)) continue;
    start(*task);
    return true;
  }
}

Task* Director::claimAwaited(Scope& work) const {
  Task* claimed = nullptr;
  const auto tryClaim = [&](Scope& scope) {
    Task* const task = scope.asTask();
    if (task && task->isOn(&scheduler_) && task->claim()) claimed = task;
    return claimed == nullptr;
  };
  if (tryClaim(work)) work.visitChildren(tryClaim);
  return claimed;
}

/// By its declaration alone, so that the order does not depend on what has run before.
bool Director::mayRunOnSleeper(const Task& task) const {
  return task.mayRunOnWaiter(scheduler_) && !task.function().has(Trait::DeclaredAsync);
}

/// The sleeper could not go on before `task` ends, and may run it meanwhile.
bool Director::waitsFor(const Sleeper& sleeper, Task& task) const {
  const Scope* const work = sleeper.mayRun && sleeper.mayRun(task) ? sleeper.awaited->work() : nullptr;
  if (!work) return false;
  for (Scope* scope = &task; scope; scope = scope->parent()) {
    if (const Task* through = scope->asTask(); through && !mayRunOnSleeper(*through)) return false;
    if (scope == work) return true;
  }
  return false;
}

void Director::start(Task& task) {
  ++steps_;
  for (auto sleeper = sleepers_.rbegin(); sleeper != sleepers_.rend(); ++sleeper) {
    if (!waitsFor(**sleeper, task)) continue;
    (*sleeper)->handed = &task;
    release(**sleeper);
    return;
  }
  picked_ = Ref<Task>(&task);
  scheduler_.enqueue(task, nullptr);
}

void Director::release(Sleeper& sleeper) {
  if (sleeper.awaited && sleeper.awaited->outcome() != Outcome::Pending) ++steps_;
  std::erase(sleepers_, &sleeper);
  floor_.store(sleeper.thread);
  const std::function<void()> wake = sleeper.wake;  // The sleeper may be gone as soon as it is released.
  sleeper.released.store(true);
  wake();
}

bool Director::isStalled() {
  const Guard guard(mutex_);
  return !floor_.load() && !picked_ && agenda_.size() == 0 && clock_->empty() &&
         (!tasks_.empty() || !sleepers_.empty()) &&
         std::none_of(sleepers_.begin(), sleepers_.end(), [](Sleeper* sleeper) { return sleeper->isReady(); });
}

std::string Director::describeWaits() {
  constexpr size_t kMostLines = 40;
  std::string text = "nothing on the DebugScheduler can run.";
  std::unordered_map<const Task*, Future*> blocked;
  for (const Sleeper* sleeper : sleepers_) {
    if (sleeper->waiter) blocked.emplace(sleeper->waiter, sleeper->awaited);
    if (sleeper->awaited && !sleeper->waiter)
      text += "\n  the caller of execute waits for " + sleeper->awaited->describe();
  }
  std::map<uint64_t, const Tracked*> inOrder;
  for (const auto& [task, tracked] : tasks_) inOrder.emplace(tracked.number, &tracked);
  size_t lines = 0;
  for (const auto& [number, tracked] : inOrder) {
    if (++lines > kMostLines) return text + "\n  and " + std::to_string(inOrder.size() - kMostLines) + " more tasks";
    Future* const awaited =
        blocked.contains(tracked->task.get()) ? blocked[tracked->task.get()] : tracked->awaited.get();
    const bool known = awaited && awaited->outcome() == Outcome::Pending;
    text += "\n  " + tracked->task->describe() + " waits for " +
            (known ? awaited->describe() : tracked->task->describeWait());
  }
  return text;
}

void Director::breakDeadlock() {
  std::string report;
  std::vector<Ref<Task>> victims;
  {
    const Guard guard(mutex_);
    if (floor_.load() || picked_) return;
    report = describeWaits();
    for (Sleeper* sleeper : sleepers_) {
      if (sleeper->awaited && !sleeper->waiter) sleeper->deadlock = report;
    }
    for (const auto& [task, tracked] : tasks_) victims.push_back(tracked.task);
    floor_.store(this);  // No task goes on until all are cancelled.
  }
  const Result result{Outcome::Deadlock, Message::ofText(report)};
  for (const Ref<Task>& victim : victims) {
    victim->observe();  // The deadlock is one failure, which whoever waits is told of.
    victim->setCancellationResult(result);
  }
  for (const Ref<Task>& victim : victims) victim->cancel();
  yield(this);
}

}  // namespace ga
