#include "core/ledger.h"

namespace ga {

void Ledger::end(Ticket ticket) {
  uint64_t ended = ended_.load();
  while ((ended & kWatched) == 0) {
    if (ended_.compare_exchange_weak(ended, ended + 1)) return;
  }
  endWatched(ticket);
}

void Ledger::endWatched(Ticket ticket) {
  std::vector<Ref<Future>> due;
  {
    const Guard guard(mutex_);
    ended_.fetch_add(1);
    std::erase_if(watchers_, [&](Watcher& watcher) {
      if (ticket < watcher.firstLater) --watcher.remaining;
      if (watcher.untilEmpty ? !isEmpty() : watcher.remaining > 0) return false;
      due.push_back(watcher.future);
      return true;
    });
    if (watchers_.empty()) ended_.fetch_and(~kWatched);
  }
  for (const Ref<Future>& future : due) future->settle({});
}

void Ledger::watch(Ref<Future> future, bool untilEmpty) {
  {
    const Guard guard(mutex_);
    const uint64_t ended = ended_.fetch_or(kWatched) & ~kWatched;
    const uint64_t accepted = accepted_.load();
    if (accepted != ended) {
      watchers_.push_back({std::move(future), untilEmpty, accepted, accepted - ended});
      return;
    }
    if (watchers_.empty()) ended_.fetch_and(~kWatched);
  }
  future->settle({});
}

}  // namespace ga
