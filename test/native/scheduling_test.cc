#include <latch>

#include "harness.h"

namespace ga::test {

TEST_CASE("nested waits finish with any number of slots") {
  onEveryScheduler([](Harness& harness, Scheduler& scheduler) {
    Function* fib = nullptr;
    fib = &harness.define([&](Thread& self, int64_t n) -> int64_t {
      if (n < 2) return n;
      const Handle left = self.spawn(*fib, n - 1);
      const Handle right = self.spawn(*fib, n - 2);
      return self.get(left) + self.get(right);
    });
    CHECK(harness.owner().get(harness.owner().enqueue(scheduler, *fib, 18)) == 2584);
  });
}

TEST_CASE("as many tasks as there are slots run at once, even of a function known to be brief") {
  onEveryScheduler([](Harness& harness, Scheduler& scheduler) {
    std::latch together(scheduler.slots());
    Function& meet = harness.define([&](Thread&, int64_t really) {
      if (really != 0) together.arrive_and_wait();
      return really;
    });
    Thread& owner = harness.owner();
    owner.get(owner.enqueue(scheduler, meet, 0));
    meet.recordRunTime({});
    std::vector<Handle> handles(static_cast<size_t>(scheduler.slots()));
    for (Handle& handle : handles) handle = owner.enqueue(scheduler, meet, 1);
    for (const Handle handle : handles) CHECK(owner.get(handle) == 1);
  });
}

TEST_CASE("synchronous, async and blocking tasks together stay within the slots") {
  const auto check = [](Harness& harness, Scheduler& scheduler) {
    Occupancy occupancy;
    const Body visit = [&](Thread&, int64_t n) {
      occupancy.visit();
      return n;
    };
    Function& async = harness.define(visit, true);
    const std::array functions{&async, &harness.define(visit), &harness.define([&](Thread& self, int64_t n) {
                                 occupancy.visit();
                                 return visit(self, self.get(self.spawn(async, n)));
                               })};
    Thread& owner = harness.owner();
    std::vector<Handle> handles(600);
    for (size_t i = 0; i < handles.size(); ++i) {
      handles[i] = owner.enqueue(scheduler, *functions[i % functions.size()], static_cast<int64_t>(i));
    }
    for (size_t i = 0; i < handles.size(); ++i) REQUIRE(owner.get(handles[i]) == i);
    CHECK(occupancy.most() <= scheduler.slots());
    CHECK(harness.runtime().stats(&scheduler).suspensions > 0);
  };
  // A task that is preempted in the middle of its visit would still be counted.
  onEveryScheduler(check, {.quantum = 1h});
}

TEST_CASE("no wake-up is lost as lanes fall asleep") {
  onEveryScheduler([](Harness& harness, Scheduler& scheduler) {
    Function& echo = harness.define([](Thread&, int64_t n) { return n; });
    Thread& owner = harness.owner();
    for (int i = 0; i < 1000; ++i) {
      REQUIRE(owner.get(owner.enqueue(scheduler, echo, i)) == i);
      // Sweeps the moment of the next task across the end of the lane's spin.
      const Time resume = Clock::now() + std::chrono::microseconds(i % 120);
      while (Clock::now() < resume) cpuRelax();
    }
  });
}

TEST_CASE("a thread that enters an arena takes a slot, and gives it up to wait") {
  for (const int slots : {1, 2}) {
    Harness harness(1);
    const Ref<Scheduler> arena = harness.runtime().makeArena({slots});
    Occupancy occupancy;
    Function& visit = harness.define([&](Thread&, int64_t n) {
      occupancy.visit();
      return n;
    });
    Function& enter = harness.define([&](Thread& self, int64_t n) {
      self.client().enter(*arena, self.task());
      const Handle child = self.spawn(visit, n);
      occupancy.visit();
      const int64_t value = self.get(child);
      occupancy.visit();
      self.client().leave();
      return value;
    });
    Thread& owner = harness.owner();
    for (int i = 0; i < 200; ++i) {
      const Handle fromLane = owner.spawn(enter, i);
      REQUIRE(harness.bodyOf(enter)(owner, i) == i);
      REQUIRE(owner.get(fromLane) == i);
    }
    CHECK(occupancy.most() <= slots);
    CHECK(harness.runtime().stats(arena.get()).completed == 400);
  }
}

TEST_CASE("the runtime starts again after a shutdown") {
  onEveryScheduler([](Harness& harness, Scheduler& scheduler) {
    Function& echo = harness.define([](Thread&, int64_t n) { return n; });
    for (int round = 0; round < 10; ++round) {
      const Handle pending = harness.owner().enqueue(scheduler, echo, round);
      harness.shutDown();
      CHECK(harness.runtime().stats(nullptr).lanes == 0);
      CHECK(harness.owner().get(pending) == round);
    }
  });
}

TEST_CASE("lanes that retire at once lose no task") {
  Harness harness(2, {.idleTimeout = 0ms});
  Function& echo = harness.define([](Thread&, int64_t n) { return n; });
  for (int i = 0; i < 200; ++i) {
    REQUIRE(harness.owner().get(harness.owner().spawn(echo, i)) == i);
    if (i % 2 == 0) spinUntilTrue([&] { return harness.runtime().green().crew.serving.load() == 0; });
  }
}

TEST_CASE("tasks fail instead of hanging when every lane is tied up") {
  Harness harness(1, {.maxLanes = 2});
  Function* nest = nullptr;
  nest = &harness.define([&](Thread& self, int64_t depth) -> int64_t {
    const Handle child = self.spawn(*nest, depth + 1, {}, flagsOf(TaskFlag::Dedicated));
    return depth == 0 ? self.get(child) : static_cast<int64_t>(self.wait(child).outcome);
  });
  CHECK(harness.owner().get(harness.owner().spawn(*nest, 0)) == static_cast<int64_t>(Outcome::Limit));
}

}  // namespace ga::test
