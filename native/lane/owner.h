#pragma once

#include <atomic>
#include <vector>

#include "core/spin.h"
#include "lane/client.h"

namespace ga {

/// The thread that loaded the library. It creates the lanes, and stays alive while there are tasks.
class Owner final : public Client {
 public:
  explicit Owner(Runtime& runtime) : Client(runtime, 0, kStackForWaiters) {}

  bool turn() override;

  /// Settles `future` when every task has ended and every thread is gone.
  void shutDown(Ref<Future> future);

  /// Any thread: there are lanes to start, or a shutdown to take further.
  void summon() {
    summoned_.store(true);
    doorbell().ring();
  }

  /// Any thread: there is a task whose end the owner may not hear of.
  void noteStray() {
    if (!strays_.load()) strays_.store(true);
  }

 private:
  /// A third of Node's default stack.
  static constexpr ptrdiff_t kStackForWaiters = ptrdiff_t{320} * 1024;

  bool needsAttention() const override { return summoned_.load(); }
  void attend() override;
  bool linger(Future& future, Task* waiter, bool mayHelp, Wake& wake) override;
  void onExpecting() override { thread().keepAlive(true); }

  bool hasNews();
  bool spin();
  bool watchTasks();
  bool hasTasks();

  Spinner spinner_;
  std::vector<Ref<Future>> shutdowns_;
  /// Settles when a scheduler that was busy has emptied.
  Ref<Future> watch_;
  alignas(kCacheLine) std::atomic<bool> summoned_{false};
  std::atomic<bool> strays_{false};
};

}  // namespace ga
