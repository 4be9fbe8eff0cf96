#pragma once

#include "core/lock.h"

namespace ga {

/// Adds up the time for which a thread has been ready to execute and has had no slot. Any thread.
class Starvation {
 public:
  /// These come in pairs, which may overlap.
  void begin() {
    const Guard guard(lock_);
    if (causes_++ == 0) since_ = Clock::now();
  }
  void end() {
    const Guard guard(lock_);
    if (--causes_ == 0) total_ += Clock::now() - since_;
  }

  Duration total() {
    const Guard guard(lock_);
    return causes_ > 0 ? total_ + (Clock::now() - since_) : total_;
  }

 private:
  SpinLock lock_;
  int causes_ GA_GUARDED_BY(lock_) = 0;
  Time since_ GA_GUARDED_BY(lock_);
  Duration total_ GA_GUARDED_BY(lock_){};
};

}  // namespace ga
