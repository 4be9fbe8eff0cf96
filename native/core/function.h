#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>

#include "core/clock.h"
#include "core/lock.h"

namespace ga {

/// What is known about a function, from its declaration or from watching it run.
/// Shared with TypeScript.
enum class Trait : uint8_t {
  DeclaredAsync = 1,
  ReturnsPromise = 2,
  ReturnsValue = 4,
  Waits = 8,
  TiesUpLane = 16,
};

struct NativeFunction;

/// A function that tasks call. What is learnt about it decides where they run, and never how they end.
class Function {
 public:
  Function(int32_t id, std::string address, std::string name, const NativeFunction* native = nullptr)
      : id_(id), native_(native), address_(std::move(address)), name_(std::move(name)) {}

  int32_t id() const { return id_; }
  const std::string& name() const { return name_; }
  /// Null for JavaScript.
  const NativeFunction* native() const { return native_; }
  /// Tells a lane where to find the function. The core never looks inside.
  const std::string& address() const { return address_; }

  // Relaxed: what is learnt orders nothing else, and an older view only routes a task less well.
  bool has(Trait trait) const { return (traits_.load(std::memory_order_relaxed) & static_cast<uint8_t>(trait)) != 0; }
  void learn(Trait trait) {
    if (!has(trait)) traits_.fetch_or(static_cast<uint8_t>(trait));
  }

  /// Its tasks can share a lane with other pending tasks.
  bool isAsync() const { return has(Trait::DeclaredAsync) || (has(Trait::ReturnsPromise) && !has(Trait::Waits)); }

  /// Its tasks need no event loop, so they can run on a stack that is waiting.
  bool isSynchronous() const { return (has(Trait::ReturnsValue) || has(Trait::Waits)) && !has(Trait::ReturnsPromise); }

  /// Its tasks end in less time than it takes to wake another lane.
  bool isBrief() const { return slowRuns_.load(std::memory_order_relaxed) < kSlowRunsToDoubt; }

  void recordRunTime(Duration time) {
    const uint8_t before = slowRuns_.load();
    const uint8_t after = time < kBriefTask ? 0 : std::min<uint8_t>(before + 1, kSlowRunsToDoubt);
    if (after != before) slowRuns_.store(after);
  }

  /// Its latest calls have mostly run for more than a quantum at a time.
  bool tendsToOverrun() const { return overruns_.load(std::memory_order_relaxed) >= kOverrunsToTend; }
  /// More than a fifth of its calls do, so many of them at once are a batch of long tasks.
  bool keepsOverrunning() const { return longShare_.load(std::memory_order_relaxed) >= kOftenLong; }
  /// Besides, no short call speaks for it, so a new call is expected to overrun.
  bool isLengthy() const { return tendsToOverrun() && trials_.load(std::memory_order_relaxed) == 0; }
  /// An async call has kept its lane's event loop from turning, not long ago.
  bool computes() const { return suspectCalls_.load(std::memory_order_relaxed) > 0; }

  // With all of these, two threads may each lose the other's record, which only delays the verdict.
  void recordOverrun() {
    change(overruns_, std::min(overruns_.load() + 1, kMostOverruns));
    change(longShare_, std::min(longShare_.load() + kShortCallsForLong, 2 * kOftenLong));
  }
  void recordUnexpectedOverrun() {
    recordOverrun();
    change(trials_, std::max(trials_.load() - 1, 0));
  }
  void recordShortCall() {
    change(overruns_, std::max(overruns_.load() - 1, 0));
    change(trials_, kTrialsAfterShortCall);
    change(longShare_, std::max(longShare_.load() - 1, 0));
    change(suspectCalls_, std::max(suspectCalls_.load() - 1, 0));
  }
  /// Unless it `isSure`, this is only one of the functions that it may have been.
  void recordComputing(bool isSure) {
    change(suspectCalls_, std::max(suspectCalls_.load(), isSure ? kCallsToForget : kCallsToClear));
  }
  void forgetOverruns() {
    overruns_.store(kOverrunsToTend - 1);
    trials_.store(0);
    longShare_.store(kShortCallsForLong);
    suspectCalls_.store(0);
  }

 private:
  /// Most calls change nothing, and then write no shared memory.
  static void change(std::atomic<int>& count, int value) {
    if (count.load() != value) count.store(value);
  }

  /// One overrun is enough for a new function. For one that is known to be short it may be bad luck.
  static constexpr int kOverrunsToTend = 2;
  static constexpr int kMostOverruns = kOverrunsToTend + 1;
  /// This many short calls make up for a long one, and three more long ones than that are often.
  static constexpr int kShortCallsForLong = 4;
  static constexpr int kOftenLong = 3 * kShortCallsForLong;
  /// After a short call, this many may overrun before new ones are held back again.
  static constexpr int kTrialsAfterShortCall = 16;
  /// The short calls after which a function is no longer taken to compute.
  static constexpr int kCallsToForget = 1000;
  static constexpr int kCallsToClear = 8;
  /// One slow sample may be a garbage collection.
  static constexpr uint8_t kSlowRunsToDoubt = 2;

  const int32_t id_;
  const NativeFunction* const native_;
  const std::string address_;
  const std::string name_;
  std::atomic<uint8_t> traits_{0};
  std::atomic<uint8_t> slowRuns_{kSlowRunsToDoubt};
  std::atomic<int> overruns_{kOverrunsToTend - 1};
  std::atomic<int> trials_{0};
  std::atomic<int> longShare_{kShortCallsForLong};
  std::atomic<int> suspectCalls_{0};
};

/// Gives each function one number that is the same on every thread.
class FunctionRegistry {
 public:
  Function& intern(std::string address, std::string name) {
    const Guard guard(mutex_);
    if (const auto known = byAddress_.find(address); known != byAddress_.end()) return *known->second;
    Function& added =
        functions_.emplace_back(static_cast<int32_t>(functions_.size()), std::move(address), std::move(name));
    byAddress_.emplace(added.address(), &added);
    return added;
  }

  Function& addNative(std::string name, const NativeFunction& native) {
    const Guard guard(mutex_);
    return functions_.emplace_back(static_cast<int32_t>(functions_.size()), std::string(), std::move(name), &native);
  }

  [[gnu::noinline]] Function& at(int32_t id) {
    const Guard guard(mutex_);
    return functions_.at(static_cast<size_t>(id));
  }

  /// For when the quantum may have changed.
  void forgetOverruns() {
    const Guard guard(mutex_);
    for (Function& function : functions_) function.forgetOverruns();
  }

 private:
  Mutex mutex_;
  std::deque<Function> functions_ GA_GUARDED_BY(mutex_);
  std::unordered_map<std::string_view, Function*> byAddress_ GA_GUARDED_BY(mutex_);
};

}  // namespace ga
