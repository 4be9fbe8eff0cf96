#include "core/async_value.h"

#include <unordered_map>

#include "core/task.h"

namespace ga {
namespace {

Mutex& mutexOfAllValues() {
  static auto* const mutex = new Mutex;  // Never destroyed: threads may outlive static destructors.
  return *mutex;
}

/// Withdrawing it leaves the turn to whoever asked for it.
class TurnFuture final : public Request {
 public:
  TurnFuture(Ref<AsyncValue> value, Access access)
      : Request({.endsOnFailure = true}), value_(std::move(value)), access_(access) {}
  std::string describe() override { return value_->describeTurn(access_); }
  void explain(Waits& into) override { into.push_back(value_->waitFor(access_)); }

 private:
  const Ref<AsyncValue> value_;
  const Access access_;
};

constexpr const char* kCallConflict =
    "two turns of the call are on the same AsyncValue, and a write is one of them or comes between them. "
    "Pass one write() alone: it can read too";

constexpr const char* kAncestorConflict =
    "a task asked for a turn on an AsyncValue that it or an ancestor holds until it ends, and one of the two turns "
    "is a write. Use the value that was passed in, or dispose of that turn first";

}  // namespace

/// What is done once the mutex is unlocked. Declared before the guard, so that it runs after.
struct Turn::Deliveries {
  std::vector<std::pair<Ref<Request>, Result>> due;
  std::vector<Ref<Turn>> dropped;
  std::vector<Result> replaced;

  ~Deliveries() {
    for (auto& [future, result] : due) future->tryConclude(std::move(result));
  }
};

Turn::Turn(AsyncValue& value, Access access, Task* requester)
    : value_(&value), access_(access), holder_(requester ? requester->id() : 0) {
  if (requester && !requester->isCancelled() && value.passed_.load() > 0) inherited_ = findHeld(*requester);
}

Turn::~Turn() {
  if (isPassed_) value_->passed_.fetch_sub(1);
}

Ref<Turn> Turn::findHeld(Task& requester) const {
  for (Scope* scope = &requester; scope; scope = scope->parent()) {
    Task* const ancestor = scope->asTask();
    if (!ancestor) continue;
    for (const Ref<Turn>& held : ancestor->turns()) {
      if (held->value_.get() != value_.get()) continue;
      const Guard guard(mutexOfAllValues());
      if (held->state_ == State::Active) return held;
    }
  }
  return nullptr;
}

void Turn::passTo(uint64_t task) {
  holder_.store(task);
  if (!std::exchange(isPassed_, true)) value_->passed_.fetch_add(1);
}

Ref<Request> Turn::makeFuture() const { return makeRef<TurnFuture>(value_, access_); }

void Turn::place(std::span<const Ref<Turn>> turns) {
  Deliveries deliveries;
  const Guard guard(mutexOfAllValues());
  for (const Ref<Turn>& turn : turns) {
    if (turn->state_ == State::Asked) turn->placeOne(deliveries);
  }
}

void Turn::placeOne(Deliveries& deliveries) {
  AsyncValue& value = *value_;
  const Turn* const held = inherited_ && inherited_->state_ == State::Active ? inherited_.get() : nullptr;
  if (inherited_) deliveries.dropped.push_back(std::move(inherited_));
  if (!held) {
    if (access_ == Access::Write) ++value.epoch_;
    epoch_ = value.epoch_;
    if (access_ == Access::Write) ++value.epoch_;
    state_ = State::Waiting;
    retain();
    value.waiting_.pushBack(*this);
    value.advance(deliveries);
  } else if (access_ == Access::Write || held->access_ == Access::Write) {
    epoch_ = kRefused;
    grant({Outcome::Deadlock, Message::ofText(kAncestorConflict)}, deliveries);
  } else {
    // Behind a waiting writer it would never come, so it joins the ancestor's epoch.
    epoch_ = held->epoch_;
    grant(value.current_, deliveries);
  }
}

std::string Turn::findConflict(std::span<const Ref<Turn>> turns) {
  const Guard guard(mutexOfAllValues());
  std::unordered_map<const AsyncValue*, uint64_t> epochs;
  for (const Ref<Turn>& turn : turns) {
    if (turn->epoch_ == kRefused) return kAncestorConflict;
    if (turns.size() == 1 || turn->access_ == Access::Peek) continue;
    if (epochs.emplace(turn->value_.get(), turn->epoch_).first->second != turn->epoch_) return kCallConflict;
  }
  // A peek holds nobody up, so it only must not come later.
  for (const Ref<Turn>& turn : turns) {
    const auto held = epochs.find(turn->value_.get());
    if (held != epochs.end() && turn->epoch_ > held->second) return kCallConflict;
  }
  return {};
}

void Turn::grant(const Result& result, Deliveries& deliveries) {
  const bool active = isFulfilled(result.outcome) && access_ != Access::Peek;
  state_ = active ? State::Active : State::Done;
  if (active && access_ == Access::Write) value_->writing_ = true;
  if (active && access_ == Access::Read) ++value_->readers_;
  if (active) {
    retain();
    value_->active_.pushBack(*this);
  }
  granted_ = result;
  for (Ref<Request>& future : std::exchange(futures_, {})) deliveries.due.emplace_back(std::move(future), result);
}

void AsyncValue::advance(Turn::Deliveries& deliveries) {
  while (Turn* next = waiting_.front()) {
    if (writing_ || (next->access_ == Access::Write && readers_ > 0)) return;
    waiting_.remove(*next);
    deliveries.dropped.push_back(Ref<Turn>::adopt(next));
    if (next->written_.outcome != Outcome::Pending && isFulfilled(current_.outcome)) {
      deliveries.replaced.push_back(std::exchange(current_, std::move(next->written_)));
    }
    next->grant(current_, deliveries);
  }
}

std::string AsyncValue::describeTurn(Access access) const {
  return (access == Access::Write ? "its turn to write AsyncValue " : "its turn to read AsyncValue ") +
         std::to_string(number_);
}

Wait AsyncValue::waitFor(Access access) {
  Wait wait{describeTurn(access)};
  const Guard guard(mutexOfAllValues());
  for (const Turn* turn = active_.front(); turn; turn = active_.next(*turn)) wait.tasks.push_back(turn->holder_.load());
  return wait;
}

void Turn::notify(Ref<Request> future) {
  Deliveries deliveries;
  const Guard guard(mutexOfAllValues());
  if (granted_.outcome == Outcome::Pending) {
    futures_.push_back(std::move(future));
  } else {
    deliveries.due.emplace_back(std::move(future), granted_);
  }
}

void Turn::commit(Message value) {
  const Guard guard(mutexOfAllValues());
  written_ = {Outcome::Value, std::move(value)};
}

void Turn::finish(const Result& how) {
  Deliveries deliveries;
  const Guard guard(mutexOfAllValues());
  if (access_ == Access::Write && state_ != State::Done && !isFulfilled(how.outcome)) {
    written_ = how;
    if (state_ == State::Waiting) return;  // It keeps its place: the turns before it get the value.
  }
  if (state_ == State::Active && written_.outcome != Outcome::Pending) {
    deliveries.replaced.push_back(std::exchange(value_->current_, std::move(written_)));
  }
  leave(deliveries);
}

void Turn::giveUp() {
  Deliveries deliveries;
  const Guard guard(mutexOfAllValues());
  leave(deliveries);
}

void Turn::leave(Deliveries& deliveries) {
  AsyncValue& value = *value_;
  if (state_ == State::Active) {
    if (access_ == Access::Write) value.writing_ = false;
    if (access_ == Access::Read) --value.readers_;
    value.active_.remove(*this);
    deliveries.dropped.push_back(Ref<Turn>::adopt(this));
    state_ = State::Done;
  } else if (state_ != State::Done) {
    if (state_ == State::Waiting) {
      value.waiting_.remove(*this);
      deliveries.dropped.push_back(Ref<Turn>::adopt(this));
    }
    grant({Outcome::Cancelled}, deliveries);
  }
  value.advance(deliveries);
}

}  // namespace ga
