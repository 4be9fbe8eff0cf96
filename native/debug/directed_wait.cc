#include "debug/directed_wait.h"

namespace ga {
namespace {

void getInLine(Director& director, Address& address, Director::Sleeper& sleeper) {
  sleeper.thread = &address;
  sleeper.wake = [&address] { address.doorbell.ring(); };
  director.sleep(sleeper);
}

bool awaitFloor(Director& director, Blocking& thread, Director::Sleeper& sleeper) {
  const auto released = [&] {
    // The director hears of nothing that comes from outside its scheduler.
    if (!sleeper.released.load() && sleeper.isReady()) director.poke();
    return sleeper.released.load();
  };
  if (thread.until(released, true)) return true;
  director.withdraw(sleeper);
  if (Task* handed = std::exchange(sleeper.handed, nullptr)) handed->end({Outcome::Cancelled});
  director.yield(&thread.address());
  return false;
}

}  // namespace

bool takeFloor(Director& director, Blocking& thread) {
  Director::Sleeper sleeper{.isReady = [] { return true; }};
  getInLine(director, thread.address(), sleeper);
  return awaitFloor(director, thread, sleeper);
}

bool waitDirected(Director& director, Blocking& thread, Director::Sleeper& sleeper) {
  Inbox& inbox = thread.address().inbox;
  Future& future = *sleeper.awaited;
  sleeper.isReady = [&] { return future.isDelivered() || inbox.isAlerted(); };
  director.noteAwait(sleeper.waiter, future);
  inbox.await(&future);
  getInLine(director, thread.address(), sleeper);
  bool alive = true;
  if (!sleeper.released.load()) {
    thread.parkSlot();
    alive = awaitFloor(director, thread, sleeper);
    thread.resumeSlot();
  }
  inbox.await(nullptr);
  return alive && thread.awaitSlot();
}

}  // namespace ga
