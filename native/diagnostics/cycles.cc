// Finds the tasks that wait for each other. First it marks all that may go on: those that wait for nothing or
// for something outside, and then whatever those can help. What is left waits only for its own kind, so following
// its waits leads into a cycle.

#include <algorithm>
#include <set>

#include "diagnostics/snapshot.h"

namespace ga {
namespace {

/// Its first nodes are the tasks. The rest are their waits, and the sides of channels that those share.
class WaitGraph {
 public:
  explicit WaitGraph(const Snapshot& snapshot) : snapshot_(snapshot), nodes_(snapshot.tasks.size()) {
    // Those that wait on an object themselves come first, since the shortest cycles lead through them.
    for (const bool onObject : {true, false}) {
      for (size_t task = 0; task < snapshot.tasks.size(); ++task) {
        const Task::Portrait& portrait = snapshot.tasks[task].portrait;
        if (std::ranges::any_of(portrait.waits, &Wait::object) != onObject) continue;
        for (const uint64_t object : portrait.objects) {
          holders_[object].push_back(task);
          const size_t parent = snapshot.tasks[task].parent;
          if (parent != Snapshot::kNone) handedDown_.emplace(parent, object);
        }
      }
    }
    for (size_t task = 0; task < snapshot.tasks.size(); ++task) {
      const Task::Portrait& portrait = snapshot.tasks[task].portrait;
      std::vector<size_t> waits;
      for (const Wait& wait : portrait.waits) waits.push_back(wait.object != 0 ? sideOf(wait) : nodeOfTasks(wait));
      // A task that has begun wakes for any one of its waits.
      link(task, std::move(waits), portrait.stage == Task::Portrait::Stage::Held);
    }
  }

  std::vector<Snapshot::Cycle> findCycles() {
    markFree();
    std::vector<Snapshot::Cycle> cycles;
    std::vector<size_t> reachedFrom(snapshot_.tasks.size(), Snapshot::kNone);
    for (size_t start = 0; start < reachedFrom.size(); ++start) {
      if (nodes_[start].needed == 0) continue;
      size_t task = start;
      for (; reachedFrom[task] == Snapshot::kNone; task = after(task)) reachedFrom[task] = start;
      if (reachedFrom[task] != start) continue;
      Snapshot::Cycle& cycle = cycles.emplace_back();
      for (size_t member = task; cycle.empty() || member != task; member = after(member)) {
        cycle.push_back({member, firstStuck(member)});
      }
    }
    return cycles;
  }

 private:
  struct Node {
    std::vector<size_t> dependsOn;
    std::vector<size_t> dependants;
    /// How many more of the former have to be free for this one to be.
    size_t needed = 0;
  };

  size_t link(size_t node, std::vector<size_t> dependsOn, bool needsAll) {
    nodes_.resize(std::max(nodes_.size(), node + 1));
    for (const size_t other : dependsOn) nodes_[other].dependants.push_back(node);
    nodes_[node].needed = needsAll ? dependsOn.size() : std::min<size_t>(dependsOn.size(), 1);
    nodes_[node].dependsOn = std::move(dependsOn);
    return node;
  }

  size_t nodeOfTasks(const Wait& wait) {
    std::vector<size_t> tasks;
    tasks.reserve(wait.tasks.size());
    for (const uint64_t id : wait.tasks) tasks.push_back(snapshot_.indexOf(id));
    std::erase(tasks, Snapshot::kNone);
    return link(nodes_.size(), std::move(tasks), true);
  }

  size_t sideOf(const Wait& wait) {
    const auto [side, isNew] = sides_.try_emplace(2 * wait.object + (wait.sends ? 1 : 0), nodes_.size());
    if (!isNew) return side->second;
    std::vector<size_t> helpers = holders_[wait.object];
    std::erase_if(helpers, [&](size_t task) {
      return std::ranges::any_of(snapshot_.tasks[task].portrait.waits,
                                 [&](const Wait& own) { return own.object == wait.object && own.sends == wait.sends; });
    });
    // If those that hold it have only handed it down, its other end is outside the tasks.
    const auto handedItDown = [&](size_t task) { return handedDown_.contains({task, wait.object}); };
    if (std::ranges::all_of(helpers, handedItDown)) helpers.clear();
    return link(side->second, std::move(helpers), false);
  }

  void markFree() {
    std::vector<size_t> freed;
    for (size_t node = 0; node < nodes_.size(); ++node) {
      if (nodes_[node].needed == 0) freed.push_back(node);
    }
    while (!freed.empty()) {
      const Node& node = nodes_[freed.back()];
      freed.pop_back();
      for (const size_t dependant : node.dependants) {
        if (nodes_[dependant].needed == 0) continue;
        if (--nodes_[dependant].needed == 0) freed.push_back(dependant);
      }
    }
  }

  /// For a node that is stuck: the position of the first thing that it depends on and that is stuck too.
  size_t firstStuck(size_t node) const {
    const std::vector<size_t>& others = nodes_[node].dependsOn;
    return static_cast<size_t>(std::ranges::find_if(others, [&](size_t other) { return nodes_[other].needed > 0; }) -
                               others.begin());
  }

  /// The task that this one's wait is up to.
  size_t after(size_t task) const {
    const size_t wait = nodes_[task].dependsOn[firstStuck(task)];
    return nodes_[wait].dependsOn[firstStuck(wait)];
  }

  const Snapshot& snapshot_;
  std::vector<Node> nodes_;
  std::unordered_map<uint64_t, std::vector<size_t>> holders_;
  /// Tasks, each with an object that a child of it holds.
  std::set<std::pair<size_t, uint64_t>> handedDown_;
  std::unordered_map<uint64_t, size_t> sides_;
};

}  // namespace

std::vector<Snapshot::Cycle> findCycles(const Snapshot& snapshot) { return WaitGraph(snapshot).findCycles(); }

}  // namespace ga
