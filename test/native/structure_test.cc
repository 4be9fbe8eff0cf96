#include <random>

#include "harness.h"

namespace ga::test {

TEST_CASE("children end before their parent") {
  onEveryScheduler([](Harness& harness, Scheduler& scheduler) {
    std::atomic<int> ended{0};
    Function* chain = nullptr;
    chain = &harness.define([&](Thread& self, int64_t left) {
      if (left > 0) self.spawn(*chain, left - 1);
      return ++ended;
    });
    harness.owner().get(harness.owner().enqueue(scheduler, *chain, 20000));
    CHECK(ended == 20001);
  });
}

TEST_CASE("a failure that nothing observes fails the parent, which cancels its other children") {
  onEveryScheduler([](Harness& harness, Scheduler& scheduler) {
    Function& fail = harness.define([](Thread&, int64_t) -> int64_t { throw Rejection{}; });
    Function& hang = harness.define([](Thread& self, int64_t) { return self.get(self.expect([](const auto&) {})); });
    Function& parent = harness.define([&](Thread& self, int64_t) {
      self.spawn(fail);
      self.spawn(hang);
      self.spawn(hang);
      return 0;
    });
    CHECK(harness.owner().wait(harness.owner().enqueue(scheduler, parent)).outcome == Outcome::Thrown);
    CHECK(harness.runtime().stats(&scheduler).cancelled == 2);
  });
}

TEST_CASE("every task of a random tree settles, whatever fails, dies or is cancelled") {
  onEveryScheduler([](Harness& harness, Scheduler& scheduler) {
    std::atomic<uint64_t> started{0};
    Function& leaf = harness.define([](Thread&, int64_t n) { return n; }, true);
    Function* node = nullptr;
    // The low digit of the argument is the depth left, and the rest a seed.
    node = &harness.define([&](Thread& self, int64_t code) -> int64_t {
      std::minstd_rand random(static_cast<uint32_t>(code));
      random.discard(2);
      const Ref<Group> group = harness.runtime().makeGroup(self.task());
      std::vector<Handle> children;
      for (uint64_t left = code % 10 > 0 ? random() % 4 : 0; left > 0; --left) {
        const auto childCode = static_cast<int64_t>(random() / 10 * 10) + code % 10 - 1;
        ++started;
        children.push_back(self.spawn(random() % 16 == 0 ? leaf : *node, childCode,
                                      {nullptr, random() % 3 == 0 ? group.get() : nullptr, &scheduler}));
      }
      if (random() % 20 == 0) throw Rejection{};
      if (random() % 200 == 0) throw LaneDeath{};
      if (random() % 20 == 0) self.task()->cancel();
      if (random() % 2 == 0) self.wait(self.join(*group));
      for (const Handle child : children) {
        if (random() % 2 == 0) self.wait(child);
      }
      return 0;
    });
    Thread& owner = harness.owner();
    for (int seed = 1; seed <= 150; ++seed) {
      ++started;
      owner.wait(owner.enqueue(scheduler, *node, seed * 10 + 6));
      const Stats stats = harness.runtime().stats(&scheduler);
      REQUIRE(stats.completed + stats.failed + stats.cancelled == started);
    }
  });
}

TEST_CASE("a group's first failure cancels the rest and reaches every joiner, and the group can be used again") {
  onEveryScheduler([](Harness& harness, Scheduler& scheduler) {
    const Ref<Future> go = makeRef<Future>();
    Function& member = harness.define([&](Thread& self, int64_t kind) -> int64_t {
      if (kind == 0) return 0;
      self.get(self.expect([&](const Ref<Future>& gate) {
        if (kind == 1) go->listen([gate](const Result&) { gate->settle({}); });
      }));
      throw Rejection{};
    });
    Thread& owner = harness.owner();
    const Ref<Group> group = harness.runtime().makeGroup(nullptr);
    const Client::Placement inGroup{nullptr, group.get(), &scheduler};
    const Handle hanging = owner.spawn(member, 2, inGroup);
    owner.spawn(member, 1, inGroup);
    const std::array joins{owner.join(*group), owner.join(*group)};
    go->settle({});
    for (const Handle join : joins) CHECK(owner.wait(join).outcome == Outcome::Thrown);
    CHECK(owner.wait(hanging).outcome == Outcome::Cancelled);

    owner.spawn(member, 0, inGroup);
    CHECK(owner.text(owner.join(*group)) == "complete");
  });
}

TEST_CASE("a closed arena finishes what it took, and refuses the rest") {
  Harness harness(2);
  Function& echo = harness.define([](Thread&, int64_t n) { return n; });
  Ref<Scheduler> arena;
  Function& feed = harness.define([&](Thread& self, int64_t) {
    int64_t accepted = 0;
    while (self.enqueue(*arena, echo) != kNoHandle) ++accepted;
    return accepted;
  });
  Thread& owner = harness.owner();
  for (int round = 0; round < 20; ++round) {
    arena = harness.runtime().makeArena({});
    const Handle feeder = owner.spawn(feed);
    while (harness.runtime().stats(arena.get()).completed < 10)
      owner.get(owner.enqueue(harness.runtime().defaultArena(), echo));
    owner.get(owner.expect([&](Ref<Future> closed) { harness.runtime().close(*arena, std::move(closed)); }));
    const uint64_t completedAtClose = harness.runtime().stats(arena.get()).completed;
    CHECK(owner.get(feeder) == completedAtClose);
  }
}

}  // namespace ga::test
