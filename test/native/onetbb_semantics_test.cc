// Waiting in an arena. Each case runs with one slot and with several, while a global_control holds
// max_allowed_parallelism at 1, and again without.

#include <algorithm>
#include <latch>
#include <optional>

#include "harness.h"
#include "tbb/onetbb.h"

namespace ga::test {
namespace {

struct Setting {
  Harness& harness;
  Scheduler& arena;
  Thread& owner;
  bool serial;

  uint64_t suspensions() const { return harness.runtime().stats(&arena).suspensions; }

  /// The owner has to keep waiting for something, since it starts the lanes.
  void awaitSuspensions(uint64_t count) const {
    while (suspensions() < count) owner.client().turn();
  }
};

void inEverySetting(const std::function<void(Setting)>& test) {
  for (const bool serial : {true, false}) {
    for (const int slots : {1, 4}) {
      CAPTURE(serial);
      CAPTURE(slots);
      std::optional<tbb::global_control> limit;
      if (serial) limit.emplace(tbb::global_control::max_allowed_parallelism, 1);
      Harness harness(1);
      const Ref<Scheduler> arena = harness.runtime().makeArena({slots});
      test({harness, *arena, harness.owner(), serial});
    }
  }
}

std::vector<Ref<Future>> makeFutures(size_t count) {
  std::vector<Ref<Future>> futures(count);
  for (Ref<Future>& future : futures) future = makeRef<Future>();
  return futures;
}

int64_t echo(Thread& /*self*/, int64_t n) { return n; }

constexpr auto kDedicated = flagsOf(TaskFlag::Dedicated);

}  // namespace

TEST_CASE("top-level get_wait() with max_allowed_parallelism = 1 and TbbScheduler{1}") {
  inEverySetting([](Setting in) {
    Function& task = in.harness.define(echo);
    CHECK(in.owner.get(in.owner.enqueue(in.arena, task, 1)) == 1);
    in.owner.client().enter(in.arena, nullptr);
    CHECK(in.owner.get(in.owner.spawn(task, 2)) == 2);
    in.owner.client().leave();
  });
}

TEST_CASE("nested get_wait() from an async task under the same configuration") {
  inEverySetting([](Setting in) {
    Function& inner = in.harness.define(echo);
    Function& outer =
        in.harness.define([&](Thread& self, int64_t n) { return self.get(self.spawn(inner, n)) + 1; }, true);
    CHECK(in.owner.get(in.owner.spawn(outer, 1, {nullptr, nullptr, &in.arena}, kDedicated)) == 2);
  });
}

TEST_CASE("two sequential suspensions of the same resumed synchronous stack") {
  inEverySetting([](Setting in) {
    const auto gates = makeFutures(2);
    Function& task = in.harness.define([&](Thread& self, int64_t) {
      const int64_t first = self.get(self.follow(*gates[0]));
      return first * 10 + self.get(self.follow(*gates[1]));
    });
    const Handle handle = in.owner.enqueue(in.arena, task);
    for (size_t i = 0; i < gates.size(); ++i) {
      in.awaitSuspensions(i + 1);
      gates[i]->settle(resultOf(static_cast<int64_t>(i) + 1));
    }
    CHECK(in.owner.get(handle) == 12);
  });
}

TEST_CASE("several tasks suspended independently and resumed in different orders") {
  inEverySetting([](Setting in) {
    std::vector<Ref<Future>> gates;
    Function& task = in.harness.define(
        [&](Thread& self, int64_t i) { return self.get(self.follow(*gates[static_cast<size_t>(i)])); });
    std::array<size_t, 3> order{0, 1, 2};
    do {
      gates = makeFutures(order.size());
      const uint64_t before = in.suspensions();
      const std::array handles{in.owner.enqueue(in.arena, task, 0), in.owner.enqueue(in.arena, task, 1),
                               in.owner.enqueue(in.arena, task, 2)};
      in.awaitSuspensions(before + order.size());
      for (const size_t i : order) {
        gates[i]->settle(resultOf(static_cast<int64_t>(i)));
        CHECK(in.owner.get(handles[i]) == i);
      }
    } while (std::next_permutation(order.begin(), order.end()));
  });
}

TEST_CASE("readiness becoming true during waiter registration") {
  inEverySetting([](Setting in) {
    const auto gates = makeFutures(1500);
    std::atomic<size_t> waitingAt{0};
    Function& task = in.harness.define([&](Thread& self, int64_t) {
      int64_t sum = 0;
      for (const Ref<Future>& gate : gates) {
        ++waitingAt;
        sum += self.get(self.follow(*gate));
      }
      return sum;
    });
    const Handle handle = in.owner.enqueue(in.arena, task);
    for (size_t i = 0; i < gates.size(); ++i) {
      spinUntilTrue([&] { return waitingAt > i; });
      // Sweeps the result across the waiter's spin, its parking and its sleep.
      const Time settleAt = Clock::now() + std::chrono::nanoseconds(i * 100);
      while (Clock::now() < settleAt) cpuRelax();
      gates[i]->settle(resultOf(1));
    }
    CHECK(in.owner.get(handle) == gates.size());
  });
}

TEST_CASE("repeated ready-value access that never enters the suspension path") {
  inEverySetting([](Setting in) {
    const Ref<Future> ready = makeRef<Future>();
    ready->settle(resultOf(1));
    Function& task = in.harness.define([&](Thread& self, int64_t times) {
      int64_t sum = 0;
      while (times-- > 0) sum += self.get(self.follow(*ready));
      return sum;
    });
    CHECK(in.owner.get(in.owner.enqueue(in.arena, task, 1000)) == 1000);
    CHECK(in.suspensions() == 0);
  });
}

TEST_CASE("a multi-worker stress test for lost wakeups and duplicate resume attempts") {
  inEverySetting([](Setting in) {
    // Where only one carrier can run, every other wait is a full suspension.
    const size_t waits = in.serial || in.arena.slots() == 1 ? 10'000 : 1'000'000;
    constexpr size_t kTasks = 4;
    const auto gates = makeFutures(waits);
    // Each pair passes the gates in step, and both its tasks try to open every one.
    Function& task = in.harness.define([&](Thread& self, int64_t index) {
      const auto own = static_cast<size_t>(index);
      int64_t passed = 0;
      for (size_t round = 0; round < waits; round += kTasks) {
        const Handle opened = self.follow(*gates[round + own]);
        gates[round + (own ^ 1U)]->settle(resultOf(1));
        passed += self.get(opened);
        gates[round + (own ^ 1U)]->settle(resultOf(-1));
      }
      return passed;
    });
    std::array<Handle, kTasks> handles{};
    for (size_t i = 0; i < kTasks; ++i) handles[i] = in.owner.enqueue(in.arena, task, static_cast<int64_t>(i));
    for (const Handle handle : handles) CHECK(in.owner.get(handle) == waits / kTasks);
    CHECK(in.suspensions() > 0);
  });
}

TEST_CASE("an idle wait satisfied by a later submission") {
  inEverySetting([](Setting in) {
    const Ref<Future> gate = makeRef<Future>();
    Function& waiter = in.harness.define([&](Thread& self, int64_t) { return self.get(self.follow(*gate)); });
    Function& opener = in.harness.define([&](Thread&, int64_t n) { return gate->settle(resultOf(n)) ? 0 : -1; });
    const Handle waiting = in.owner.enqueue(in.arena, waiter);
    in.awaitSuspensions(1);
    spinUntilTrue([&] { return in.arena.crew.carriers.load() == 0; });
    CHECK(in.owner.get(in.owner.enqueue(in.arena, opener, 7)) == 0);
    CHECK(in.owner.get(waiting) == 7);
  });
}

TEST_CASE("writer waits behind preceding readers or an active writer") {
  inEverySetting([](Setting in) {
    const Ref<AsyncValue> value = makeRef<AsyncValue>(resultOf(1).message);
    std::vector<Ref<Turn>> turns;
    for (const Access access : {Access::Read, Access::Read, Access::Write, Access::Write}) {
      turns.push_back(makeRef<Turn>(*value, access, nullptr));
    }
    Turn::place(turns);
    Function& writer = in.harness.define([&](Thread& self, int64_t index) {
      Turn& turn = *turns[static_cast<size_t>(index)];
      const Ref<Request> granted = turn.makeFuture();
      return self.get(self.expect([&](const auto&) { turn.notify(granted); }, granted));
    });
    const std::array writers{in.owner.enqueue(in.arena, writer, 2), in.owner.enqueue(in.arena, writer, 3)};
    const std::array futures{in.owner.future(writers[0]), in.owner.future(writers[1])};
    in.awaitSuspensions(2);
    turns[1]->finish({});
    CHECK(futures[0]->outcome() == Outcome::Pending);
    turns[0]->finish({});
    CHECK(in.owner.get(writers[0]) == 1);
    CHECK(futures[1]->outcome() == Outcome::Pending);
    turns[2]->commit(resultOf(2).message);
    turns[2]->finish({});
    CHECK(in.owner.get(writers[1]) == 2);
    turns[3]->finish({});
  });
}

TEST_CASE("concurrent coroutine waits nested inside lightweight batches") {
  inEverySetting([](Setting in) {
    Function& coroutine = in.harness.define(echo, true);
    std::atomic<int64_t> sum{0};
    Function& item =
        in.harness.define([&](Thread& self, int64_t n) { return sum += self.get(self.spawn(coroutine, n)); });
    Function& batch = in.harness.define([&](Thread& self, int64_t) {
      const Ref<Group> group = in.harness.runtime().makeGroup(self.task());
      for (int n = 1; n <= 10; ++n) self.spawn(item, n, {nullptr, group.get(), nullptr});
      return self.text(self.join(*group)) == "complete" ? 0 : -1;
    });
    const std::array batches{in.owner.enqueue(in.arena, batch), in.owner.enqueue(in.arena, batch)};
    for (const Handle handle : batches) CHECK(in.owner.get(handle) == 0);
    CHECK(sum == 110);
  });
}

TEST_CASE("unsatisfied predicate-only requests rejected before entering the arena") {
  inEverySetting([](Setting in) {
    // Its outcome can be read, but it notifies no thread.
    const Ref<Future> unaddressed = makeRef<Future>();
    Function& task = in.harness.define(
        [&](Thread& self, int64_t) { return static_cast<int64_t>(self.client().wait(*unaddressed, self.task())); });
    CHECK(in.owner.get(in.owner.enqueue(in.arena, task)) == static_cast<int64_t>(Wake::Deadlock));
    CHECK(in.suspensions() == 0);
  });
}

TEST_CASE("initial admission and rescheduling from outside a saturated arena") {
  inEverySetting([](Setting in) {
    const int hogs = in.serial ? 1 : in.arena.slots();
    std::atomic<int> hogging{0};
    std::latch released(1);
    const Ref<Future> gate = makeRef<Future>();
    Function& task = in.harness.define(echo);
    Function& waiter = in.harness.define([&](Thread& self, int64_t) { return self.get(self.follow(*gate)); });
    Function& hog = in.harness.define([&](Thread&, int64_t) {
      ++hogging;
      released.wait();
      return 0;
    });
    const Handle rescheduled = in.owner.enqueue(in.arena, waiter);
    in.awaitSuspensions(1);
    std::vector<Handle> hogHandles(static_cast<size_t>(hogs));
    for (Handle& handle : hogHandles) handle = in.owner.enqueue(in.arena, hog);
    while (hogging < hogs) in.owner.client().turn();

    const Handle admitted = in.owner.enqueue(in.arena, task, 1);
    gate->settle(resultOf(2));
    CHECK(in.owner.future(admitted)->outcome() == Outcome::Pending);
    CHECK(in.owner.future(rescheduled)->outcome() == Outcome::Pending);
    released.count_down();
    CHECK(in.owner.get(admitted) == 1);
    CHECK(in.owner.get(rescheduled) == 2);
    for (const Handle handle : hogHandles) in.owner.get(handle);
  });
}

TEST_CASE("run_all() ordered after accepted admission waiting for that activation") {
  inEverySetting([](Setting in) {
    std::atomic<int> ran{0};
    Function& task = in.harness.define([&](Thread&, int64_t) { return ++ran; });
    for (int admitted = 1; admitted <= 300; ++admitted) {
      in.owner.enqueue(in.arena, task);
      in.owner.get(in.owner.expect([&](Ref<Future> idle) { in.arena.ledger().whenIdle(std::move(idle)); }));
      REQUIRE(ran == admitted);
    }
  });
}

}  // namespace ga::test
