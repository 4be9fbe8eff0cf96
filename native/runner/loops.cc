#include "runner/loops.h"

#include "runner/runner.h"
#include "tbb/algorithms.h"

namespace ga {
namespace {

/// The numbers after a body's arguments.
enum class Setting : uint8_t { Begin, End, Grain, Position, Count };

/// One call of parallelFor or parallelReduce. Its range is cut into leaves, which oneTBB spreads over the arena.
class Loop {
 public:
  Loop(Frame& frame, const ga_value* args)
      : frame_(frame),
        loop_(*frame.task.function().native()),
        args_(args, loop_.body->native()->parameters.size()),
        settings_(args + args_.size()),
        begin_(setting(Setting::Begin)),
        end_(setting(Setting::End)),
        grain_(setting(Setting::Grain)),
        position_(setting(Setting::Position)) {}

  /// An empty message stands for `undefined`.
  Message run() {
    // While a leaf is blocked its thread begins the next, and an arena has room for only so many that are blocked.
    constexpr uint64_t kMostLeaves = 512;
    constexpr uint64_t kLeavesForSlot = 16;
    if (begin_ == end_) return loop_.combine ? callBody(begin_, end_) : Message();
    // With a grain nothing depends on the slots, so that the same parts are combined on every machine.
    const auto slots = static_cast<uint64_t>(frame_.task.scheduler().slots());
    const uint64_t most = grain_ > 0 ? kMostLeaves : std::min(kLeavesForSlot * slots, kMostLeaves);
    const uint64_t unit = std::max<uint64_t>(grain_, 1);
    const uint64_t leafSize = unit * divideUp(divideUp(end_ - begin_, unit), most);
    std::vector<Message> parts(divideUp(end_ - begin_, leafSize));
    forEachLeaf(*frame_.runner.arenaEngine(), parts.size(), [&](uint64_t leaf) {
      const uint64_t first = begin_ + leaf * leafSize;
      parts[leaf] = runLeaf(first, std::min(first + leafSize, end_));
    });
    for (size_t step = 1; step < parts.size(); step *= 2) {
      for (size_t i = 0; i + step < parts.size(); i += 2 * step) parts[i] = combine(parts[i], parts[i + step]);
    }
    return parts.front();
  }

 private:
  static uint64_t divideUp(uint64_t total, uint64_t by) { return (total + by - 1) / by; }

  uint64_t setting(Setting which) const {
    return static_cast<uint64_t>(settings_[static_cast<size_t>(which)].as.number);
  }

  Message runLeaf(uint64_t begin, uint64_t end) const {
    const uint64_t step = grain_ > 0 ? grain_ : end - begin;
    Message total = callBody(begin, std::min(begin + step, end));
    for (uint64_t at = begin + step; at < end && !frame_.task.isCancelled(); at += step) {
      total = combine(total, callBody(at, std::min(at + step, end)));
    }
    return total;
  }

  Message callBody(uint64_t begin, uint64_t end) const {
    std::vector<ga_value> values(args_.begin(), args_.end());
    values.at(position_) = ga_number(static_cast<double>(begin));
    values.at(position_ + 1) = ga_number(static_cast<double>(end));
    return frame_.runner.callOnThisThread(frame_.task, *loop_.body, values);
  }

  Message combine(const Message& left, const Message& right) const {
    if (!loop_.combine) return {};
    std::array<ga_value, 2> values{};
    std::array<std::string, 2> texts;
    if (!left.isEmpty()) ValueReader(left).read(values[0], texts[0]);
    if (!right.isEmpty()) ValueReader(right).read(values[1], texts[1]);
    return frame_.runner.callOnThisThread(frame_.task, *loop_.combine, values);
  }

  Frame& frame_;
  const NativeFunction& loop_;
  /// The body's.
  const std::span<const ga_value> args_;
  const ga_value* const settings_;
  const uint64_t begin_;
  const uint64_t end_;
  const uint64_t grain_;
  const uint64_t position_;
};

void runLoop(ga_task* self, const ga_value* args) {
  Frame& frame = static_cast<Frame&>(*self);
  Message total;
  frame.runner.standAside([&] { total = Loop(frame, args).run(); });
  if (frame.task.function().native()->combine && !total.isEmpty()) frame.ending = {Outcome::Value, std::move(total)};
}

Numbers numbersOf(ga_type type) {
  if (type == GA_FLOAT32_ARRAY || type == GA_FLOAT64_ARRAY) return Numbers::Floating;
  const bool isSigned =
      type == GA_INT8_ARRAY || type == GA_INT16_ARRAY || type == GA_INT32_ARRAY || type == GA_BIGINT64_ARRAY;
  return isSigned ? Numbers::Signed : Numbers::Unsigned;
}

Elements elementsOf(const ga_value& array) {
  const size_t size = elementSizeOf(array.type);
  return {{static_cast<std::byte*>(array.as.array.data), array.as.array.length * size}, size};
}

void runSort(ga_task* self, const ga_value* args) {
  Frame& frame = static_cast<Frame&>(*self);
  const bool carries = frame.task.function().native()->parameters.size() > 1;
  const Ref<Future> cancellation = makeRef<Future>();
  frame.task.watchCancellation(cancellation);
  sort(frame.runner.arenaEngine(), elementsOf(args[0]), numbersOf(args->type),
       carries ? std::optional(elementsOf(args[1])) : std::nullopt, *cancellation);
}

}  // namespace

Function& loopOver(Libraries& libraries, const std::string& name, Function& body, Function* combine) {
  std::vector<ga_type> parameters = body.native()->parameters;
  parameters.insert(parameters.end(), static_cast<size_t>(Setting::Count), GA_NUMBER);
  return libraries.builtIn(name,
                           {.entry = runLoop, .parameters = std::move(parameters), .body = &body, .combine = combine});
}

Function& sortOf(Libraries& libraries, std::vector<ga_type> types) {
  return libraries.builtIn("parallelSort()", {.entry = runSort, .parameters = std::move(types)});
}

}  // namespace ga
