#pragma once

#include <atomic>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/client.h"
#include "core/spin.h"
#include "runtime/departure.h"
#include "runtime/orders.h"
#include "runtime/printout.h"
#include "runtime/relay.h"

namespace ga {

/// The thread that loaded the library. It creates the lanes, and stays alive while there are tasks.
class Owner final : public Client {
 public:
  Owner(Runtime& runtime, Address& address) : Client(runtime, address, 0, kStackForWaiters) {}

  /// Any thread.
  Address& address() { return address_; }
  void summon() { address_.summon(); }

  bool turn() override;
  void detach() override;

  /// Settles `future` when every task has ended and every thread is gone. Tasks that are left after
  /// `timeout` are stopped, and it rejects with their names.
  void shutDown(Ref<Future> future, std::optional<Duration> timeout = {});
  /// Any thread: a shutdown has timed out.
  bool isAborting() const { return aborting_.load(); }
  bool hasOnlyLanesLeft() const { return onlyLanesLeft_.load(); }
  /// Any thread: this shutdown has already had no task left, if perhaps only for a moment.
  bool hasDismissedLanes() const { return hasDismissedLanes_.load(); }
  void noteAborted(Task& task);

  /// The process is exiting, by itself or `inHaste`, and the lanes are to end.
  void beginExit(bool inHaste);
  /// False if it has returned early, since there is a printout.
  bool awaitExit();
  /// Any thread: lanes have only a moment to end.
  bool isInHaste() const { return isAborting() || isExitingInHaste_.load(); }

  Printout& printout() { return printout_; }
  std::vector<Printout::Piece> takePrintout();
  /// Any thread. The program's variables as JSON, while they are not those of the process.
  void setEnvironment(std::string variables) {
    const Guard guard(environmentMutex_);
    environment_ = std::move(variables);
  }
  std::string environment() {
    const Guard guard(environmentMutex_);
    return environment_;
  }

  Orders& orders() { return orders_; }
  Relay& relay() { return relay_; }

  /// Any thread: there is a task whose end the owner may not hear of.
  void noteStray() {
    if (!strays_.load()) strays_.store(true);
  }

 private:
  /// A third of Node's default stack.
  static constexpr ptrdiff_t kStackForWaiters = ptrdiff_t{320} * 1024;

  void attend() override;
  bool linger(Future& future, Task* waiter, Help help, Wake& wake) override;
  void onExpecting() override { thread().keepAlive(true); }

  bool hasNotice() const override { return !printout_.isEmpty(); }

  bool hasNews();
  template <class Done>
  bool spinFor(Done done);
  bool spin();
  bool watchTasks(bool evenInBackground);
  bool hasTasks();

  // owner_shutdown.cc.
  void advanceShutdown();
  void abort(Time now);
  void endShutdown();
  void reportShutdown();

  Spinner spinner_;
  Orders orders_{address_};
  Relay relay_{[this] { address_.summon(); }};
  Printout printout_;
  Mutex environmentMutex_;
  std::string environment_ GA_GUARDED_BY(environmentMutex_);
  std::optional<Departure> departure_;
  std::atomic<bool> isExitingInHaste_{false};
  std::vector<Ref<Future>> shutdowns_;
  /// The earliest of their timeouts, and after that when to abort again.
  Time deadline_ = kNever;
  Time abortingSince_;
  Timers::Key timer_;
  std::atomic<bool> aborting_{false};
  std::atomic<bool> onlyLanesLeft_{false};
  std::atomic<bool> hasDismissedLanes_{false};
  Mutex abortedMutex_;
  /// The tasks that had to be stopped, and the names of some.
  std::set<uint64_t> aborted_ GA_GUARDED_BY(abortedMutex_);
  std::string abortedNames_ GA_GUARDED_BY(abortedMutex_);
  /// Settles when a scheduler that was busy has emptied.
  Ref<Future> watch_;
  /// Only compared, never followed.
  const Ledger* watched_ = nullptr;
  alignas(kCacheLine) std::atomic<bool> strays_{false};
};

}  // namespace ga
