// Requests that a thread makes: sleeps, exchanges on channels, yields.

#include "core/sleep.h"
#include "lane/client.h"
#include "lane/runtime.h"

namespace ga {

Timers& Client::timersFor(const Task* running) {
  Scheduler* const current = currentScheduler(running);
  return current ? current->timers() : runtime_.timers();
}

Handle Client::sleepFor(Duration delay, Task* running) {
  const Ref<Sleep> sleep = makeRef<Sleep>(timersFor(running));
  return request(sleep, Interest::KeepsAlive, running, [&] {
    if (!running || !running->isCancelled()) sleep->start(delay);
  });
}

// A rejection ends a wait for any future. This one belongs to no task, so it has only one cause.
Handle Client::startAlarm(Duration delay, const Task* running) {
  const Ref<Sleep> alarm = makeRef<Sleep>(timersFor(running));
  return request(alarm, Interest::Passive, nullptr, [&] { alarm->start(delay, Outcome::Cancelled); });
}

Handle Client::exchange(const Ref<Exchange>& exchange, Interest interest, Task* running) {
  return request(exchange, interest, running, [&] {
    if (!running || !running->isCancelled()) exchange->start();
  });
}

Handle Client::yieldNow(Task* running, bool /*mayBlock*/) {
  // Virtual time has to pass, or a loop of yields would keep every sleeper asleep.
  constexpr Duration kVirtualYield = 100us;
  return sleepFor(directorFor(running) ? kVirtualYield : Duration::zero(), running);
}

}  // namespace ga
