#pragma once

#include <utility>
#include <vector>

#include "core/check.h"
#include "core/future.h"

namespace ga {

/// Small numbers for native objects, which JavaScript can hold without a finalizer. One thread's own.
template <class T>
class HandleTable {
 public:
  size_t size() const { return entries_.size() - free_.size(); }
  bool empty() const { return size() == 0; }

  Handle add(T entry) {
    if (free_.empty()) {
      entries_.push_back(std::move(entry));
      return static_cast<Handle>(entries_.size() - 1);
    }
    const Handle handle = free_.back();
    free_.pop_back();
    (*this)[handle] = std::move(entry);
    return handle;
  }

  bool covers(Handle handle) const { return static_cast<size_t>(handle) < entries_.size(); }

  T& operator[](Handle handle) {
    check(covers(handle), "a handle comes from its table");
    return entries_[static_cast<size_t>(handle)];
  }

  T remove(Handle handle) {
    free_.push_back(handle);
    return std::exchange((*this)[handle], T{});
  }

  /// Also visits a default entry for each free handle.
  template <class Visit>
  void forEach(Visit visit) const {
    for (size_t i = 0; i < entries_.size(); ++i) visit(static_cast<Handle>(i), entries_[i]);
  }

  /// Empties the table. The result has a default entry for each free handle.
  std::vector<T> removeAll() {
    free_.clear();
    return std::exchange(entries_, {});
  }

 private:
  std::vector<T> entries_;
  std::vector<Handle> free_;
};

}  // namespace ga
