#pragma once

#include <map>
#include <string>

#include "core/future.h"

namespace ga {

/// The values that `shared` has declared. The first thread to come makes one, and the others wait for that. If it gives
/// up, it cancels the value, and the next to come takes over. Any thread.
class Declarations {
 public:
  struct Declared {
    /// How the maker has seen the declaration.
    std::string mark;
    Ref<Future> value;
  };

  /// Returns the first declaration for `key`, which is `own` if the caller is to make the value.
  Declared declare(const std::string& key, const Declared& own) {
    const Guard guard(mutex_);
    Declared& first = declared_[key];
    if (!first.value || first.value->outcome() == Outcome::Cancelled) first = own;
    return first;
  }

  void clear() {
    std::map<std::string, Declared> dropped;
    const Guard guard(mutex_);
    dropped.swap(declared_);
  }

 private:
  Mutex mutex_;
  std::map<std::string, Declared> declared_ GA_GUARDED_BY(mutex_);
};

}  // namespace ga
