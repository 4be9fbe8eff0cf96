#pragma once

#include <unordered_map>
#include <vector>

#include "client/handle_table.h"
#include "core/inbox.h"
#include "core/task.h"

namespace ga {

/// How much a thread cares for a result to come.
enum class Interest : uint8_t {
  Passive,
  Waits,       // It is worth spinning for, and may be what the thread's async tasks await.
  KeepsAlive,  // It is also sure to come, so the process stays for it.
};

/// The native objects that one thread's JavaScript refers to, and the results that it expects.
class Handles {
 public:
  explicit Handles(Inbox& inbox) : inbox_(inbox) {}

  Handle hold(Ref<Shared> object) { return table_.add({std::move(object)}); }
  /// Holds a future whose result will come to this thread.
  Handle expect(Ref<Future> future, Interest interest);
  /// For a future that is now sure to settle. False unless its interest was Waits.
  bool keepAliveFor(Handle handle);
  template <class T>
  T& get(Handle handle) {
    return static_cast<T&>(*table_[handle].object);
  }
  void release(Handle handle);

  size_t expected() const { return expected_; }
  size_t keepingAlive() const { return keepingAlive_; }
  void listPendingTasks(std::vector<Ref<Task>>& into) const;

  /// The next future whose result has come, or null.
  Future* peekDelivery();
  /// Takes that result. The handle is released, except of a failure, which may still be observed.
  Result takeDelivery();

  /// Calls `cleanUp` with the cause if the thread ends, or abandons `holder`, while it holds `handle`.
  void whenLost(Handle handle, const Task* holder, Future::Listener cleanUp) {
    whenLost_.emplace(handle, CleanUp{holder, std::move(cleanUp)});
  }
  void forgoCleanUp(Handle handle) { whenLost_.erase(handle); }
  void cleanUpAfter(const Task& holder, const Result& cause);
  /// These two are for a thread that is ending.
  void cleanUpAll(const Result& cause);
  void releaseAll();

 private:
  struct Held {
    Ref<Shared> object;
    Interest interest = Interest::Passive;
  };
  struct CleanUp {
    const Task* holder;
    Future::Listener run;
  };

  void stopExpecting(Held& held);

  Inbox& inbox_;
  HandleTable<Held> table_;
  std::unordered_map<Handle, CleanUp> whenLost_;
  size_t expected_ = 0;
  size_t keepingAlive_ = 0;
};

}  // namespace ga
