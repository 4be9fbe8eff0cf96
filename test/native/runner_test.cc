#include <fcntl.h>

#include "diagnostics/snapshot.h"
#include "harness.h"
#include "runner/loops.h"
#include "runner/values.h"

namespace ga::test {
namespace {

std::atomic<int> progress[3];

double collect(ga_task* self, uint64_t child) {
  ga_value result{};
  return ga_wait(self, child, &result) == GA_OK ? result.as.number : 0;
}

/// Counts the tasks of a tree, some of which yield, sleep, fail, or go uncollected.
void tree(ga_task* self, const ga_value* args) {
  const auto size = static_cast<int>(args[0].as.number);
  if (size == 3 && ga_id(self) % 64 == 0) ga_id(self) % 128 == 0 ? ga_yield(self) : ga_sleep(self, 0);
  std::vector<uint64_t> children;
  for (const int part : {size / 2, (size - 1) / 2}) {
    const ga_value argument = ga_number(part);
    if (part > 0) children.push_back(ga_spawn(self, tree, &argument, 1));
  }
  double count = 1;
  for (const uint64_t child : children) count += collect(self, child);
  ga_return(self, ga_number(count));
}

void send(ga_task* self, const ga_value* args) {
  const std::string text(100, 'x');
  while (ga_send(self, args[0], ga_string(text.c_str())) == GA_OK) {
  }
}

/// Takes that many values from several senders, and leaves it to the closing to end them.
void receive(ga_task* self, const ga_value* args) {
  size_t bytes = 0;
  for (const size_t capacity : {0, 5}) {
    const ga_value channel = ga_channel(self, capacity);
    for (int i = 0; i < 4; ++i) ga_spawn(self, send, &channel, 1);
    ga_value text{};
    for (int i = 0; i < args[0].as.number && ga_recv(self, channel, &text) == GA_OK; ++i)
      bytes += text.as.string.length;
    ga_close(self, channel);
  }
  ga_return(self, ga_number(static_cast<double>(bytes)));
}

void loop(ga_task* self, const ga_value* args) {
  const auto index = static_cast<size_t>(args[0].as.number);
  while (!ga_cancelled(self)) {
    // One of them also calls the runtime now and then, which races with losing its slot.
    if (++progress[index] % 50000 == 0 && index == 0) ga_release(self, ga_channel(self, 0));
  }
}

void nap(ga_task* self, const ga_value* /*args*/) { ga_sleep(self, 3600e3); }

void startNaps(ga_task* self, const ga_value* args) {
  for (int i = 0; i < args[0].as.number; ++i) ga_spawn(self, nap, nullptr, 0);
}

/// Counts its range, sometimes after a sleep, and fails for the index that it is given.
void countRange(ga_task* self, const ga_value* args) {
  if (ga_id(self) % 8 == 0) ga_sleep(self, 0);
  if (args[0].as.number <= args[2].as.number && args[2].as.number < args[1].as.number) ga_fail(self, "bad index");
  ga_return(self, ga_number(args[1].as.number - args[0].as.number));
}

void add(ga_task* self, const ga_value* args) { ga_return(self, ga_number(args[0].as.number + args[1].as.number)); }

constexpr ga_declaration kTasks[]{{"countRange", countRange, "number, number, number"},
                                  {"add", add, "number, number"},
                                  {"tree", tree, "number"},
                                  {"send", send, "Channel"},
                                  {"receive", receive, "number"},
                                  {"loop", loop, "number"},
                                  {"nap", nap, ""},
                                  {"startNaps", startNaps, "number"}};
constexpr ga_library kLibrary{GA_VERSION, std::size(kTasks), kTasks};

Handle start(Harness& harness, Scheduler& scheduler, ga_function entry, double argument) {
  Function& function = *harness.runtime().libraries().add(kLibrary, "test").byEntry.at(entry);
  const ga_value value = ga_number(argument);
  Message arguments;
  encodeValues({&value, 1}, true, arguments);
  Client& client = harness.owner().client();
  return harness.owner().adopt(client.spawn({nullptr, nullptr, &scheduler}, {client.nextId(), function, 0, arguments}));
}

double run(Harness& harness, Scheduler& scheduler, ga_function entry, double argument) {
  const Result result = harness.owner().wait(start(harness, scheduler, entry, argument));
  REQUIRE(result.outcome == Outcome::Value);
  ga_value value{};
  std::string text;
  ValueReader(result.message).read(value, text);
  return value.as.number;
}

}  // namespace

TEST_CASE("100,000 native tasks all run, start no lane, and leave nothing behind") {
  onEveryScheduler([](Harness& harness, Scheduler& scheduler) {
    CHECK(run(harness, scheduler, tree, 100'000) == 100'000);
    const Stats stats = harness.runtime().stats(nullptr);
    CHECK(stats.completed == 100'000);
    CHECK(stats.lanes == 0);
  });
}

TEST_CASE("native tasks block on channels") {
  onEveryScheduler(
      [](Harness& harness, Scheduler& scheduler) { CHECK(run(harness, scheduler, receive, 1000) == 200'000); });
}

TEST_CASE("oneTBB reduces with native bodies that block, and stops at a failure") {
  for (const int slots : {1, 2, 8}) {
    Harness harness(slots);
    Libraries& libraries = harness.runtime().libraries();
    const auto& functions = libraries.add(kLibrary, "test").byEntry;
    Function& reduction = loopOver(libraries, "sum", *functions.at(countRange), functions.at(add));
    Client& client = harness.owner().client();
    for (const auto& [grain, bad] : {std::pair(0, -1), {7, -1}, {7, 500}}) {
      std::vector<ga_value> values;
      for (const int value : {0, 0, bad, 0, 2000, grain, 0}) values.push_back(ga_number(value));
      Message arguments;
      encodeValues(values, true, arguments);
      const Result result = harness.owner().wait(
          harness.owner().adopt(client.spawn({.needsArena = true}, {client.nextId(), reduction, 0, arguments})));
      REQUIRE(result.outcome == (bad < 0 ? Outcome::Value : Outcome::Failed));
      std::string text;
      if (bad < 0) ValueReader(result.message).read(values[0], text);
      CHECK((bad >= 0 || values[0].as.number == 2000));
    }
  }
}

TEST_CASE("snapshots, statistics and traces disturb no running task") {
  onEveryScheduler([](Harness& harness, Scheduler& scheduler) {
    Function* nested = nullptr;
    nested = &harness.define([&](Thread& self, int64_t depth) -> int64_t {
      if (depth == 0) return 1;
      const Handle left = self.spawn(*nested, depth - 1);
      return self.get(self.spawn(*nested, depth - 1)) + self.get(left);
    });
    std::atomic<bool> done{false};
    std::thread onlooker([&] {
      Registry& registry = harness.runtime().pool().registry();
      for (; !done.load(); registry.stopTrace()) {
        registry.startTrace(makeRef<TraceFile>(open("/dev/null", O_WRONLY | O_CLOEXEC)));
        const Snapshot snapshot = Snapshot::take(harness.runtime());
        CHECK(toText(snapshot).starts_with("green-arena: "));
        CHECK(toDot(snapshot).starts_with("digraph"));
        CHECK(harness.runtime().stats(nullptr).utilization <= 1);
      }
    });
    const Handle tasks = harness.owner().enqueue(scheduler, *nested, 9);
    CHECK(run(harness, scheduler, tree, 5000) == 5000);
    CHECK(run(harness, scheduler, receive, 200) == 40'000);
    CHECK(harness.owner().get(tasks) == 512);
    done.store(true);
    onlooker.join();
  });
}

TEST_CASE("native loops are preempted, and other tasks run among them") {
  for (const int workers : {1, 2}) {
    Harness harness(workers, {.quantum = 1ms});
    Scheduler& green = harness.runtime().green();
    const std::array loops{start(harness, green, loop, 0), start(harness, green, loop, 1),
                           start(harness, green, loop, 2)};
    for (int round = 0; round < 30; ++round) {
      const std::atomic<int>& counter = progress[round % 3];
      spinUntilTrue([&, before = counter.load()] { return counter.load() != before; });
      CHECK(run(harness, green, receive, 20) == 4000);
    }
    for (const Handle handle : loops) harness.owner().future(handle)->cancel();
    for (const Handle handle : loops) CHECK(harness.owner().wait(handle).outcome == Outcome::Cancelled);
    CHECK(harness.runtime().stats(nullptr).preemptions > 0);
  }
}

TEST_CASE("running out of stacks fails the tasks that have none, and harms nothing else") {
  constexpr int kStacks = 40;
  Harness harness(2, {}, kStacks);
  Scheduler& green = harness.runtime().green();
  const Result result = harness.owner().wait(start(harness, green, startNaps, 2 * kStacks));
  CHECK(result.outcome == Outcome::Limit);
  CHECK(result.message.text().find("every stack") != std::string::npos);
  CHECK(run(harness, green, tree, 10) == 10);
}

}  // namespace ga::test
