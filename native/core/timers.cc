#include "core/timers.h"

#include "core/thread_limit.h"

namespace ga {

Timers::Key Timers::after(Duration delay, Callback callback) {
  if (delay >= kForever) return {};
  const Guard guard(mutex_);
  const Key key{std::min(now(), kNever - delay) + delay, ++added_};
  queue_.emplace_hint(queue_.end(), key, std::move(callback));
  onAdded(key.first);
  return key;
}

void Timers::cancel(const Key& key) {
  Queue::node_type dropped;
  const Guard guard(mutex_);
  dropped = queue_.extract(key);
}

bool Timers::empty() {
  const Guard guard(mutex_);
  return queue_.empty() && !firing_;
}

bool WallTimers::keepThread() {
  if (!thread_.joinable() && !discarding_) thread_ = tryThread([this] { run(); });
  return thread_.joinable();
}

bool WallTimers::start() {
  const Guard guard(mutex_);
  return keepThread();
}

void WallTimers::onAdded(Time due) {
  if (!keepThread() || due >= wakesAt_) return;
  wakesAt_ = due;
  changed_.notifyAll();
}

void WallTimers::run() {
  for (Queue due = takeDue(); !due.empty(); due = takeDue()) {
    for (const auto& [key, callback] : std::exchange(due, {})) callback();
  }
}

/// Sleeps until timers are due. Empty when the thread is to end.
Timers::Queue WallTimers::takeDue() {
  Queue due;
  const Guard guard(mutex_);
  const Time restUntil = std::exchange(firing_, false) ? Clock::now() + kTimerSlack : Time();
  while (thread_.get_id() == std::this_thread::get_id()) {
    const Time present = Clock::now();
    while (present >= std::min(wakesAt_, restUntil) && !queue_.empty() && queue_.begin()->first.first <= present) {
      due.insert(due.end(), queue_.extract(queue_.begin()));
    }
    if (!due.empty()) break;
    // A wake-up that was planned for a cancelled timer is kept, so that the next need not ask again.
    if (wakesAt_ <= present) wakesAt_ = kNever;
    if (!queue_.empty()) wakesAt_ = std::min(wakesAt_, std::max(queue_.begin()->first.first, restUntil));
    changed_.wait(mutex_, wakesAt_);
  }
  firing_ = !due.empty();
  wakesAt_ = kNever;
  return due;
}

void WallTimers::rest() {
  std::thread thread;
  {
    const Guard guard(mutex_);
    if (!queue_.empty() && !discarding_) return;
    thread = std::move(thread_);
    changed_.notifyAll();
  }
  if (thread.joinable()) thread.join();
}

void WallTimers::discard() {
  {
    const Guard guard(mutex_);
    discarding_ = true;
  }
  rest();
  Queue dropped;
  const Guard guard(mutex_);
  dropped.swap(queue_);
}

}  // namespace ga
