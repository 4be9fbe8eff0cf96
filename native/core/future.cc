#include "core/future.h"

#include <deque>

#include "core/inbox.h"

namespace ga {

bool Future::settle(Result&& result) {
  std::unique_ptr<Listeners> listeners;
  {
    const Guard guard(settleLock_);
    if (outcome_.load(std::memory_order_relaxed) != Outcome::Pending) return false;
    listeners = std::move(listeners_);
    message_ = std::move(result.message);
    // Release: pairs with the load in `outcome`, after which the message may be read.
    outcome_.store(result.outcome, std::memory_order_release);
  }
  if (listeners) notify(std::move(listeners), this->result());
  if (inbox_) inbox_->deliver(*this, result.outcome);
  return true;
}

Future::Place Future::listen(Listener listener) {
  {
    const Guard guard(settleLock_);
    if (outcome() == Outcome::Pending) {
      if (!listeners_) listeners_ = std::make_unique<Listeners>();
      return listeners_->insert(listeners_->end(), std::move(listener));
    }
  }
  listener(result());
  return {};
}

void Future::stopListening(const Place& place) {
  Listeners dropped;
  const Guard guard(settleLock_);
  if (place && outcome() == Outcome::Pending) dropped.splice(dropped.end(), *listeners_, *place);
}

// A listener may settle further futures. The outermost call works through all of them, so a chain
// of any length takes constant stack.
void Future::notify(std::unique_ptr<Listeners> listeners, Result result) {
  using Backlog = std::deque<std::pair<std::unique_ptr<Listeners>, Result>>;
  static thread_local Backlog* outer = nullptr;
  if (outer) {
    outer->emplace_back(std::move(listeners), std::move(result));
    return;
  }
  Backlog backlog;
  backlog.emplace_back(std::move(listeners), std::move(result));
  outer = &backlog;
  for (; !backlog.empty(); backlog.pop_front()) {
    for (const Listener& listener : *backlog.front().first) listener(backlog.front().second);
  }
  outer = nullptr;
}

}  // namespace ga
