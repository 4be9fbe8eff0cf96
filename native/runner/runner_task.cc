// One native task, from its arguments to its result.

#include <alloca.h>

#include <cmath>
#include <exception>

#include "runner/runner.h"

namespace ga {
namespace {

/// A whole number will do for a bigint.
bool convert(ga_value& value, ga_type wanted) {
  constexpr double kMostSafe = 0x1p53;
  if (wanted == GA_BIGINT && value.type == GA_NUMBER && std::abs(value.as.number) < kMostSafe &&
      value.as.number == std::trunc(value.as.number)) {
    value = ga_bigint(static_cast<int64_t>(value.as.number));
  }
  return value.type == wanted;
}

[[gnu::noinline]] bool refuse(Frame& frame, size_t index, std::string_view found) {
  const std::vector<ga_type>& parameters = frame.task.function().native()->parameters;
  std::string text = "arguments[" + std::to_string(index) + "] of the native " + frame.task.describe() + " must be ";
  text.append(index < parameters.size() ? nameOf(parameters[index]) : "left out").append(", but is ").append(found);
  frame.abort(Outcome::WrongType, text);
  return false;
}

/// Only a string needs a place to be kept.
const char* readArgument(Frame& frame, ValueReader& reader, ga_value& value) {
  std::string text;
  const char* const problem = reader.read(value, text);
  if (!problem && value.type == GA_STRING)
    value.as.string.data = frame.kept().texts.emplace_front(std::move(text)).c_str();
  return problem;
}

/// The list ends with the positions of its gaps. A dependency beyond the parameters only gives an order.
[[gnu::noinline]] bool readDependencies(Frame& frame, ValueReader& reader, std::span<ga_value> values) {
  for (size_t i = 0, count = reader.list(); i < count; ++i) {
    ga_value position{};
    readArgument(frame, reader, position);
    const auto index = static_cast<size_t>(position.as.number);
    const Result result = frame.task.takeDependency(i);
    if (index >= values.size() || result.outcome == Outcome::Nothing) continue;
    if (result.outcome != Outcome::Value) return refuse(frame, index, "the result of a join or a select");
    ValueReader inner(result.message);
    if (const char* problem = readArgument(frame, inner, values[index])) return refuse(frame, index, problem);
    if (Shared* object = objectOf(values[index])) frame.kept().keep(*object);
  }
  return true;
}

bool readArguments(Frame& frame, const Message& message, std::span<const ga_type> types, std::span<ga_value> values) {
  const bool hasGaps = frame.task.has(TaskFlag::HasDependencies);
  ValueReader reader(message);
  const size_t given = reader.list() - (hasGaps ? 1 : 0);
  for (size_t i = 0; i < given; ++i) {
    ga_value extra{};
    if (const char* problem = readArgument(frame, reader, i < values.size() ? values[i] : extra))
      return refuse(frame, i, problem);
    if (extra.type != GA_UNDEFINED) return refuse(frame, i, nameOf(extra.type));
  }
  for (size_t i = given; i < values.size(); ++i) values[i].type = GA_UNDEFINED;
  if (hasGaps && !readDependencies(frame, reader, values)) return false;
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i].type != types[i] && !convert(values[i], types[i])) return refuse(frame, i, nameOf(values[i].type));
  }
  return true;
}

[[gnu::noinline]] void failWithException(Frame& frame) {
  try {
    throw;
  } catch (const std::exception& exception) {
    frame.fail(Outcome::Failed, exception.what());
  } catch (...) {
    frame.fail(Outcome::Failed, "a C++ exception that is no std::exception");
  }
}

}  // namespace

Frame::Frame(Runner& owner, Task& running, size_t childrenBelow)
    : ga_task{&kCalls, running.id(), {}}, runner(owner), task(running), firstChild(childrenBelow) {}

void Frame::fail(Outcome outcome, std::string_view text) {
  if (!isFailure(ending.outcome)) ending = {outcome, Message::ofText(text)};
}

ga_status Frame::abort(Outcome outcome, std::string_view text) {
  fail(outcome, text);
  aborted = true;
  return GA_ABORTED;
}

ga_status Frame::abortOnBadValue(const char* call) {
  return abort(Outcome::WrongType,
               "The native " + task.describe() + " gave " + call +
                   " a value that is not valid there. An array has to lie inside one that the task was given");
}

ga_status Frame::receive(const Message& message, ga_value& value) {
  std::string text;
  if (const char* problem = ValueReader(message).read(value, text)) {
    value.type = GA_UNDEFINED;
    return abort(Outcome::WrongType, "The native " + task.describe() + " cannot receive " + problem);
  }
  if (value.type == GA_STRING) value.as.string.data = (kept().latest = std::move(text)).c_str();
  if (Shared* object = objectOf(value)) kept().keep(*object);
  return GA_OK;
}

void Runner::execute(Task& task) {
  Frame frame(*this, task, children_.size());
  if (task.isCancelled()) {
    frame.ending.outcome = Outcome::Cancelled;
    finish(frame);
    return;
  }
  const NativeFunction& function = *task.function().native();
  const Message arguments = task.begin(nullptr, shard_);
  // A sleeping task has to fit one page of its stack.
  const std::span values(static_cast<ga_value*>(alloca((function.parameters.size() + 1) * sizeof(ga_value))),
                         function.parameters.size());
  if (readArguments(frame, arguments, function.parameters, values)) {
    if (task.has(TaskFlag::HasTimeout)) task.startTimeout();
    Frame* const outer = std::exchange(frame_, &frame);
    if (isTraced()) trace(true);
    leaveRuntime();
    try {
      function.entry(&frame, values.data());
    } catch (...) {
      failWithException(frame);
    }
    enterRuntime();
    frame_ = outer;
    if (isTraced()) trace(false);
  }
  finish(frame);
}

// The piece gets a runner of its own, so that it can block and have children like any other task.
Message Runner::callOnThisThread(Task& loop, Function& function, std::span<const ga_value> arguments) const {
  if (loop.isCancelled()) return {};
  const Ref<Runner> runner = makeRef<Runner>(scheduler_);
  runner->engine_ = engine_;
  runner->searching_ = false;
  arenaEngine()->holdSlot(true);
  Result result = runner->runAlone(loop, function, arguments);
  arenaEngine()->holdSlot(false);
  if (isFailure(result.outcome)) loop.failLoop(result);
  return result.outcome == Outcome::Value ? std::move(result.message) : Message();
}

Result Runner::runAlone(Task& loop, Function& function, std::span<const ga_value> arguments) {
  Message message;
  encodeValues(arguments, true, message);
  const Ref<Task> piece = makeRef<Task>(reserveIds(1), function, scheduler_, TaskFlags{}, std::move(message));
  piece->noteAwaitedBy(loop.id());
  if (!piece->startUnqueued(loop)) return piece->result();
  work_.runners.fetch_add(1);
  count(scheduler_, 1, 0);
  stackBase_ = static_cast<const char*>(__builtin_frame_address(0));
  sitDown();
  desk_->executing.store(true, std::memory_order_relaxed);  // Relaxed: only statistics read it.
  execute(*piece);
  if (piece->outcome() == Outcome::Pending) {
    Parker childrenEnded;
    piece->listen([&childrenEnded](const Result&) { childrenEnded.serveAndResume(); });
    suspendOn(childrenEnded);
  }
  standUp();
  retire();
  return piece->result();
}

[[gnu::flatten]] void Runner::finish(Frame& frame) {
  children_.resize(frame.firstChild);
  if (frame.result.type != GA_UNDEFINED && isFulfilled(frame.ending.outcome)) {
    frame.ending.outcome = Outcome::Value;
    encodeValues({&frame.result, 1}, false, frame.ending.message);
  }
  frame.task.end(std::move(frame.ending));
}

}  // namespace ga
