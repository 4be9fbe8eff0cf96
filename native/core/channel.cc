#include "core/channel.h"

#include <deque>

namespace ga {

Channel::Partner::~Partner() {
  if (claimed) claimed->exchange->concludeWith(*claimed, std::move(result));
  if (toResume) toResume->resume();
}

void Channel::Partner::complete(Case& which, Result&& with) {
  if (which.exchange) {
    claimed = &which;
    result = std::move(with);
    return;
  }
  which.outcome = with.outcome;
  if (which.kind == CaseKind::Receive) which.value = std::move(with.message);
  toResume = which.parker->serve();
}

Case* Channel::claimFirst(Line& line) {
  while (Case* first = line.front()) {
    line.remove(*first);
    first->inLine = false;
    if (!first->exchange || first->exchange->claim()) return first;
  }
  return nullptr;
}

bool Channel::send(Message& value, Partner& partner) {
  if (closed_.outcome != Outcome::Pending) return false;
  Case* const receiver = claimFirst(receivers_);
  if (receiver) partner.complete(*receiver, {Outcome::Value, std::move(value)});
  return receiver || buffer_.push(value, capacity_);
}

bool Channel::receive(Message& value, Partner& partner) {
  const bool buffered = buffer_.tryPop(value);
  Case* const sender = claimFirst(senders_);
  if (!sender) {
    if (!buffered) buffer_.shrink();
    return buffered;
  }
  if (buffered) {
    buffer_.push(sender->value, capacity_);
  } else {
    value = std::move(sender->value);
  }
  partner.complete(*sender, {});
  return true;
}

/// A closed channel is ready too, with an error.
bool Channel::tryCase(Case& which, Result& result, Partner& partner) {
  if (which.kind == CaseKind::Send) {
    if (send(which.value, partner)) return true;
    if (closed_.outcome == Outcome::Pending) return false;
    result = {Outcome::Closed};
    return true;
  }
  Message value;
  if (receive(value, partner)) {
    result = {Outcome::Value, std::move(value)};
    return true;
  }
  if (closed_.outcome == Outcome::Pending) return false;
  result = closed_;
  return true;
}

[[gnu::flatten]] bool Channel::exchangeOrQueue(Case& which) {
  const bool sends = which.kind == CaseKind::Send;
  which.outcome = Outcome::Value;
  if (capacity_ > 0 && (sends ? sendToBuffer(which.value) : receiveFromBuffer(which.value)) == Attempt::Done)
    return true;
  Partner partner;
  const Guard guard(*this);
  if (sends ? send(which.value, partner) : receive(which.value, partner)) return true;
  if (closed_.outcome != Outcome::Pending) {
    which.outcome = sends ? Outcome::Closed : closed_.outcome;
    return true;
  }
  lineOf(which).pushBack(which);
  which.inLine = true;
  return false;
}

bool Channel::withdraw(Case& which) {
  const Guard guard(*this);
  if (which.inLine) lineOf(which).remove(which);
  return std::exchange(which.inLine, false);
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
  if (last == Attempt::NotYet) spinner.spin([&] { return (last = attempt()) != Attempt::NotYet; }, kChannelSpinTime);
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
  std::deque<Partner> refused;
  const Guard guard(*this);
  if (closed_.outcome != Outcome::Pending) return;
  closed_ = std::move(reason);
  while (Case* sender = claimFirst(senders_)) refused.emplace_back().complete(*sender, {Outcome::Closed});
  while (Case* receiver = claimFirst(receivers_)) refused.emplace_back().complete(*receiver, Result(closed_));
}

void Channel::discard() {
  close({Outcome::Closed});
  for (Message value; receiveFromBuffer(value) == Attempt::Done;) value = {};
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
