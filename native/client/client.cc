#include "client/client.h"

#include <algorithm>

#include "runtime/runtime.h"

namespace ga {

void Client::attach(ScriptThread& thread) {
  stackBase_ = static_cast<const char*>(__builtin_frame_address(0));
  blocking_.attach(thread);
}

void Client::detach() {
  const Result lost{Outcome::LaneLost, Message::ofText(causeOfDeath_)};
  admission_.forgo();
  handles_.cleanUpAll(lost);
  // Their children are cancelled, wherever they are queued.
  for (const Running& running : running_.removeAll()) {
    if (running.task && !running.abandoned) running.task->end(Result(lost));
  }
  blocking_.detach();
  handles_.releaseAll();
  begun_ = {};
  address_.inbox.close();
}

void Client::stopAllTasks() {
  std::vector<Ref<Task>> tasks;
  running_.forEach([&](Handle, const Running& running) {
    if (running.task && !running.abandoned) tasks.emplace_back(running.task);
  });
  handles_.listPendingTasks(tasks);
  for (const Ref<Task>& task : tasks) runtime_.owner().noteAborted(*task);
  // Those that are queued go first, or they would start in the place of the others.
  std::partition(tasks.begin(), tasks.end(), [](const Ref<Task>& task) { return !task->isRunning(); });
  for (const Ref<Task>& task : tasks) task->cancel();
}

Handle Client::expect(Ref<Future> future, Interest interest) {
  const Handle handle = handles_.expect(std::move(future), interest);
  if (interest == Interest::KeepsAlive ? handles_.keepingAlive() == 1 : interest == Interest::Waits) onExpecting();
  return handle;
}

void Client::keepAliveFor(Handle handle) {
  if (handles_.keepAliveFor(handle)) onExpecting();
}

Result Client::takeDelivery() {
  Result result = handles_.takeDelivery();
  if (isFailure(result.outcome)) runtime_.owner().noteStray();  // Its group may have yet to report it.
  return result;
}

Function& Client::function(int32_t id) {
  const auto index = static_cast<size_t>(id);
  if (index >= functions_.size()) functions_.resize(index + 1);
  if (!functions_[index]) functions_[index] = &runtime_.functions().at(id);
  return *functions_[index];
}

void Client::markLoaded(const Function& function) {
  const auto index = static_cast<size_t>(function.id());
  if (index >= loaded_.size()) loaded_.resize(index + 1);
  loaded_[index] = true;
}

bool Client::isLoaded(const Function& function) const {
  const auto index = static_cast<size_t>(function.id());
  return index < loaded_.size() && loaded_[index];
}

bool Client::hasStackForTask() const {
  return stackBase_ - static_cast<const char*>(__builtin_frame_address(0)) < stackForWaiters_;
}

void Client::addRunning(Task& task, bool onWaitingStack, Time since) {
  begun_.handle = running_.add({&task, since, onWaitingStack});
  begun_.task = &task;
  begun_.arguments = task.begin(&address_.inbox, shard_);
  begun_.onWaitingStack = onWaitingStack;
}

bool Client::beginUnlessCancelled(Task& task) {
  if (task.isCancelled()) {
    task.end({Outcome::Cancelled});
    return false;
  }
  begin(task, true);
  return true;
}

void Client::finish(Handle handle, Result&& result) {
  Task* const task = removeRunning(handle);
  if (!task) return;
  if (task->has(TaskFlag::Setup) && !isFulfilled(result.outcome)) onSetupThrown(result);
  task->end(std::move(result));
}

void Client::finishWith(Handle handle, Future& source) {
  if (Task* task = removeRunning(handle)) task->endWith(source);
}

}  // namespace ga
