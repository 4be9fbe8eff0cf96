#include "core/inbox.h"

namespace ga {

void Inbox::deliver(Future& future) {
  future.retain();
  future.nextInInbox_ = pushed_.load();
  while (!pushed_.compare_exchange_weak(future.nextInInbox_, &future)) {
  }
  future.delivered_.store(true);
  if (isFulfilled(future.outcome())) {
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
  if (sorted_ || !pushed_.load()) return sorted_;
  for (Future* future = pushed_.exchange(nullptr); future;) {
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

void Inbox::clear() {
  while (pop()) {
  }
}

}  // namespace ga
