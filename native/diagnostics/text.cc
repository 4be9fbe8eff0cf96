// A snapshot as text, and as JSON.

#include <map>

#include "core/json.h"
#include "diagnostics/rows.h"

namespace ga {
namespace {

std::string inQuotes(std::string_view text) {
  std::string json = "\"";
  escapeJson(text, [&](std::string_view piece) { json.append(piece); });
  return json + "\"";
}

/// A name must neither begin a line of its own, nor steer a terminal.
std::string line(std::string_view text) {
  std::string shown;
  for (const char letter : text) {
    const std::string_view one(&letter, 1);
    if (static_cast<unsigned char>(letter) >= ' ') {
      shown += letter;
    } else {
      escapeJson(one, [&](std::string_view piece) { shown.append(piece); });
    }
  }
  return shown + "\n";
}

std::string nameOf(const Snapshot::Entry& task) { return "\"" + task.portrait.name + "\" #" + std::to_string(task.id); }

std::string stateOf(const Snapshot::Entry& task, const std::string& waitsFor) {
  return std::string(task.state) + (waitsFor.empty() ? "" : " for " + waitsFor);
}

std::string headline(const Snapshot& snapshot) {
  std::map<std::string_view, size_t> counts;
  for (const Snapshot::Entry& task : snapshot.tasks) ++counts[task.state];
  std::string text = "green-arena: " + std::to_string(snapshot.tasks.size());
  text += snapshot.tasks.size() == 1 ? " live task" : " live tasks";
  const char* separator = ": ";
  for (const auto& [state, count] : counts) {
    text.append(std::exchange(separator, ", ")).append(std::to_string(count)).append(" ").append(state);
  }
  return text + "\n";
}

std::string describeCycles(const Snapshot& snapshot) {
  std::string text;
  for (const Snapshot::Cycle& cycle : Rows::atMost(snapshot.cycles, Rows::kMostCycles)) {
    text += "\nA cycle of waits, which none of these tasks can end:\n";
    for (size_t i = 0; i < std::min(cycle.size(), Rows::kMostSteps); ++i) {
      const Snapshot::Entry& task = snapshot.tasks[cycle[i].task];
      const std::string& awaited = task.portrait.waits[cycle[i].wait].text;
      const std::string next = nameOf(snapshot.tasks[cycle[(i + 1) % cycle.size()].task]);
      text += line("  " + nameOf(task) + " waits for " + awaited +
                   (awaited.ends_with(next) ? "" : ", which is up to " + next));
    }
    if (cycle.size() > Rows::kMostSteps) text += "  and so on, through " + std::to_string(cycle.size()) + " tasks\n";
  }
  const size_t cycles = snapshot.cycles.size();
  return cycles > Rows::kMostCycles ? text + "\nThere are " + std::to_string(cycles) + " cycles in all.\n" : text;
}

void describeTree(const Snapshot& snapshot, size_t parent, const std::string& indent, std::string& text) {
  for (size_t i = 0; i < snapshot.tasks.size(); ++i) {
    const Snapshot::Entry& task = snapshot.tasks[i];
    if (task.parent != parent) continue;
    const std::string& scheduler = task.portrait.scheduler;
    const bool isElsewhere = parent == Snapshot::kNone || snapshot.tasks[parent].portrait.scheduler != scheduler;
    text += line(indent + nameOf(task) + (isElsewhere ? " (" + scheduler + ")" : "") + ": " +
                 stateOf(task, task.waitsFor()));
    describeTree(snapshot, i, indent + "  ", text);
  }
}

void describeGroups(const Snapshot& snapshot, const Rows& rows, std::string& text) {
  const size_t width = std::to_string(snapshot.tasks.size()).size();
  size_t left = snapshot.tasks.size();
  for (const Rows::Row& row : rows.rows) {
    const Snapshot::Entry& first = snapshot.tasks[row.first];
    std::string entry = std::to_string(row.count);
    entry.insert(0, width - entry.size(), ' ');
    entry.append(" × \"").append(row.name).append("\": ").append(stateOf(first, row.waitsFor));
    entry.append(row.count > 1 ? " (such as #" : " (#").append(std::to_string(first.id));
    if (first.parent != Snapshot::kNone) entry.append(", a child of ").append(nameOf(snapshot.tasks[first.parent]));
    text += line(entry + ")");
    left -= row.count;
  }
  if (left > 0) text += "and " + std::to_string(left) + " of other kinds\n";
}

}  // namespace

std::string toText(const Snapshot& snapshot) {
  std::string text = headline(snapshot) + describeCycles(snapshot) + (snapshot.tasks.empty() ? "" : "\n");
  const Rows rows(snapshot);
  rows.areGroups ? describeGroups(snapshot, rows, text) : describeTree(snapshot, Snapshot::kNone, "", text);
  return text;
}

std::string tasksToJson(const Snapshot& snapshot, size_t first, size_t count) {
  std::string json = "[";
  for (size_t i = first; i < std::min(first + count, snapshot.tasks.size()); ++i) {
    const Snapshot::Entry& task = snapshot.tasks[i];
    json.append(i > first ? "," : "").append(R"({"id":)").append(std::to_string(task.id));
    json.append(R"(,"name":)").append(inQuotes(task.portrait.name)).append(R"(,"state":)").append(inQuotes(task.state));
    if (task.parent != Snapshot::kNone)
      json.append(R"(,"parent":)").append(std::to_string(snapshot.tasks[task.parent].id));
    if (!task.portrait.waits.empty()) json.append(R"(,"waitsFor":)").append(inQuotes(task.waitsFor()));
    json += "}";
  }
  return json + "]";
}

std::string cyclesToJson(const Snapshot& snapshot) {
  std::string json = "[";
  for (const Snapshot::Cycle& cycle : snapshot.cycles) {
    json += json.size() > 1 ? ",[" : "[";
    for (const Snapshot::Step& step : cycle) {
      json.append(&step == cycle.data() ? "" : ",").append(std::to_string(snapshot.tasks[step.task].id));
    }
    json += "]";
  }
  return json + "]";
}

}  // namespace ga
