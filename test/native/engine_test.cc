#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <latch>

#include "green/green_engine.h"
#include "green/stack.h"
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

void onEveryEngine(const std::function<void(std::unique_ptr<Engine>, int)>& test) {
  for (const int slots : {1, 2, 8}) {
    CAPTURE(slots);
    test(makeGreenEngine(slots), slots);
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
  makeGreenEngine(2)->launch(makeRef<Job>([&](Engine& engine, Job&) {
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
  std::unique_ptr<Engine> engine = makeGreenEngine(1);
  engine->launch(makeRef<Job>([&](Engine& running, Job& job) {
    started.count_down();
    while (!outsiderRan) job.park(running, [&running](Carrier::Token token) { running.unpark(token); });
  }));
  started.wait();
  engine->launch(makeRef<Job>([&](Engine&, Job&) { outsiderRan = true; }));
  engine.reset();
  CHECK(outsiderRan);
}

TEST_CASE("a green stack has an inaccessible page below it") {
  const Stack stack(kDefaultStackSize);
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  // The kernel reports a bad address instead of raising a signal.
  CHECK(syscall(SYS_write, ends[1], stack.usable().data(), 1) == 1);
  CHECK(syscall(SYS_write, ends[1], stack.usable().data() - 1, 1) == -1);
  CHECK(stack.usable().size() == kDefaultStackSize);
  for (const int end : ends) close(end);
}

}  // namespace ga::test
