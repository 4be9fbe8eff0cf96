#include "tbb/application_threads.h"

namespace ga {

bool ApplicationThreads::run(std::function<void()> job) {
  const Guard guard(mutex_);
  jobs_.push_back(std::move(job));
  changed_.notifyOne();
  return startThreads(0);
}

bool ApplicationThreads::provide(size_t more) {
  const Guard guard(mutex_);
  return startThreads(more);
}

bool ApplicationThreads::startThreads(size_t more) {
  try {
    for (; idle_ < jobs_.size() + more; ++idle_) threads_.emplace_back([this] { serve(); });
  } catch (const std::system_error&) {
    return false;
  }
  return true;
}

void ApplicationThreads::join() {
  std::vector<DeepThread> threads;
  {
    const Guard guard(mutex_);
    joining_ = true;
    threads.swap(threads_);
    changed_.notifyAll();
  }
  for (const DeepThread& thread : threads) thread.join();
}

void ApplicationThreads::serve() {
  for (;;) {
    std::function<void()> job;
    {
      const Guard guard(mutex_);
      while (jobs_.empty() && !joining_) changed_.wait(mutex_);
      --idle_;
      if (jobs_.empty()) return;
      job = std::move(jobs_.front());
      jobs_.pop_front();
    }
    job();
    const Guard guard(mutex_);
    ++idle_;
  }
}

}  // namespace ga
