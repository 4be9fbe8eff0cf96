#include "harness.h"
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

constexpr ga_declaration kTasks[]{
    {"tree", tree, "number"}, {"send", send, "Channel"}, {"receive", receive, "number"},
    {"loop", loop, "number"}, {"nap", nap, ""},          {"startNaps", startNaps, "number"}};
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
    const Stats stats = harness.runtime().pool().stats(nullptr);
    CHECK(stats.completed == 100'000);
    CHECK(stats.lanes == 0);
  });
}

TEST_CASE("native tasks block on channels") {
  onEveryScheduler(
      [](Harness& harness, Scheduler& scheduler) { CHECK(run(harness, scheduler, receive, 1000) == 200'000); });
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
    CHECK(harness.runtime().pool().stats(nullptr).preemptions > 0);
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
