#include "harness.h"

#include <cstring>

#include "green/green_engine.h"
#include "tbb/tbb_engine.h"

namespace ga::test {
int64_t valueOf(const Message& message) {
  int64_t value = 0;
  check(message.bytes().size() == sizeof value, "a test's message is one number");
  std::memcpy(&value, message.bytes().data(), sizeof value);
  return value;
}

Result resultOf(int64_t value) { return {Outcome::Value, Message(std::as_bytes(std::span(&value, 1)))}; }

Handle Thread::spawn(Function& function, int64_t argument, Client::Placement placement, TaskFlags flags,
                     Task::Extras extras) {
  placement.starter = task_;
  const Handle handle = client_.spawn(placement, {client_.nextId(), function, flags, resultOf(argument).message,
                                                  extras.dependencies.empty() && !extras.grace ? nullptr : &extras});
  return handle == kNoHandle ? kNoHandle : adopt(handle);
}

Handle Thread::adopt(Handle own) {
  handles_.push_back(own);
  return expected_[own] = static_cast<Handle>(handles_.size() - 1);
}

void Thread::checkpoint() {
  if (interrupted_.load() && interrupted_.exchange(false)) client_.onInterrupted();
  if (isStopping()) throw LaneDeath{};
}

Handle Thread::expect(const std::function<void(Ref<Future>)>& settleLater, const Ref<Future>& future) {
  const Handle handle = adopt(client_.expect(future, Interest::Waits));
  settleLater(future);
  return handle;
}

Handle Thread::join(Group& group) {
  const Ref<Request> joiner = group.makeJoiner(task_);
  return adopt(client_.request(joiner, Interest::Waits, task_, [&] { group.join(joiner, task_); }));
}

Handle Thread::follow(Future& source) {
  return expect([&](const Ref<Future>& follower) {
    source.listen([follower](const Result& result) { follower->settle(Result(result)); });
  });
}

void Thread::collect() {
  while (const Future* future = client_.handles().peekDelivery()) {
    const Handle number = expected_.at(future->handle());
    results_[number] = client_.takeDelivery();
  }
}

Result Thread::wait(Handle handle) {
  const Handle own = handles_[static_cast<size_t>(handle)];
  while (!results_.contains(handle)) {
    const Wake wake = client_.wait(client_.handles().get<Future>(own), task_);
    if (wake == Wake::Stopping) throw LaneDeath{};
    if (wake == Wake::Cancelled) throw Rejection{Outcome::Cancelled};
    if (wake == Wake::Deadlock) throw Rejection{Outcome::Deadlock};
    if (wake == Wake::Run) runBegun();
    collect();
  }
  Result result = std::move(results_.extract(handle).mapped());
  if (isFailure(result.outcome)) {
    client_.handles().get<Future>(own).observe();
    client_.handles().release(own);
  }
  return result;
}

int64_t Thread::get(Handle handle) {
  const Result result = wait(handle);
  if (!isFulfilled(result.outcome)) throw Rejection{result.outcome};
  return result.outcome == Outcome::Value ? valueOf(result.message) : 0;
}

std::string Thread::text(Handle handle) {
  const Result result = wait(handle);
  return std::string(result.message.text());
}

void Thread::runBegun() {
  const Client::Begun begun = std::move(client_.begun());
  const auto call = [this, task = begun.task, argument = valueOf(begun.arguments)] {
    Task* const outer = std::exchange(task_, task);
    Result result{Outcome::Thrown};
    try {
      result = resultOf(harness_.bodyOf(task->function())(*this, argument));
    } catch (const Rejection&) {
      result.message = Message::ofText("rejected");
    }
    task_ = outer;
    return result;
  };
  if (begun.task->function().isAsync()) {
    pending_.emplace_back(begun.handle, call);
    return;
  }
  Result result = call();
  begun.task->function().learn(Trait::ReturnsValue);
  client_.finish(begun.handle, std::move(result));
}

void Thread::serve() {
  collect();
  while (lane_ && lane_->next()) runBegun();
}

void Thread::runEventLoop() {
  lane_->attach(*this);
  for (const Function* function : harness_.functions()) lane_->markLoaded(*function);
  try {
    while (!exited_) {
      lane_->turn();
      checkpoint();
      {
        const Guard guard(mutex_);
        woken_ = false;
      }
      for (const auto& [handle, call] : std::exchange(pending_, {})) lane_->finish(handle, call());
    }
  } catch (const LaneDeath&) {
    lane_->setCauseOfDeath("a test ended it");
  }
  lane_->detach();
}

Runtime& Thread::runtime() { return harness_.runtime(); }

void Thread::wake() {
  const Guard guard(mutex_);
  woken_ = true;
  rung_.notifyOne();
}

bool Thread::poll(int timeoutMs) {
  const Time deadline = timeoutMs < 0 ? kNever : Clock::now() + std::chrono::milliseconds(timeoutMs);
  const Guard guard(mutex_);
  while (!woken_ && timeoutMs != 0 && rung_.wait(mutex_, deadline)) {
  }
  return woken_;
}

void Thread::startLane(int index) { harness_.startLane(index); }

Harness::Harness(int workers, Limits limits, size_t mostStacks)
    : runtime_({makeGreenEngine, makeTbbEngine, makeTbbGroup}) {
  runtime_.owner().attach(owner_);
  runtime_.start({.workers = workers,
                  .limits = {limits.maxLanes, limits.maxLanes, limits.idleTimeout, limits.quantum, SIZE_MAX},
                  .mostStacks = mostStacks});
}

Harness::~Harness() {
  shutDown();
  runtime_.owner().detach();
}

void Harness::shutDown() {
  owner_.get(owner_.expect([this](Ref<Future> done) { runtime_.owner().shutDown(std::move(done)); }));
  for (std::thread& lane : std::exchange(lanes_, {})) lane.join();
}

Function& Harness::define(Body body, bool async) {
  Function& function = runtime_.functions().intern(std::to_string(bodies_.size()), "test");
  if (async) function.learn(Trait::DeclaredAsync);
  bodies_.push_back(std::move(body));
  functions_.push_back(&function);
  runtime_.owner().markLoaded(function);
  return function;
}

void Harness::startLane(int index) {
  lanes_.emplace_back([this, &seat = runtime_.pool().seats().at(static_cast<size_t>(index))] {
    Lane lane(runtime_, seat);
    Thread(*this, lane, &lane).runEventLoop();
  });
}

void onEveryScheduler(const std::function<void(Harness&, Scheduler&)>& test, Limits limits) {
  for (const bool inArena : {false, true}) {
    for (const int slots : {1, 2, 8}) {
      CAPTURE(inArena);
      CAPTURE(slots);
      Harness harness(slots, limits);
      const Ref<Scheduler> arena = harness.runtime().makeArena({slots});
      test(harness, inArena ? *arena : harness.runtime().green());
    }
  }
}

void Occupancy::visit() {
  const int now = inside_.fetch_add(1) + 1;
  for (int most = most_.load(); now > most && !most_.compare_exchange_weak(most, now);) {
  }
  std::this_thread::yield();
  inside_.fetch_sub(1);
}

}  // namespace ga::test
