#include "client/handles.h"

namespace ga {

Handle Handles::expect(Ref<Future> future, Interest interest) {
  Future& expected = *future;
  const Handle handle = table_.add({std::move(future), interest});
  expected.addressTo(inbox_, handle);
  if (interest != Interest::Passive) ++expected_;
  if (interest == Interest::KeepsAlive) ++keepingAlive_;
  return handle;
}

bool Handles::keepAliveFor(Handle handle) {
  Interest& interest = table_[handle].interest;
  if (interest != Interest::Waits) return false;
  interest = Interest::KeepsAlive;
  ++keepingAlive_;
  return true;
}

void Handles::stopExpecting(Held& held) {
  const Interest was = std::exchange(held.interest, Interest::Passive);
  if (was != Interest::Passive) --expected_;
  if (was == Interest::KeepsAlive) --keepingAlive_;
}

void Handles::release(Handle handle) {
  stopExpecting(table_[handle]);
  if (!whenLost_.empty()) whenLost_.erase(handle);
  table_.remove(handle);
}

void Handles::listPendingTasks(std::vector<Ref<Task>>& into) const {
  table_.forEach([&](Handle, const Held& held) {
    auto* const task = dynamic_cast<Task*>(held.object.get());
    if (task && task->outcome() == Outcome::Pending) into.emplace_back(task);
  });
}

Future* Handles::peekDelivery() {
  while (Future* future = inbox_.peek()) {
    // A lane inherits the inbox of the one that ended before it, with results that nobody expects.
    if (table_.covers(future->handle()) && table_[future->handle()].object.get() == future) return future;
    inbox_.pop();
  }
  return nullptr;
}

Result Handles::takeDelivery() {
  const Ref<Future> future = inbox_.pop();
  Result result = future->takeResult();
  if (isFailure(result.outcome)) {
    stopExpecting(table_[future->handle()]);
  } else {
    release(future->handle());
  }
  return result;
}

void Handles::cleanUpAfter(const Task& holder, const Result& cause) {
  std::erase_if(whenLost_, [&](const auto& entry) {
    if (entry.second.holder == &holder) entry.second.run(cause);
    return entry.second.holder == &holder;
  });
}

void Handles::cleanUpAll(const Result& cause) {
  for (const auto& [handle, cleanUp] : std::exchange(whenLost_, {})) cleanUp.run(cause);
}

void Handles::releaseAll() {
  for (const Held& held : table_.removeAll()) {
    auto* const left = dynamic_cast<Request*>(held.object.get());
    // What has been passed to a task or sent is still wanted.
    if (left && left->isAddressedTo(inbox_) && left->isForAddressee()) left->cancel();
  }
  expected_ = keepingAlive_ = 0;
}

}  // namespace ga
