#pragma once

#include <atomic>
#include <string_view>

#include "core/ref.h"

namespace ga {

class Engine;

/// oneTBB counts an arena's suspended tasks in 12 bits, and hangs when that overflows. Threads in
/// `execute` and native tasks may each have this many, and lanes need at most what is left.
inline constexpr int kMostSuspensions = 1500;

/// The thread under a carrier, on an engine that preempts user code.
struct Station {
  enum class Mode : uint8_t { Runtime, User, Revoked };

  std::atomic<Mode> mode{Mode::Runtime};
  /// The carrier has used its quantum, and is to `checkIn` at its next chance.
  std::atomic<bool> asked{false};
  size_t slot = 0;
};

/// What an engine runs. It occupies one slot from the start of `run` to its end, except while parked.
class Carrier : public Shared {
 public:
  /// Stands for a parked carrier. It goes to `Engine::unpark` exactly once.
  using Token = void*;

  explicit Carrier(bool userCode = false) : runsUserCode(userCode) {}

  virtual void run(Engine& engine) = 0;

  /// It was given to `Engine::enter`.
  virtual bool isEntering() const { return false; }

  /// For an engine that has kept its reference as a plain pointer.
  static void runAndRelease(Carrier* carrier, Engine& engine);

  /// Called by `Engine::park` once the stack is safe to resume. Must not block.
  virtual void onParked(Engine& engine, Token token) = 0;

  /// Called in the place of `run`.
  virtual void onNoStack(Engine& engine);
  /// The task that is running on it. Called from a signal handler.
  virtual std::string_view label() const { return {}; }
  virtual uint64_t taskId() const { return 0; }
  /// While it runs.
  size_t slotIn(const Engine& engine) const;

  /// It runs native tasks, rather than lending its slot.
  const bool runsUserCode;
  // The engine's. `station` stays null on one that does not preempt.
  Station* station = nullptr;
  Carrier* nextInLine = nullptr;
  void* stack = nullptr;
};

/// Is told what an engine does, for statistics and traces. It must not allocate.
class EngineWatcher {
 public:
  static EngineWatcher& nobody();

  virtual ~EngineWatcher() = default;
  virtual void onSlotsTaken(int /*change*/) {}
  /// The system has refused it a thread.
  virtual void onNoThread() {}
  virtual void onPreemption(size_t /*slot*/) {}
  /// A carrier that was preempted goes on in the middle of its user code.
  virtual void onResumption(size_t /*slot*/, const Carrier& /*carrier*/) {}
};

/// Hands out a fixed number of slots. Destroying one waits for its carriers to end.
class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  /// Runs the carrier when a slot is free. Any thread; never blocks.
  virtual void launch(Ref<Carrier> carrier) = 0;

  /// Like `launch`, for a thread that enters from outside instead of serving the queues.
  virtual void enter(Ref<Carrier> carrier) { launch(std::move(carrier)); }

  /// Before `enter`. False if that needs a thread which the system refuses.
  virtual bool prepareToEnter() = 0;
  /// After `onNoThread`. False if it still has no thread at all.
  virtual bool retryThread() = 0;

  /// Gives up the slot until `unpark`. Called from `carrier.run`, which may go on on another thread.
  virtual void park(Carrier& carrier) = 0;

  /// Any thread; never blocks.
  virtual void unpark(Carrier::Token token) = 0;

  /// Destroying it would have to wait.
  virtual bool hasCarriers() = 0;

  /// A small number that the calling carrier shares with few others, for one that has no station.
  virtual size_t slot() const { return 0; }

  // The rest matters only on an engine that preempts.
  /// Lets the carriers that are ready go first.
  virtual void yield(Carrier& /*carrier*/) {}
  /// For a carrier that has been asked, or whose slot has been `revoked`. It has a slot again afterwards.
  virtual void checkIn(Carrier& /*carrier*/, bool /*revoked*/) {}
  /// Some carrier waits for a slot.
  virtual bool hasWaiting() const { return false; }
  virtual int slotsOfUserCode() const { return 0; }

  /// Set before the first carrier.
  EngineWatcher* watcher = &EngineWatcher::nobody();
};

}  // namespace ga
