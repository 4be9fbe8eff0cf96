#include <random>

#include "harness.h"

namespace ga::test {

TEST_CASE("a listener is called once, however it races with the result") {
  constexpr int kFutures = 20000;
  std::vector<Ref<Future>> futures(kFutures);
  for (Ref<Future>& future : futures) future = makeRef<Future>();
  std::atomic<int> calls{0};
  std::atomic<int> winners{0};
  const auto settleAll = [&] {
    for (const Ref<Future>& future : futures) winners += future->settle({}) ? 1 : 0;
  };
  std::thread first(settleAll);
  std::thread second(settleAll);
  for (const Ref<Future>& future : futures) future->listen([&](const Result&) { ++calls; });
  first.join();
  second.join();
  CHECK(calls == kFutures);
  CHECK(winners == kFutures);
}

TEST_CASE("a long chain of listeners takes constant stack") {
  const Ref<Future> first = makeRef<Future>();
  Ref<Future> last = first;
  for (int i = 0; i < 200000; ++i) {
    const Ref<Future> next = makeRef<Future>();
    last->listen([next](const Result& result) { next->settle(Result(result)); });
    last = next;
  }
  first->cancel();
  CHECK(last->outcome() == Outcome::Cancelled);
}

TEST_CASE("a ledger is idle exactly when its earlier tickets have ended") {
  std::mt19937 random(1);
  Ledger ledger;
  std::vector<Ledger::Ticket> live;
  std::vector<std::pair<Ref<Future>, Ledger::Ticket>> watchers;
  Ledger::Ticket next = 0;
  for (int step = 0; step < 2000; ++step) {
    const auto choice = random() % 10;
    if (choice < 4) {
      live.push_back(ledger.accept());
      ++next;
    } else if (choice == 4) {
      ledger.whenIdle(watchers.emplace_back(makeRef<Future>(), next).first);
    } else if (!live.empty()) {
      const auto ending = live.begin() + static_cast<ptrdiff_t>(random() % live.size());
      ledger.end(*ending);
      live.erase(ending);
    }
    for (const auto& [future, firstLater] : watchers) {
      REQUIRE((future->outcome() == Outcome::Pending) == (!live.empty() && live.front() < firstLater));
    }
    REQUIRE(ledger.isEmpty() == live.empty());
  }
}

}  // namespace ga::test
