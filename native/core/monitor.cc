#include "core/monitor.h"

#include "core/thread_limit.h"

namespace ga {

bool Monitor::start() {
  const Guard guard(mutex_);
  if (stopping_) return true;
  armed_.store(true);
  if (!thread_.joinable()) thread_ = tryThread([this] { run(); });
  if (!thread_.joinable()) armed_.store(false);
  changed_.notifyOne();
  return thread_.joinable();
}

void Monitor::stop() {
  std::thread thread;
  {
    const Guard guard(mutex_);
    stopping_ = true;
    thread = std::move(thread_);
    changed_.notifyOne();
  }
  if (thread.joinable()) thread.join();
  const Guard guard(mutex_);
  stopping_ = false;
  armed_.store(false);
}

void Monitor::run() {
  // Staying armed through short gaps spares submitters the cost of waking this thread.
  constexpr int kQuietTicksBeforeSleep = 8;
  for (int quietTicks = 0;;) {
    quietTicks = patrol_().busy ? 0 : quietTicks + 1;
    if (quietTicks < kQuietTicksBeforeSleep) {
      if (!tick()) return;
      continue;
    }
    armed_.store(false);
    const Report last = patrol_();
    if (last.busy) armed_.store(true);
    if (!sleep(last.due)) return;
    if (armed_.load()) quietTicks = 0;
  }
}

bool Monitor::tick() {
  const Time end = Clock::now() + kMonitorTick;
  const Guard guard(mutex_);
  while (!stopping_ && changed_.wait(mutex_, end)) {
  }
  return !stopping_;
}

bool Monitor::sleep(Time due) {
  const Guard guard(mutex_);
  while (!stopping_ && !armed_.load() && changed_.wait(mutex_, due)) {
  }
  return !stopping_;
}

}  // namespace ga
