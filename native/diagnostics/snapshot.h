#pragma once

// Every live task, and what it waits for. Any thread may take one, and no other has to stop for it; so a task
// that moves meanwhile may be missing, and one that stands still is right.

#include <string>
#include <unordered_map>
#include <vector>

#include "core/task.h"

namespace ga {

class Runtime;

struct Snapshot {
  static constexpr size_t kNone = SIZE_MAX;

  struct Entry {
    uint64_t id = 0;
    /// An index into `tasks`.
    size_t parent = kNone;
    const Function* function = nullptr;
    std::string_view state{};
    /// With all that it waits for.
    Task::Portrait portrait{};

    std::string waitsFor() const;
  };

  /// One task of a cycle, and which of its waits is up to the next.
  struct Step {
    size_t task;
    size_t wait;
  };
  using Cycle = std::vector<Step>;

  static Snapshot take(Runtime& runtime);
  size_t indexOf(uint64_t id) const {
    const auto found = indexes.find(id);
    return found == indexes.end() ? kNone : found->second;
  }

  /// In the order of their ids.
  std::vector<Entry> tasks;
  std::unordered_map<uint64_t, size_t> indexes;
  std::vector<Cycle> cycles;
};

/// Among the tasks that no other task can help, one cycle for each knot.
std::vector<Snapshot::Cycle> findCycles(const Snapshot& snapshot);

/// For a person. Many tasks are grouped.
std::string toText(const Snapshot& snapshot);
std::string toDot(const Snapshot& snapshot);
/// The tasks from `first` on, at most `count`, and the cycles.
std::string tasksToJson(const Snapshot& snapshot, size_t first, size_t count);
std::string cyclesToJson(const Snapshot& snapshot);

}  // namespace ga
