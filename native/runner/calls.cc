// The table through which a library's code calls the runtime.

#include "runner/runner.h"

namespace ga {
namespace {

/// No preemption falls inside its scope.
class InRuntime {
 public:
  explicit InRuntime(ga_task* self) : frame(static_cast<Frame&>(*self)) { frame.runner.enterRuntime(); }
  InRuntime(const InRuntime&) = delete;
  InRuntime& operator=(const InRuntime&) = delete;
  ~InRuntime() { frame.runner.leaveRuntime(); }

  Frame& frame;
};

Channel* channelOf(const ga_value& value) {
  return value.type == GA_CHANNEL ? static_cast<Channel*>(objectOf(value)) : nullptr;
}

void setResult(ga_task* self, const ga_value* value) {
  const InRuntime in(self);
  Message message;
  self->result.type = GA_UNDEFINED;
  if (!encodeValues({value, 1}, false, message)) in.frame.abortOnBadValue("ga_return");
  if (isFulfilled(in.frame.ending.outcome)) in.frame.ending = {Outcome::Value, std::move(message)};
}

void fail(ga_task* self, const char* message) { InRuntime(self).frame.fail(Outcome::Failed, message ? message : ""); }

uint64_t spawn(ga_task* self, ga_function function, const ga_value* arguments, size_t count) {
  const InRuntime in(self);
  return in.frame.runner.spawn(in.frame, function, {arguments, count});
}

ga_status wait(ga_task* self, uint64_t id, ga_value* result) {
  const InRuntime in(self);
  return in.frame.runner.wait(in.frame, id, result);
}

void forget(ga_task* self, uint64_t id) {
  const InRuntime in(self);
  in.frame.runner.takeChild(in.frame, id);
}

ga_status sleep(ga_task* self, double milliseconds) {
  const InRuntime in(self);
  if (!(milliseconds >= 0))
    return in.frame.abort(Outcome::WrongType, "ga_sleep needs a number of milliseconds, 0 or more");
  return in.frame.runner.sleep(in.frame, fromMilliseconds(milliseconds));
}

ga_status yield(ga_task* self) {
  const InRuntime in(self);
  return in.frame.runner.yield(in.frame);
}

int cancelled(ga_task* self) { return static_cast<Frame&>(*self).task.isCancelled() ? 1 : 0; }

void makeChannel(ga_task* self, size_t capacity, ga_value* value) {
  const InRuntime in(self);
  const Ref<Shared> channel = makeRef<Channel>(capacity);
  in.frame.kept().keep(*channel);
  in.frame.task.noteHeld(*channel);
  value->type = GA_CHANNEL;
  value->as.channel = channel.get();
}

[[gnu::flatten]] ga_status send(ga_task* self, const ga_value* channel, const ga_value* value) {
  const InRuntime in(self);
  Case sending{.kind = CaseKind::Send};
  if (!channelOf(*channel) || !encodeValues({value, 1}, false, sending.value))
    return in.frame.abortOnBadValue("ga_send");
  return in.frame.runner.exchange(in.frame, *channelOf(*channel), sending);
}

[[gnu::flatten]] ga_status receive(ga_task* self, const ga_value* channel, ga_value* value) {
  const InRuntime in(self);
  value->type = GA_UNDEFINED;
  if (!channelOf(*channel)) return in.frame.abortOnBadValue("ga_recv");
  Case receiving{.kind = CaseKind::Receive};
  const ga_status status = in.frame.runner.exchange(in.frame, *channelOf(*channel), receiving);
  return status == GA_OK ? in.frame.receive(receiving.value, *value) : status;
}

void close(ga_task* self, const ga_value* channel) {
  const InRuntime in(self);
  if (channelOf(*channel)) {
    channelOf(*channel)->close({Outcome::Closed});
  } else {
    in.frame.abortOnBadValue("ga_close");
  }
}

void release(ga_task* self, const ga_value* value) { InRuntime(self).frame.kept().release(objectOf(*value)); }

}  // namespace

const ga_calls kCalls{setResult, fail,        spawn, wait,    forget, sleep,  yield,
                      cancelled, makeChannel, send,  receive, close,  release};

}  // namespace ga
