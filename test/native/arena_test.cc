#include <set>

#include "harness.h"
#include "tbb/tbb_engine.h"

namespace ga::test {

TEST_CASE("reserved slots, limits and pauses bound what executes, and every task still ends") {
  for (const Shape& shape : {Shape{1, 0}, Shape{1, 1}, Shape{4, 1}, Shape{3, 3}, Shape{4, 0, Priority::Low}}) {
    for (const int limit : {1, 100}) {
      CAPTURE(shape.maxConcurrency);
      CAPTURE(shape.reservedSlots);
      CAPTURE(limit);
      Harness harness(1);
      const Ref<Shared> limited = limitParallelism(limit);
      const Ref<Scheduler> arena = harness.runtime().makeArena(shape);
      const Ref<Scheduler> other = harness.runtime().makeArena({2, 0, Priority::High});
      Occupancy inArena;
      Occupancy everywhere;
      Function& leaf = harness.define([&](Thread&, int64_t n) {
        everywhere.visit();
        return n;
      });
      Function& root = harness.define([&](Thread& self, int64_t n) {
        inArena.visit();
        const int64_t value = self.get(self.enqueue(*other, leaf, n));
        everywhere.visit();
        return value;
      });
      Thread& owner = harness.owner();
      for (int round = 0; round < 10; ++round) {
        owner.client().enter(*arena, nullptr);
        arena->setPaused(true);
        std::array<Handle, 10> handles{};
        for (Handle& handle : handles) handle = owner.spawn(root, round);
        REQUIRE(harness.runtime().stats(arena.get()).completed == round * handles.size());
        arena->setPaused(false);
        for (const Handle handle : handles) REQUIRE(owner.get(handle) == round);
        owner.client().leave();
      }
      CHECK(inArena.most() <= shape.taskSlots());
      CHECK(everywhere.most() <= limit);
    }
  }
}

TEST_CASE("a lane that dies between admission and start gives its place back") {
  Harness harness(1);
  const Ref<Scheduler> arena = harness.runtime().makeArena({.maxPending = 1});
  Function& echo = harness.define([](Thread&, int64_t value) { return value; });
  Function& die = harness.define([&](Thread& self, int64_t) -> int64_t {
    CHECK(self.client().admits({self.task(), nullptr, arena.get()}));
    throw LaneDeath{};
  });
  Thread& owner = harness.owner();
  CHECK(owner.wait(owner.spawn(die)).outcome == Outcome::LaneLost);
  REQUIRE(owner.client().admits({nullptr, nullptr, arena.get()}));
  CHECK(owner.get(owner.enqueue(*arena, echo, 7)) == 7);
}

TEST_CASE("dependencies and turns keep program order, and pass on a failure") {
  onEveryScheduler([](Harness& harness, Scheduler& scheduler) {
    constexpr int64_t kWriters = 3000;
    Function& step = harness.define([](Thread& self, int64_t expected) {
      const int64_t value = valueOf(self.task()->takeDependency(0).message);
      if (value != expected || value == kWriters - 10) throw Rejection{};
      self.task()->turns().front()->commit(resultOf(value + 1).message);
      return value;
    });
    const Ref<AsyncValue> value = makeRef<AsyncValue>(resultOf(0).message);
    Thread& owner = harness.owner();
    std::vector<Handle> handles;
    for (int64_t i = 0; i < kWriters; ++i) {
      const Ref<Turn> turn = makeRef<Turn>(*value, Access::Write, nullptr);
      const Ref<Request> granted = turn->makeFuture();
      Task::Extras extras{{}, {granted}, {turn}};
      Turn::place(extras.turns);
      turn->notify(granted);
      handles.push_back(owner.spawn(step, i, {nullptr, nullptr, &scheduler}, 0, std::move(extras)));
    }
    for (size_t i = 0; i < handles.size(); ++i) {
      REQUIRE(owner.wait(handles[i]).outcome == (i < kWriters - 10 ? Outcome::Value : Outcome::Thrown));
    }
  });
}

TEST_CASE("observers run in pairs on each lane, and closing waits for the exits") {
  Harness harness(1);
  static thread_local int depth = 0;
  std::atomic<int> open{0};
  Function& onEntry = harness.define([&](Thread&, int64_t) { return ++depth + ++open; });
  Function& onExit = harness.define([&](Thread&, int64_t) { return --depth + --open; });
  Function& task = harness.define([](Thread&, int64_t) { return depth; });
  Thread& owner = harness.owner();
  for (int round = 0; round < 50; ++round) {
    const Ref<Scheduler> arena = harness.runtime().makeArena({3});
    arena->observers().add({0, {&onEntry, resultOf(0).message}, {&onExit, resultOf(0).message}});
    std::array<Handle, 20> handles{};
    for (Handle& handle : handles) handle = owner.enqueue(*arena, task);
    for (const Handle handle : handles) REQUIRE(owner.get(handle) == 1);
    owner.get(owner.expect([&](Ref<Future> closed) { harness.runtime().close(*arena, std::move(closed)); }));
    REQUIRE(open == 0);
  }
}

TEST_CASE("a debug scheduler's order depends on its seed alone, and it reports a deadlock") {
  std::set<std::string> orders;
  for (uint64_t seed = 0; seed < 10; ++seed) {
    // A runtime keeps its debug schedulers' stacks, and ThreadSanitizer has room for only so many.
    Harness harness(2);
    std::string order;
    Function* node = nullptr;
    node = &harness.define([&](Thread& self, int64_t n) -> int64_t {
      order += std::to_string(n) + " ";
      if (n >= 16) return 0;
      for (const Handle child : {self.spawn(*node, 2 * n), self.spawn(*node, 2 * n + 1)}) self.get(child);
      order += "-" + std::to_string(n) + " ";
      return 0;
    });
    Function& hang = harness.define([](Thread& self, int64_t) { return self.get(self.expect([](const auto&) {})); });
    Thread& owner = harness.owner();
    const auto run = [&](Function& function) {
      const Ref<Scheduler> debug = harness.runtime().makeDebugScheduler(seed);
      owner.client().enter(*debug, nullptr);
      owner.spawn(function, 16);
      const Outcome outcome = owner.wait(owner.spawn(function, 1)).outcome;
      owner.client().leave();
      owner.get(owner.expect([&](Ref<Future> idle) { debug->ledger().whenEmpty(std::move(idle)); }));
      return std::pair(outcome, std::exchange(order, {}));
    };
    const auto first = run(*node);
    for (int again = 0; again < 5; ++again) REQUIRE(run(*node) == first);
    orders.insert(first.second);
    CHECK(run(hang).first == Outcome::Deadlock);
  }
  CHECK(orders.size() == 10);
}

TEST_CASE("an arena's own lanes are set up once each, are replaced when they die, and end with it") {
  for (const int lanes : {1, 3}) {
    Harness harness(2);
    std::atomic<int> setUps{0};
    Function& setUp = harness.define([&](Thread&, int64_t) { return ++setUps; });
    Function& echo = harness.define([](Thread&, int64_t value) { return value; });
    Function& parent = harness.define([&](Thread& self, int64_t value) { return self.get(self.spawn(echo, value)); });
    Function& die = harness.define([](Thread&, int64_t) -> int64_t { throw LaneDeath{}; });
    Runtime& runtime = harness.runtime();
    Thread& owner = harness.owner();
    const Ref<Scheduler> arena =
        runtime.makeArena({.maxConcurrency = lanes, .lanes = lanes, .restarts = true}, {&setUp, resultOf(0).message});
    const auto initialize = [&] {
      owner.get(owner.expect([&](Ref<Future> done) { runtime.initialize(*arena, std::move(done)); }));
    };
    initialize();
    CHECK(setUps.load() == lanes);
    std::vector<Handle> tasks;
    tasks.reserve(200);
    for (int i = 0; i < 200; ++i) tasks.push_back(owner.enqueue(*arena, parent, i));
    for (int i = 0; i < 200; ++i) CHECK(owner.get(tasks[static_cast<size_t>(i)]) == i);
    CHECK(owner.wait(owner.enqueue(*arena, die)).outcome == Outcome::LaneLost);
    CHECK(owner.get(owner.enqueue(*arena, echo, 7)) == 7);
    owner.get(owner.expect([&](Ref<Future> done) { runtime.close(*arena, std::move(done)); }));
    // The dead lane's successor may not have been started yet, which the owner does only while it waits.
    while (arena->crew.residents.load() > 0) owner.get(owner.adopt(owner.client().sleepFor(1ms, nullptr)));
  }
}

}  // namespace ga::test
