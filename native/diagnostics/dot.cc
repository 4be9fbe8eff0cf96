// A snapshot for Graphviz. Boxes are tasks and ovals what they wait for; dashed arrows lead to children.

#include <map>

#include "core/json.h"
#include "diagnostics/rows.h"

namespace ga {
namespace {

/// In a label a backslash begins an escape, and an ampersand an entity.
std::string label(std::string_view text) {
  constexpr size_t kMostBytes = 2000;
  std::string escaped = "label=\"";
  for (const char letter : beginningOf(text, kMostBytes)) {
    if (letter == '\n') {
      escaped += "\\n";
    } else if (letter == '&') {
      escaped += "&amp;";
    } else if (static_cast<unsigned char>(letter) < ' ') {
      escaped += ' ';
    } else {
      escaped.append(letter == '"' || letter == '\\' ? "\\" : "").push_back(letter);
    }
  }
  return escaped + "\"";
}

class Drawing {
 public:
  explicit Drawing(const Snapshot& snapshot) : snapshot_(snapshot), rows_(snapshot) {}

  std::string draw() {
    for (size_t row = 0; row < rows_.rows.size(); ++row) drawRow(row);
    for (size_t task = 0; task < snapshot_.tasks.size(); ++task) {
      const Snapshot::Entry& entry = snapshot_.tasks[task];
      if (rows_.rowOf[task] == Snapshot::kNone) continue;
      if (entry.parent != Snapshot::kNone) connect(nodeOf(entry.parent), nodeOf(task), kToChild);
      for (const Wait& wait : entry.portrait.waits) drawWait(task, wait);
    }
    for (const Snapshot::Cycle& cycle : Rows::atMost(snapshot_.cycles, Rows::kMostCycles)) drawCycle(cycle);
    for (const auto& [ends, style] : edges_) {
      text_.append("  ")
          .append(ends.first)
          .append(" -> ")
          .append(ends.second)
          .append(" [")
          .append(style)
          .append("];\n");
    }
    return "digraph tasks {\n  node [shape=box, fontname=Helvetica];\n  edge [fontname=Helvetica];\n" + text_ + "}\n";
  }

 private:
  static constexpr std::string_view kToChild = "style=dashed, color=gray";
  static constexpr std::string_view kWaits = "color=black";
  static constexpr std::string_view kInCycle = "color=red, penwidth=2";

  /// Empty for a task that is left out.
  std::string nodeOf(size_t task) const {
    const size_t row = task == Snapshot::kNone ? task : rows_.rowOf[task];
    return row == Snapshot::kNone ? "" : "task" + std::to_string(row);
  }

  /// A wait outranks being a child.
  void connect(const std::string& from, const std::string& to, std::string_view style) {
    if (from.empty() || to.empty()) return;
    std::string_view& drawn = edges_[{from, to}];
    if (drawn.empty() || style != kToChild) drawn = style;
  }

  void drawRow(size_t number) {
    const Rows::Row& row = rows_.rows[number];
    const Snapshot::Entry& first = snapshot_.tasks[row.first];
    const std::string title =
        row.count > 1 ? std::to_string(row.count) + " × " + row.name : row.name + " #" + std::to_string(first.id);
    text_ += "  " + nodeOf(row.first) + " [" + label(title + "\n" + std::string(first.state)) + "];\n";
  }

  static bool isForTask(const Wait& wait) { return wait.tasks.size() == 1 && wait.text.starts_with("task "); }

  /// The tasks of a group share one oval. Others do if they wait on the same side of one channel.
  std::string ovalOf(size_t task, const Wait& wait) {
    const Rows::Row& row = rows_.rows[rows_.rowOf[task]];
    const std::string& text = row.count > 1 ? row.waitsFor : wait.text;
    const std::string key = wait.object != 0 && row.count == 1 ? text : nodeOf(task) + text;
    const auto [oval, isNew] = ovals_.try_emplace(key, "wait" + std::to_string(ovals_.size()));
    if (isNew) text_ += "  " + oval->second + " [shape=oval, " + label(text) + "];\n";
    return oval->second;
  }

  void drawWait(size_t task, const Wait& wait) {
    constexpr size_t kMostOvals = 200;
    if (!isForTask(wait) && ovals_.size() >= kMostOvals) return;
    const std::string from = isForTask(wait) ? nodeOf(task) : ovalOf(task, wait);
    if (!isForTask(wait)) connect(nodeOf(task), from, kWaits);
    for (const uint64_t id : wait.tasks) connect(from, nodeOf(snapshot_.indexOf(id)), kWaits);
  }

  void drawCycle(const Snapshot::Cycle& cycle) {
    for (size_t i = 0; i < std::min(cycle.size(), Rows::kMostSteps); ++i) {
      const size_t task = cycle[i].task;
      const Wait& wait = snapshot_.tasks[task].portrait.waits[cycle[i].wait];
      const std::string from = isForTask(wait) ? nodeOf(task) : ovalOf(task, wait);
      if (!isForTask(wait)) connect(nodeOf(task), from, kInCycle);
      connect(from, nodeOf(cycle[(i + 1) % cycle.size()].task), kInCycle);
    }
  }

  const Snapshot& snapshot_;
  const Rows rows_;
  std::string text_;
  std::map<std::string, std::string> ovals_;
  std::map<std::pair<std::string, std::string>, std::string_view> edges_;
};

}  // namespace

std::string toDot(const Snapshot& snapshot) { return Drawing(snapshot).draw(); }

}  // namespace ga
