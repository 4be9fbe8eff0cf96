#pragma once

#include "core/engine.h"

namespace ga {

/// An arena's engine, as oneTBB's algorithms need it. These calls are for threads inside the arena.
class ArenaEngine : public Engine {
 public:
  /// Counts the calling stack as executing, or no longer. It may have to wait, and go on on another thread.
  virtual void holdSlot(bool held) = 0;
  /// Calls `onSuspended` with what `unpark` takes, for a stack that holds no slot.
  virtual void suspendStack(const std::function<void(Carrier::Token)>& onSuspended) = 0;
  /// An algorithm has begun or ended, whose tasks need workers although they are no carriers.
  virtual void wantWorkers(bool wanted) = 0;
  /// Nothing but the arena's size limits how many of its threads may execute.
  virtual bool isUnrationed() = 0;
};

}  // namespace ga
