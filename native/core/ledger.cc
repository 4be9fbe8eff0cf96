#include "core/ledger.h"

namespace ga {

void Ledger::end(Ticket ticket) {
  uint64_t ended = ended_.load();
  while ((ended & kWatched) == 0) {
    if (ended_.compare_exchange_weak(ended, ended + 1)) return;
  }
  endWatched(ticket);
}

template <class Change>
void Ledger::update(Change change) {
  std::vector<Ref<Future>> due;
  {
    const Guard guard(mutex_);
    change();
    std::erase_if(watchers_, [&](const Watcher& watcher) GA_REQUIRES(mutex_) {
      const uint64_t left = watcher.until == Until::Idle ? watcher.remaining : size();
      if (left > (watcher.until == Until::NoForeground ? background_ : 0)) return false;
      due.push_back(watcher.future);
      return true;
    });
    if (watchers_.empty()) ended_.fetch_and(~kWatched);
  }
  for (const Ref<Future>& future : due) future->settle({});
}

void Ledger::endWatched(Ticket ticket) {
  update([&]() GA_UNCHECKED_LOCKS {
    ended_.fetch_add(1);
    for (Watcher& watcher : watchers_) {
      if (ticket < watcher.firstLater) --watcher.remaining;
    }
  });
}

void Ledger::countInBackground(int change) {
  update([&]() GA_UNCHECKED_LOCKS { background_ += change; });
}

bool Ledger::hasForeground() {
  const Guard guard(mutex_);
  return size() > background_;
}

bool Ledger::hasBackground() {
  const Guard guard(mutex_);
  return background_ > 0;
}

void Ledger::watch(Ref<Future> future, Until until) {
  update([&]() GA_UNCHECKED_LOCKS {
    const uint64_t ended = ended_.fetch_or(kWatched) & ~kWatched;
    const uint64_t accepted = accepted_.load();
    watchers_.push_back({std::move(future), until, accepted, accepted - ended});
  });
}

}  // namespace ga
