// How a thread waits on a debug scheduler. It parks and resumes its slot as anywhere else, but goes on
// only when the director gives it the floor.

#include "lane/client.h"

namespace ga {

Director* Client::directorFor(const Task* running) const {
  const Scheduler* const current = currentScheduler(running);
  return current ? Director::of(*current) : nullptr;
}

/// False if the thread is terminated first.
bool Client::awaitFloor(Director& director, Director::Sleeper& sleeper) {
  const auto released = [&] {
    // The director hears of nothing that comes from outside its scheduler.
    if (!sleeper.released.load() && sleeper.isReady()) director.poke();
    return sleeper.released.load();
  };
  if (block(released, true)) return true;
  director.withdraw(sleeper);
  if (sleeper.handed) sleeper.handed->end({Outcome::Cancelled});
  director.yield(this);
  return false;
}

bool Client::takeFloor(Director& director) {
  Director::Sleeper sleeper{this, [] { return true; }, [this] { doorbell_.ring(); }};
  director.sleep(sleeper);
  return awaitFloor(director, sleeper);
}

Wake Client::waitDirected(Director& director, Future& future, Task* waiter, Help help) {
  inbox_.clearAlert();
  if (inbox_.hasMail() || (waiter && waiter->isCancelledBeforeSleep())) return Wake::Done;

  Director::Sleeper sleeper{this};
  sleeper.isReady = [&] { return future.isDelivered() || inbox_.isAlerted(); };
  sleeper.wake = [this] { doorbell_.ring(); };
  if (help != Help::None && hasStackForTask() && !(waiter && waiter->has(TaskFlag::Dedicated))) {
    sleeper.mayRun = [this](const Task& task) { return isLoaded(task.function()); };
  }
  sleeper.awaited = &future;
  sleeper.waiter = waiter;
  director.noteAwait(waiter, future);

  inbox_.await(&future);
  director.sleep(sleeper);
  bool alive = true;
  if (!sleeper.released.load()) {
    parkSlot();
    alive = awaitFloor(director, sleeper);
    resumeSlot();
  }
  inbox_.await(nullptr);
  if (!alive) return Wake::Stopping;
  alive = awaitSlot();

  // Begun even on a thread that is stopping, whose end then fails it.
  if (sleeper.handed && beginUnlessCancelled(*sleeper.handed) && alive) return Wake::Run;
  if (!alive) return Wake::Stopping;
  refusal_ = std::move(sleeper.deadlock);
  return refusal_.empty() ? Wake::Done : Wake::Deadlock;
}

}  // namespace ga
