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
  WaitsForOthers = 32,  // It or a descendant has waited for something other than descendants.
};

struct NativeFunction;

/// A function that tasks call. Its traits decide where they may run.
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

  /// Its tasks tend to run for more than a quantum at a time.
  bool isLengthy() const { return overruns_.load(std::memory_order_relaxed) >= kOverrunsToBeLengthy; }

  /// Two threads may each lose the other's record, which only delays the verdict.
  void recordOverrun(bool overran) {
    const uint8_t before = overruns_.load();
    const auto after = static_cast<uint8_t>(std::clamp(before + (overran ? 1 : -1), 0, kOverrunsToBeLengthy + 1));
    if (after != before) overruns_.store(after);
  }
  void forgetOverruns() { overruns_.store(kOverrunsToBeLengthy - 1); }

 private:
  /// One overrun is enough for a new function. For one that is known to be short it may be bad luck.
  static constexpr int kOverrunsToBeLengthy = 2;
  /// One slow sample may be a garbage collection.
  static constexpr uint8_t kSlowRunsToDoubt = 2;

  const int32_t id_;
  const NativeFunction* const native_;
  const std::string address_;
  const std::string name_;
  std::atomic<uint8_t> traits_{0};
  std::atomic<uint8_t> slowRuns_{kSlowRunsToDoubt};
  std::atomic<uint8_t> overruns_{kOverrunsToBeLengthy - 1};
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
