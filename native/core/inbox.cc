#include "core/inbox.h"

namespace ga {

void Inbox::deliver(Future& future, Outcome outcome) {
  future.retain();
  // Relaxed: only the receiver can find its own id here, and only it reads the mark then.
  if (thread_.load(std::memory_order_relaxed) == std::this_thread::get_id()) {
    future.nextInInbox_ = std::exchange(sorted_, &future);
    future.delivered_.store(true, std::memory_order_relaxed);
    return;
  }
  future.nextInInbox_ = pushed_.load(std::memory_order_relaxed);
  while (!pushed_.compare_exchange_weak(future.nextInInbox_, &future)) {
  }
  future.delivered_.store(true);
  if (isFulfilled(outcome) && !future.urgent_.load()) {
    receiver_.onMail(awaited_.load() == &future);
  } else {
    alert();  // A wait for several futures ends at the first rejection among them.
  }
}

void Inbox::alert() {
  alerted_.store(true);
  receiver_.onMail(true);
}

Future* Inbox::peek() {
  // Relaxed: a receiver that is about to sleep asks `hasMail`.
  if (sorted_ || !pushed_.load(std::memory_order_relaxed)) return sorted_;
  for (Future* future = pushed_.exchange(nullptr); future;) {
    prefetchForWriting(future, sizeof(Future));
    Future* older = std::exchange(future->nextInInbox_, sorted_);
    sorted_ = future;
    future = older;
  }
  return sorted_;
}

Ref<Future> Inbox::pop() {
  Future* oldest = peek();
  if (oldest) sorted_ = oldest->nextInInbox_;
  return Ref<Future>::adopt(oldest);
}

void Inbox::close() {
  thread_.store({});
  while (pop()) {
  }
}

}  // namespace ga
