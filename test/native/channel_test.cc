#include <algorithm>
#include <random>

#include "harness.h"

namespace ga::test {
namespace {

constexpr int kSenders = 3;
constexpr int kReceivers = 3;
constexpr int64_t kEach = 1500;

/// Waits for the exchange, but withdraws it at some random moment.
Result exchangeOrGiveUp(Thread& self, std::vector<Case> cases, std::minstd_rand& random) {
  const Ref<Exchange> exchange =
      cases.size() == 1 ? makeRef<Exchange>(std::move(cases[0])) : makeRef<Exchange>(std::move(cases));
  const Handle handle = self.adopt(self.client().exchange(exchange, Interest::Waits, self.task()));
  Timers& timers = self.runtime().timers();
  const Timers::Key timer = timers.after(random() % 4 == 0 ? Duration::zero() : 1s, [exchange] { exchange->cancel(); });
  Result result = self.wait(handle);
  timers.cancel(timer);
  return result;
}

}  // namespace

TEST_CASE("every value that a channel accepts is received once, in its sender's order") {
  onEveryScheduler([](Harness& harness, Scheduler& scheduler) {
    const std::array channels{makeRef<Channel>(0), makeRef<Channel>(1), makeRef<Channel>(40)};
    std::array<std::vector<int64_t>, kSenders> sent;
    std::array<std::vector<int64_t>, kReceivers> received;
    Function& send = harness.define([&](Thread& self, int64_t id) {
      std::minstd_rand random(static_cast<uint32_t>(id + 1));
      Spinner spinner;
      for (int64_t value = id * kEach; value < (id + 1) * kEach; ++value) {
        const Ref<Channel>& channel = channels.at(static_cast<size_t>(id));
        Message message = resultOf(value).message;
        std::vector<Case> cases{{CaseKind::Send, channel, message}};
        if (random() % 2 == 0) cases.push_back({.kind = CaseKind::Future, .future = makeRef<Future>()});
        if (channel->trySend(message, spinner) ||
            isFulfilled(exchangeOrGiveUp(self, std::move(cases), random).outcome)) {
          sent.at(static_cast<size_t>(id)).push_back(value);
        }
      }
      return 0;
    });
    Function& receive = harness.define([&](Thread& self, int64_t id) {
      std::minstd_rand random(static_cast<uint32_t>(id + 100));
      Spinner spinner;
      for (Result result; result.outcome != Outcome::Closed;) {
        std::vector<Case> cases(channels.size());
        for (size_t i = 0; i < cases.size(); ++i) cases[i].channel = channels[i];
        result = {Outcome::Value};
        if (!channels.at(random() % channels.size())->tryReceive(result.message, spinner)) {
          result = exchangeOrGiveUp(self, std::move(cases), random);
        }
        if (isFulfilled(result.outcome)) received.at(static_cast<size_t>(id)).push_back(valueOf(result.message));
      }
      return 0;
    });

    Thread& owner = harness.owner();
    std::array<Handle, kSenders> senders{};
    std::array<Handle, kReceivers> receivers{};
    for (int id = 0; id < kSenders; ++id) senders.at(id) = owner.enqueue(scheduler, send, id);
    for (int id = 0; id < kReceivers; ++id) receivers.at(id) = owner.enqueue(scheduler, receive, id);
    for (const Handle sender : senders) owner.get(sender);
    for (const Ref<Channel>& channel : channels) channel->close({Outcome::Closed});
    for (const Handle receiver : receivers) owner.get(receiver);

    std::vector<int64_t> arrived;
    Spinner spinner;
    for (const Ref<Channel>& channel : channels) {
      for (Message left; channel->tryReceive(left, spinner);) arrived.push_back(valueOf(left));
    }
    for (std::vector<int64_t>& values : received) {
      std::array<int64_t, kSenders> latest{};
      CHECK(std::all_of(values.begin(), values.end(),
                        [&](int64_t value) { return std::exchange(latest.at(value / kEach), value) <= value; }));
      arrived.insert(arrived.end(), values.begin(), values.end());
    }
    std::sort(arrived.begin(), arrived.end());
    std::vector<int64_t> accepted;
    for (const std::vector<int64_t>& values : sent) accepted.insert(accepted.end(), values.begin(), values.end());
    CHECK(accepted.size() > kEach);
    CHECK(arrived == accepted);
  });
}

TEST_CASE("timers fire in the order of their times, and a cancelled one does not") {
  const Ref<WallTimers> timers = makeRef<WallTimers>();
  std::vector<int> order;
  std::atomic<bool> done{false};
  const Timers::Key never = timers->after(1h, [&] { order.push_back(0); });
  timers->after(0ms, [&] {
    timers->after(1ms, [&] { order.push_back(1); });
    timers->after(2ms, [&] { order.push_back(2); });
    timers->after(3ms, [&] { done.store(true); });
  });
  spinUntilTrue([&] { return done.load(); });
  timers->cancel(never);
  spinUntilTrue([&] { return timers->empty(); });
  CHECK(order == std::vector{1, 2});
}

}  // namespace ga::test
