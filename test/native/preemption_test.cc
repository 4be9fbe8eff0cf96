#include "harness.h"

namespace ga::test {

TEST_CASE("tasks that never end all advance, short ones complete among them, and force stops each") {
  constexpr size_t kHogs = 4;
  for (const int workers : {1, 2}) {
    CAPTURE(workers);
    Harness harness(workers, {.quantum = 1ms});
    std::array<std::atomic<uint64_t>, kHogs> progress{};
    Function& echo = harness.define([](Thread&, int64_t n) { return n; });
    Function& later = harness.define([](Thread&, int64_t n) { return n; }, true);
    Function& hog = harness.define([&](Thread& self, int64_t index) -> int64_t {
      for (;;) {
        self.checkpoint();
        // One of them also blocks and yields now and then, which races with losing its slot.
        if (++progress.at(static_cast<size_t>(index)) % 20000 != 0 || index != 0 || self.task()->isCancelled())
          continue;
        self.wait(self.adopt(self.client().yieldNow(self.task(), true)));
        self.wait(self.spawn(later));
      }
    });
    Thread& owner = harness.owner();
    std::array<Handle, kHogs> hogs{};
    for (size_t i = 0; i < kHogs; ++i) hogs[i] = owner.spawn(hog, static_cast<int64_t>(i), {}, 0, {.grace = 0ms});
    for (size_t stopped = 0; stopped < kHogs; ++stopped) {
      for (size_t i = stopped; i < kHogs; ++i) {
        const uint64_t before = progress.at(i).load();
        for (int64_t n = 0; n < 300 || progress.at(i).load() == before; ++n) {
          REQUIRE(owner.get(owner.spawn(n % 2 == 0 ? echo : later, n)) == n);
        }
      }
      owner.future(hogs[stopped])->cancel();
      CHECK(owner.wait(hogs[stopped]).outcome == Outcome::Cancelled);
    }
    CHECK(harness.runtime().stats(nullptr).preemptions > 0);
  }
}

TEST_CASE("lengthy functions take turns, however many have tasks queued") {
  constexpr size_t kFunctions = 12;
  constexpr size_t kEach = 3;
  Harness harness(1);
  Scheduler& green = harness.runtime().green();
  for (size_t i = 0; i < kFunctions; ++i) harness.define([](Thread&, int64_t) { return 0; });
  LengthyQueue queue;
  // The second round uses the lines again.
  for (int round = 0; round < 2; ++round) {
    std::vector<Ref<Task>> tasks;
    for (size_t i = 0; i < kFunctions * kEach; ++i) {
      tasks.push_back(makeRef<Task>(i, *harness.functions()[i / kEach], green, TaskFlags{0}, Message()));
      queue.push(*tasks.back());
    }
    CHECK(queue.size() == tasks.size());
    for (size_t i = 0; i < tasks.size(); ++i)
      CHECK(queue.pop(green) == tasks[i % kFunctions * kEach + i / kFunctions].get());
    CHECK(queue.pop(green) == nullptr);
  }
}

TEST_CASE("a shutdown that times out stops every task") {
  onEveryScheduler([](Harness& harness, Scheduler& scheduler) {
    Function& sleeper = harness.define(
        [](Thread& self, int64_t) { return self.get(self.adopt(self.client().sleepFor(1h, self.task()))); });
    Function& hog = harness.define([&](Thread& self, int64_t) -> int64_t {
      self.spawn(sleeper);
      for (;;) self.checkpoint();
    });
    Thread& owner = harness.owner();
    std::array<Handle, 6> tasks{};
    for (size_t i = 0; i < tasks.size(); ++i) {
      tasks[i] = owner.spawn(i % 2 == 0 ? sleeper : hog, 0, {nullptr, nullptr, &scheduler}, 0, {.grace = 1ms});
    }
    const Handle shutdown =
        owner.expect([&](Ref<Future> done) { harness.runtime().owner().shutDown(std::move(done), 20ms); });
    CHECK(owner.text(shutdown).find("cancelled 6 tasks") != std::string::npos);
    for (const Handle task : tasks) CHECK(owner.wait(task).outcome == Outcome::Cancelled);
  });
}

}  // namespace ga::test
