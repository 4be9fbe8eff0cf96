#include "lane/client.h"

#include <algorithm>

#include "lane/runtime.h"

namespace ga {

void Client::attach(ScriptThread& thread) {
  thread_ = &thread;
  inbox_.open();
  stackBase_ = static_cast<const char*>(__builtin_frame_address(0));
  causeOfDeath_ =
      "it ran out of memory, or was terminated. If the task needs a larger heap, raise "
      "resourceLimits.maxOldGenerationSizeMb with init()";
  forgetQueueCredit();
  doorbell_.connect(&thread);
}

void Client::detach() {
  const Result lost{Outcome::LaneLost, Message::ofText(causeOfDeath_)};
  for (const auto& [handle, entry] : std::exchange(whenLost_, {})) entry.second(lost);
  // Their children are cancelled, wherever they are queued.
  for (const Running& running : running_.removeAll()) {
    if (running.task && !running.abandoned) running.task->end(Result(lost));
  }
  while (!entries_.empty()) dropEntry();
  doorbell_.connect(nullptr);
  thread_ = nullptr;
  for (const Held& held : handles_.removeAll()) {
    auto* const left = dynamic_cast<Request*>(held.object.get());
    // What has been passed to a task or sent is still wanted.
    if (left && left->isAddressedTo(inbox_) && left->isForAddressee()) left->cancel();
  }
  expected_ = keepingAlive_ = 0;
  begun_ = {};
  loaded_.clear();
  pinned_ = stopping_ = maySeeSharedMemory_ = false;
  inbox_.close();
}

void Client::cleanUpAfter(const Task& holder, const Result& cause) {
  std::erase_if(whenLost_, [&](const auto& entry) {
    if (entry.second.first == &holder) entry.second.second(cause);
    return entry.second.first == &holder;
  });
}

void Client::stopAllTasks() {
  std::vector<Ref<Task>> tasks;
  running_.forEach([&](Handle, const Running& running) {
    if (running.task && !running.abandoned) tasks.emplace_back(running.task);
  });
  handles_.forEach([&](Handle, const Held& held) {
    auto* const task = dynamic_cast<Task*>(held.object.get());
    if (task && task->outcome() == Outcome::Pending) tasks.emplace_back(task);
  });
  for (const Ref<Task>& task : tasks) runtime_.owner().noteAborted(*task);
  // Those that are queued go first, or they would start in the place of the others.
  std::partition(tasks.begin(), tasks.end(), [](const Ref<Task>& task) { return !task->isRunning(); });
  for (const Ref<Task>& task : tasks) task->cancel();
}

Handle Client::expect(Ref<Future> future, Interest interest) {
  Future& expected = *future;
  const Handle handle = handles_.add({std::move(future), interest});
  expected.addressTo(inbox_, handle);
  if (interest != Interest::Passive) ++expected_;
  if (interest == Interest::KeepsAlive ? keepingAlive_++ == 0 : interest == Interest::Waits) onExpecting();
  return handle;
}

void Client::keepAliveFor(Handle handle) {
  Interest& interest = handles_[handle].interest;
  if (interest != Interest::Waits) return;
  interest = Interest::KeepsAlive;
  ++keepingAlive_;
  onExpecting();
}

void Client::stopExpecting(Held& held) {
  const Interest was = std::exchange(held.interest, Interest::Passive);
  if (was != Interest::Passive) --expected_;
  if (was == Interest::KeepsAlive) --keepingAlive_;
}

void Client::release(Handle handle) {
  stopExpecting(handles_[handle]);
  if (!whenLost_.empty()) whenLost_.erase(handle);
  handles_.remove(handle);
}

Function& Client::function(int32_t id) {
  const auto index = static_cast<size_t>(id);
  if (index >= functions_.size()) functions_.resize(index + 1);
  if (!functions_[index]) functions_[index] = &runtime_.functions().at(id);
  return *functions_[index];
}

Future* Client::peekDelivery() {
  while (Future* future = inbox_.peek()) {
    // A lane inherits the inbox of the one that ended before it, with results that nobody expects.
    if (handles_.covers(future->handle()) && handles_[future->handle()].object.get() == future) return future;
    inbox_.pop();
  }
  return nullptr;
}

Result Client::takeDelivery() {
  const Ref<Future> future = inbox_.pop();
  Result result = future->takeResult();
  if (isFailure(result.outcome)) {
    stopExpecting(handles_[future->handle()]);
    runtime_.owner().noteStray();  // Its group may have yet to report it.
  } else {
    release(future->handle());
  }
  return result;
}

}  // namespace ga
