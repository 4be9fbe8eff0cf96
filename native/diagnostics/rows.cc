#include "diagnostics/rows.h"

#include <algorithm>
#include <numeric>

namespace ga {
namespace {

constexpr size_t kMostRows = 40;

/// Without the number of the task or object, in which tasks of one kind differ.
std::string_view kindOf(const Waits& waits) {
  if (waits.empty()) return {};
  const std::string_view text = waits.front().text;
  return text.substr(0, text.find_last_not_of("0123456789# ") + 1);
}

}  // namespace

Rows::Rows(const Snapshot& snapshot) : areGroups(snapshot.tasks.size() > kMostRows), rowOf(snapshot.tasks.size()) {
  std::vector<bool> standsAlone(rowOf.size(), !areGroups);
  for (const Snapshot::Cycle& cycle : atMost(snapshot.cycles, kMostCycles)) {
    for (const Snapshot::Step& step : atMost(cycle, kMostSteps)) standsAlone[step.task] = true;
  }
  std::vector<Row> all;
  std::unordered_map<std::string, size_t> kinds;
  for (size_t i = 0; i < rowOf.size(); ++i) {
    const Snapshot::Entry& task = snapshot.tasks[i];
    const std::string kind = std::to_string(task.function->id()).append(task.state).append(kindOf(task.portrait.waits));
    rowOf[i] = standsAlone[i] ? all.size() : kinds.try_emplace(kind, all.size()).first->second;
    if (rowOf[i] == all.size()) all.push_back({i, 0, task.portrait.name, task.waitsFor()});
    Row& row = all[rowOf[i]];
    ++row.count;
    if (row.name != task.portrait.name) row.name = task.function->name();
    if (row.waitsFor != task.waitsFor()) row.waitsFor = std::string(kindOf(task.portrait.waits)) + " …";
  }

  std::vector<size_t> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  const auto goesFirst = [&](size_t a, size_t b) { return std::pair(all[b].count, a) < std::pair(all[a].count, b); };
  if (areGroups) std::ranges::sort(order, goesFirst);
  std::vector<size_t> places(all.size(), Snapshot::kNone);
  for (const size_t row : order) {
    if (rows.size() >= kMostRows && !standsAlone[all[row].first]) continue;
    places[row] = rows.size();
    rows.push_back(std::move(all[row]));
  }
  for (size_t& row : rowOf) row = places[row];
}

}  // namespace ga
