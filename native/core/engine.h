#pragma once

#include "core/ref.h"

namespace ga {

class Engine;

/// What an engine runs. It occupies one slot from the start of `run` to its end, except while parked.
class Carrier : public Shared {
 public:
  /// Stands for a parked carrier. It goes to `Engine::unpark` exactly once.
  using Token = void*;

  virtual void run(Engine& engine) = 0;

  /// It was given to `Engine::enter`.
  virtual bool isEntering() const { return false; }

  /// For an engine that has kept its reference as a plain pointer.
  static void runAndRelease(Carrier* carrier, Engine& engine);

  /// Called by `Engine::park` once the stack is safe to resume. Must not block.
  virtual void onParked(Engine& engine, Token token) = 0;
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

  /// Gives up the slot until `unpark`. Called from `carrier.run`, which may go on on another thread.
  virtual void park(Carrier& carrier) = 0;

  /// Any thread; never blocks.
  virtual void unpark(Carrier::Token token) = 0;
};

}  // namespace ga
