#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <latch>

#include "green/context.h"
#include "green/green_engine.h"
#include "green/run_queue.h"
#include "green/stack_pool.h"
#include "harness.h"
#include "tbb/tbb_engine.h"

namespace ga::test {
namespace {

class Job final : public Carrier {
 public:
  using Run = std::function<void(Engine&, Job&)>;
  explicit Job(Run run) : run_(std::move(run)) {}

  void run(Engine& engine) override { run_(engine, *this); }
  void onParked(Engine& /*engine*/, Token token) override { std::exchange(whenParked_, nullptr)(token); }

  void park(Engine& engine, std::function<void(Token)> whenParked) {
    whenParked_ = std::move(whenParked);
    engine.park(*this);
  }

 private:
  const Run run_;
  std::function<void(Token)> whenParked_;
};

std::unique_ptr<Engine> makeGreen(int workers) {
  static std::atomic<Pressure> pressure{};
  return makeGreenEngine({workers}, pressure);
}

void onEveryEngine(const std::function<void(std::unique_ptr<Engine>, int)>& test) {
  for (const int slots : {1, 2, 8}) {
    CAPTURE(slots);
    test(makeGreen(slots), slots);
    std::atomic<Pressure> pressure{};
    test(makeTbbEngine({slots}, pressure), slots);
  }
}

}  // namespace

TEST_CASE("an engine fills its slots, and no more") {
  onEveryEngine([](std::unique_ptr<Engine> engine, int slots) {
    std::latch together(slots);
    for (int i = 0; i < slots; ++i) engine->launch(makeRef<Job>([&](Engine&, Job&) { together.arrive_and_wait(); }));
    together.wait();

    Occupancy occupancy;
    std::atomic<int> ran{0};
    for (int i = 0; i < 500; ++i) {
      const Ref<Carrier> job = makeRef<Job>([&](Engine&, Job&) {
        occupancy.visit();
        ++ran;
      });
      i % 50 == 0 ? engine->enter(job) : engine->launch(job);
    }
    engine.reset();
    CHECK(ran == 500);
    CHECK(occupancy.most() <= slots);
  });
}

TEST_CASE("a parked carrier frees its slot and keeps its stack") {
  onEveryEngine([](std::unique_ptr<Engine> engine, int) {
    constexpr size_t kCarriers = 40;
    std::array<Carrier::Token, kCarriers> tokens{};
    std::latch parked(kCarriers);
    std::atomic<size_t> intact{0};
    for (size_t i = 0; i < kCarriers; ++i) {
      engine->launch(makeRef<Job>([&, i](Engine& running, Job& job) {
        const std::string local(100, static_cast<char>('0' + i));
        job.park(running, [&, i](Carrier::Token token) {
          tokens[i] = token;
          parked.count_down();
        });
        job.park(running, [&running](Carrier::Token token) { running.unpark(token); });
        if (local == std::string(100, static_cast<char>('0' + i))) ++intact;
      }));
    }
    parked.wait();
    std::for_each(tokens.rbegin(), tokens.rend(), [&](Carrier::Token token) { engine->unpark(token); });
    engine.reset();
    CHECK(intact == kCarriers);
  });
}

TEST_CASE("an arena gets its workers while those of another are in long tasks") {
  for (const int slots : {1, 2, 5}) {
    std::array<std::atomic<Pressure>, 2> pressures{};
    std::latch done(slots);
    std::latch busy(slots);
    const std::unique_ptr<Engine> first = makeTbbEngine({slots + 1}, pressures[0]);
    for (int i = 0; i < slots; ++i) {
      first->launch(makeRef<Job>([&](Engine&, Job&) {
        busy.count_down();
        done.wait();
      }));
    }
    busy.wait();
    // The spare worker needs a moment to find the arena empty, which withdraws its demand.
    std::this_thread::sleep_for(20ms);
    const std::unique_ptr<Engine> second = makeTbbEngine({slots}, pressures[1]);
    for (int i = 0; i < slots; ++i) second->launch(makeRef<Job>([&](Engine&, Job&) { done.arrive_and_wait(); }));
    done.wait();
    CHECK(done.try_wait());
  }
}

TEST_CASE("an idle green worker steals from a busy one") {
  std::latch childRan(1);
  std::thread::id parent;
  std::thread::id child;
  makeGreen(2)->launch(makeRef<Job>([&](Engine& engine, Job&) {
    parent = std::this_thread::get_id();
    engine.launch(makeRef<Job>([&](Engine&, Job&) {
      child = std::this_thread::get_id();
      childRan.count_down();
    }));
    childRan.wait();
  }));
  CHECK(parent != child);
}

TEST_CASE("a green worker's own work does not starve work from outside") {
  std::atomic<bool> outsiderRan{false};
  std::latch started(1);
  std::unique_ptr<Engine> engine = makeGreen(1);
  engine->launch(makeRef<Job>([&](Engine& running, Job& job) {
    started.count_down();
    while (!outsiderRan) job.park(running, [&running](Carrier::Token token) { running.unpark(token); });
  }));
  started.wait();
  engine->launch(makeRef<Job>([&](Engine&, Job&) { outsiderRan = true; }));
  engine.reset();
  CHECK(outsiderRan);
}

TEST_CASE("a run queue is first in, first out") {
  const std::array jobs{makeRef<Job>(nullptr), makeRef<Job>(nullptr)};
  RunQueue queue;
  for (int round = 0; round < 2; ++round) {
    for (const Ref<Job>& job : jobs) queue.push(*job);
    for (const Ref<Job>& job : jobs) CHECK(queue.pop() == job.get());
    CHECK(queue.empty());
    CHECK(queue.pop() == nullptr);
  }
}

TEST_CASE("a context goes on where it left off") {
  struct Pair {
    StackPool pool{Shape().stackSize};
    Context home;
    Context away{pool.take(false)};
    int latest = 0;
  } pair;
  const auto count = [](void* argument) {
    Pair& both = *static_cast<Pair*>(argument);
    for (int local = 1;; ++local) {
      both.latest = local;
      both.away.switchTo(both.home);
    }
  };
  pair.home.start(pair.away, count, &pair);
  for (int expected = 1; expected < 4; ++expected, pair.home.switchTo(pair.away)) CHECK(pair.latest == expected);
}

TEST_CASE("green stacks are limited, and each has an inaccessible page below it") {
  StackPool pool(Shape().stackSize, 1);
  const std::span<std::byte> stack = pool.take(false);
  CHECK(pool.take(false).empty());
  CHECK(!pool.take(true).empty());
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  // The kernel reports a bad address instead of raising a signal.
  CHECK(syscall(SYS_write, ends[1], stack.data(), 1) == 1);
  CHECK(syscall(SYS_write, ends[1], stack.data() - 1, 1) == -1);
  CHECK(stack.size() == Shape().stackSize);
  for (const int end : ends) close(end);
}

}  // namespace ga::test
