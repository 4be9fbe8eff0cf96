#include "core/channel.h"

namespace ga {
namespace {

/// About what it costs to get in line and be served from there.
constexpr Duration kMoment = 2us;

}  // namespace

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
  }
  return partner.claimed || buffer_.push(value, capacity_);
}

bool Channel::receive(Message& value, Partner& partner) {
  const bool buffered = buffer_.tryPop(value);
  partner.claimed = claimFirst(senders_);
  if (!partner.claimed) {
    if (!buffered) buffer_.shrink();
    return buffered;
  }
  if (buffered) {
    buffer_.push(partner.claimed->value, capacity_);
  } else {
    value = std::move(partner.claimed->value);
  }
  return true;
}

Channel::Attempt Channel::sendToBuffer(Message& value) {
  const Guard guard(sending_);
  if (!senders_.empty() || !receivers_.empty() || closed_.outcome != Outcome::Pending) return Attempt::NeedsLock;
  if (buffer_.tryPush(value)) return Attempt::Done;
  return buffer_.slots() == capacity_ ? Attempt::NotYet : Attempt::NeedsLock;
}

Channel::Attempt Channel::receiveFromBuffer(Message& value) {
  const Guard guard(receiving_);
  if (!senders_.empty() || !receivers_.empty()) return Attempt::NeedsLock;
  if (buffer_.tryPop(value)) return Attempt::Done;
  return closed_.outcome == Outcome::Pending ? Attempt::NotYet : Attempt::NeedsLock;
}

template <class Try>
bool Channel::useBuffer(Spinner& spinner, Try attempt) const {
  if (capacity_ == 0) return false;
  Attempt last = attempt();
  if (last == Attempt::NotYet) spinner.spin([&] { return (last = attempt()) != Attempt::NotYet; }, kMoment);
  return last == Attempt::Done;
}

bool Channel::trySend(Message& value, Spinner& spinner) {
  if (useBuffer(spinner, [&] { return sendToBuffer(value); })) return true;
  Partner partner;
  const Guard guard(*this);
  return send(value, partner);
}

bool Channel::tryReceive(Message& value, Spinner& spinner) {
  if (useBuffer(spinner, [&] { return receiveFromBuffer(value); })) return true;
  Partner partner;
  const Guard guard(*this);
  return receive(value, partner);
}

void Channel::close(Result&& reason) {
  std::vector<Case*> refused;
  {
    const Guard guard(*this);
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
  const Guard guard(*this);
  return closed_.outcome != Outcome::Pending;
}

void Channel::closeAfter(Future& producer) {
  hasProducer_.store(true);
  producer.listen([self = Ref<Channel>(this)](const Result&) { self->close({Outcome::Closed}); });
}

}  // namespace ga
