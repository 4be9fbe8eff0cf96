#pragma once

#include <span>
#include <string>
#include <vector>

#include "diagnostics/snapshot.h"

namespace ga {

/// A snapshot at a size that a person can read: a row for each task if they are few, and otherwise for each kind.
struct Rows {
  /// Of cycles, and of the steps of each. Those tasks always have rows of their own.
  static constexpr size_t kMostCycles = 5;
  static constexpr size_t kMostSteps = 12;

  struct Row {
    /// The oldest of its tasks.
    size_t first = 0;
    size_t count = 0;
    std::string name{};
    std::string waitsFor{};
  };

  explicit Rows(const Snapshot& snapshot);

  template <class T>
  static std::span<const T> atMost(const std::vector<T>& all, size_t most) {
    return std::span(all).first(std::min(all.size(), most));
  }

  bool areGroups = false;
  std::vector<Row> rows;
  /// For each task, its row or Snapshot::kNone.
  std::vector<size_t> rowOf;
};

}  // namespace ga
