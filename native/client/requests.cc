// What a thread waits for, other than tasks, and the waits themselves.

#include "client/client.h"
#include "core/sleep.h"
#include "debug/directed_wait.h"
#include "runtime/runtime.h"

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
  return sleepFor(directorFor(running) ? kVirtualYield : Duration::zero(), running);
}

Wake Client::wait(Future& future, Task* waiter, Help help) {
  if (isStopping()) return Wake::Stopping;
  if (waiter) {
    waiter->function().learn(Trait::Waits);
    if (Request* request = future.asRequest()) waiter->awaitRequest(*request);
  }
  if (address_.inbox.peek()) return Wake::Done;
  if (waiter && waiter->isCancelled()) return Wake::Cancelled;
  const Scheduler* const lender = blocking_.lender();
  const bool mayLinger = !directorFor(waiter) && !(lender && lender->isContended());
  Wake wake = Wake::Done;
  if (mayLinger && linger(future, waiter, lender ? Help::None : help, wake)) return wake;
  return help == Help::AtHand ? Wake::Elsewhere : waitSlow(future, waiter, help);
}

Wake Client::waitSlow(Future& future, Task* waiter, Help help) {
  Inbox& inbox = address_.inbox;
  if (!future.isAddressedTo(inbox))
    return refuseWait("its result goes to no inbox of this thread, so nothing would wake it");
  inbox.clearAlert();
  if (inbox.hasMail() || hasNotice() || (waiter && waiter->isCancelledBeforeSleep())) return Wake::Done;
  Director* const director = directorFor(waiter);
  if (!director) {
    if (waiter) waiter->function().learn(Trait::TiesUpLane);
    return blocking_.suspendFor(future) ? Wake::Done : Wake::Stopping;
  }

  Director::Sleeper sleeper{.awaited = &future, .waiter = waiter};
  if (help != Help::None && hasStackForTask() && !(waiter && waiter->has(TaskFlag::Dedicated))) {
    sleeper.mayRun = [this](const Task& task) { return isLoaded(task.function()); };
  }
  const bool alive = waitDirected(*director, blocking_, sleeper);
  // Begun even on a thread that is stopping, whose end then fails it.
  if (sleeper.handed && beginUnlessCancelled(*sleeper.handed) && alive) return Wake::Run;
  if (!alive) return Wake::Stopping;
  return sleeper.deadlock.empty() ? Wake::Done : refuseWait(std::move(sleeper.deadlock));
}

Wake Client::enter(Scheduler& arena, Task* running) {
  if (isStopping()) return Wake::Stopping;
  if (arena.crew.engineUsers.load() >= kMostSuspensions) {
    refusal_ = std::to_string(kMostSuspensions) + " calls of execute() are inside one arena. Nest them less deeply";
    return Wake::Limit;
  }
  const Ledger::Ticket ticket = Admission::takeTicket(applyTo(arena, running));
  if (ticket == Ledger::kNoTicket) return Wake::Closed;
  if (!arena.prepareToEnter()) {
    arena.ledger().end(ticket);
    refusal_ = kNoThread;
    return Wake::Limit;
  }
  return blocking_.enter(arena, ticket, currentScheduler(running)) ? Wake::Done : Wake::Stopping;
}

}  // namespace ga
