#include "tbb/application_threads.h"

namespace ga {

void ApplicationThreads::run(std::function<void()> job) {
  const Guard guard(mutex_);
  jobs_.push_back(std::move(job));
  if (jobs_.size() > idle_) {
    threads_.emplace_back([this] { serve(); });
  } else {
    changed_.notifyOne();
  }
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
      ++idle_;
      while (jobs_.empty() && !joining_) changed_.wait(mutex_);
      --idle_;
      if (jobs_.empty()) return;
      job = std::move(jobs_.front());
      jobs_.pop_front();
    }
    job();
  }
}

}  // namespace ga
