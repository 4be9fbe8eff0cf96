// The side of a send, a receive or a select that may have to wait. channel.h has the protocol.

#include <algorithm>

#include "core/channel.h"
#include "core/task.h"

namespace ga {
namespace {

Wait waitOf(const Case& which) { return Wait::onChannel(which.channel->objectNumber(), which.kind == CaseKind::Send); }

}  // namespace

Exchange::Exchange(Case&& only)
    : Request({.endsOnFailure = true, .mustBeObserved = true, .outlivesTask = only.kind == CaseKind::Send}),
      isSelect_(false) {
  cases_.push_back(std::move(only));
}

Exchange::Exchange(std::vector<Case>&& cases)
    : Request({.endsOnFailure = true, .mustBeObserved = true}), cases_(std::move(cases)), isSelect_(true) {}

void Exchange::start() {
  Channel::Partner partner;
  Result result;
  if (Case* ready = tryOrQueue(result, partner)) {
    claim();
    concludeWith(*ready, std::move(result));
  } else if (isSelect_) {
    listenToFutures();
  }
}

Case* Exchange::tryOrQueue(Result& result, Channel::Partner& partner) {
  // No callback runs before these are done with, and no stack is switched.
  static thread_local std::vector<Channel*> channels;
  static thread_local std::vector<Case*> order;
  channels.clear();
  order.clear();
  for (Case& each : cases_) {
    each.exchange = this;
    if (!each.channel) continue;
    channels.push_back(each.channel.get());
    order.push_back(&each);
  }
  std::sort(channels.begin(), channels.end());
  channels.erase(std::unique(channels.begin(), channels.end()), channels.end());

  for (Channel* channel : channels) channel->lock();
  std::sort(order.begin(), order.end(), [](const Case* a, const Case* b) GA_UNCHECKED_LOCKS {
    return std::pair(b->channel->passedOver_, a) < std::pair(a->channel->passedOver_, b);
  });
  const auto found = std::find_if(order.begin(), order.end(), [&](Case* each) GA_UNCHECKED_LOCKS {
    return each->channel->tryCase(*each, result, partner);
  });
  Case* const ready = found == order.end() ? nullptr : *found;
  if (!ready) {
    self_ = Ref<Exchange>(this);
    for (Case* each : order) {
      each->channel->lineOf(*each).pushBack(*each);
      each->inLine = true;
    }
  } else if (isSelect_) {
    for (Channel* channel : channels) ++channel->passedOver_;
    ready->channel->passedOver_ = 0;
  }
  for (Channel* channel : channels) channel->unlock();
  return ready;
}

void Exchange::listenToFutures() {
  for (Case& each : cases_) {
    if (!each.future) continue;
    const Place place = each.future->listen([self = Ref<Exchange>(this), &each](const Result& result) {
      if (!self->claim()) return;
      each.future->observe();
      self->concludeWith(each, Result(result));
    });
    {
      const Guard guard(listening_);
      if (!hasLeft_) {
        each.place = place;
        continue;
      }
    }
    each.future->stopListening(place);
    return;
  }
}

void Exchange::concludeWith(Case& chosen, Result&& result) {
  const Ref<Exchange> alive(this);
  if (isSelect_ && isFulfilled(result.outcome)) {
    const auto attachments = result.message.attachments();
    Attachments all{makeRef<Choice>(std::move(chosen.key), result.outcome)};
    all.insert(all.end(), attachments.begin(), attachments.end());
    result = {Outcome::Selected, Message(result.message.bytes(), std::move(all))};
  }
  conclude(std::move(result));
}

void Exchange::leaveLine() {
  {
    const Guard guard(listening_);
    hasLeft_ = true;
  }
  for (Case& each : cases_) {
    if (each.future) {
      each.future->stopListening(each.place);
      continue;
    }
    each.channel->withdraw(each);
  }
  self_ = nullptr;
}

std::string Exchange::describe() {
  if (isSelect_) return "a select";
  return waitOf(cases_.front()).text;
}

void Exchange::explain(Waits& into) {
  for (const Case& each : cases_) each.future ? each.future->explain(into) : into.push_back(waitOf(each));
}

// If the dependant is cancelled, a value that came later would go to nobody.
void Exchange::onPassed(Task& dependant) { dependant.addRequest(*this); }

}  // namespace ga
