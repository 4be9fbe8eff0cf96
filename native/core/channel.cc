#include "core/channel.h"

namespace ga {

Channel::Partner::~Partner() {
  if (claimed) claimed->exchange->concludeWith(*claimed, std::move(result));
}

Case* Channel::claimFirst(Line& line) {
  while (Case* first = line.front()) {
    line.remove(*first);
    first->inLine = false;
    if (first->exchange->claim()) return first;
  }
  return nullptr;
}

bool Channel::send(Message& value, Partner& partner) {
  if (closed_.outcome != Outcome::Pending) return false;
  partner.claimed = claimFirst(receivers_);
  if (partner.claimed) {
    partner.result = {Outcome::Value, std::move(value)};
  } else if (buffer_.size() < capacity_) {
    buffer_.push_back(std::move(value));
  } else {
    return false;
  }
  return true;
}

bool Channel::receive(Message& value, Partner& partner) {
  partner.claimed = claimFirst(senders_);
  if (partner.claimed) buffer_.push_back(std::move(partner.claimed->value));
  if (buffer_.empty()) return false;
  value = std::move(buffer_.front());
  buffer_.pop_front();
  return true;
}

bool Channel::trySend(Message& value) {
  Partner partner;
  const Guard guard(lock_);
  return send(value, partner);
}

bool Channel::tryReceive(Message& value) {
  Partner partner;
  const Guard guard(lock_);
  return receive(value, partner);
}

void Channel::close(Result&& reason) {
  std::vector<Case*> refused;
  {
    const Guard guard(lock_);
    if (closed_.outcome != Outcome::Pending) return;
    closed_ = reason;
    while (Case* sender = claimFirst(senders_)) refused.push_back(sender);
    while (Case* receiver = claimFirst(receivers_)) refused.push_back(receiver);
  }
  for (Case* which : refused) {
    which->exchange->concludeWith(*which, which->kind == CaseKind::Send ? Result{Outcome::Closed} : Result(reason));
  }
}

bool Channel::isClosed() {
  const Guard guard(lock_);
  return closed_.outcome != Outcome::Pending;
}

void Channel::closeAfter(Future& producer) {
  hasProducer_.store(true);
  producer.listen([self = Ref<Channel>(this)](const Result&) { self->close({Outcome::Closed}); });
}

}  // namespace ga
