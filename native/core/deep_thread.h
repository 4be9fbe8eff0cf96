#pragma once

#include <pthread.h>

#include <functional>
#include <memory>
#include <system_error>

namespace ga {

/// A thread with stack enough for users' code, which has to be joined. On macOS a std::thread gets 512 KiB.
class DeepThread {
 public:
  explicit DeepThread(std::function<void()> body) : body_(std::make_unique<Body>(std::move(body))) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, kStackBytes);
    const int error = pthread_create(&handle_, &attributes, run, body_.get());
    pthread_attr_destroy(&attributes);
    if (error != 0) throw std::system_error(error, std::generic_category(), "Starting a thread");
  }

  void join() const { pthread_join(handle_, nullptr); }

 private:
  using Body = std::function<void()>;
  static constexpr size_t kStackBytes = size_t{8} * 1024 * 1024;

  static void* run(void* body) noexcept {
    (*static_cast<Body*>(body))();
    return nullptr;
  }

  std::unique_ptr<Body> body_;
  pthread_t handle_{};
};

}  // namespace ga
