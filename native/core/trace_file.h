#pragma once

#include <string>
#include <string_view>

#include "core/lock.h"
#include "core/ref.h"

namespace ga {

/// A file in Chrome's trace format: a JSON array of events, in any order.
class TraceFile final : public Shared {
 public:
  /// Null, with the error's number, if it cannot be written. That is EWOULDBLOCK while another trace has it.
  static Ref<TraceFile> create(const std::string& path, int& error);

  explicit TraceFile(int descriptor) : descriptor_(descriptor) {}
  ~TraceFile() override { close(); }

  /// Whole events, each with a comma after it. It allocates nothing.
  void write(std::string_view events);
  /// Returns the number of the first error in writing, or 0.
  int close();

  const Time start = Clock::now();

 private:
  void put(std::string_view text) GA_REQUIRES(mutex_);

  Mutex mutex_;
  int descriptor_ GA_GUARDED_BY(mutex_);
  int error_ GA_GUARDED_BY(mutex_) = 0;
};

}  // namespace ga
