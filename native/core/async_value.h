#pragma once

// A value whose readers and writers take turns in the order they asked.
//
//   Asked ──place──► Waiting ──all earlier conflicting turns are released──► Active ──release──► Done
//
// A turn also goes to Done from any state when it is given up, refused, or reaches a value that a
// failed writer has left. One mutex guards every value, so that the turns of one call take their
// places at the same moment: two calls can then never each be ahead of the other on different values.
// Futures are settled after it is unlocked.

#include <span>
#include <string>
#include <vector>

#include "core/list.h"
#include "core/request.h"

namespace ga {

class AsyncValue;

/// Shared with TypeScript.
enum class Access : uint8_t {
  Read,
  Write,
  Peek,  // Takes the value once earlier writers are done, and holds nobody up.
};

class Turn final : public Shared {
 public:
  /// `requester` is the running task that asks, if any.
  Turn(AsyncValue& value, Access access, Task* requester);
  ~Turn() override;
  bool connectsTasks() const override { return true; }

  /// Gives the turns their places, in this order and with no other between them.
  static void place(std::span<const Ref<Turn>> turns);
  /// Why one task could never hold all these placed turns, or empty if it can.
  static std::string findConflict(std::span<const Ref<Turn>> turns);

  /// Before `place`: the turn is for a task that its requester will not wait for.
  void detach() { inherited_ = nullptr; }

  /// The task with that id holds it from now on.
  void passTo(uint64_t task);

  /// A future for `notify`.
  Ref<Request> makeFuture() const;
  /// Settles `future` with the value when the turn comes.
  void notify(Ref<Request> future);
  /// The value that a writer leaves if it is released without an error.
  void commit(Message value);
  /// `how` is the holder's result. A writer that has not succeeded leaves that in the value's place.
  void finish(const Result& how);
  /// Ends the turn as if it had never been asked for.
  void giveUp();

 private:
  friend class AsyncValue;
  enum class State : uint8_t { Asked, Waiting, Active, Done };
  struct Deliveries;
  static constexpr uint64_t kRefused = ~uint64_t{0};

  Ref<Turn> findHeld(Task& requester) const;
  void placeOne(Deliveries& deliveries);
  void grant(const Result& result, Deliveries& deliveries);
  void leave(Deliveries& deliveries);

  const Ref<AsyncValue> value_;
  const Access access_;
  /// 0 outside a task.
  std::atomic<uint64_t> holder_;
  bool isPassed_ = false;
  // The rest is guarded by the mutex of all values, once the turn has been placed.
  State state_ = State::Asked;
  /// The nearest turn on this value that the requester or an ancestor holds until it ends. Any others are like it.
  Ref<Turn> inherited_;
  /// Turns with the same number can be active together.
  uint64_t epoch_ = 0;
  /// What its futures get: Pending until the turn comes.
  Result granted_{Outcome::Pending};
  Result written_{Outcome::Pending};
  std::vector<Ref<Request>> futures_;
  Link<Turn> link_;
};

class AsyncValue final : public Shared {
 public:
  explicit AsyncValue(Message initial) : current_{Outcome::Value, std::move(initial)} {}
  bool connectsTasks() const override { return true; }

  /// For a snapshot. It is up to the holders of the turns that are active.
  Wait waitFor(Access access);
  std::string describeTurn(Access access) const;

 private:
  friend class Turn;
  void advance(Turn::Deliveries& deliveries);

  const uint64_t number_ = nextObjectNumber();
  /// Its turns that have been passed to tasks and still exist. Without any, no ancestor needs to be asked.
  std::atomic<size_t> passed_{0};
  // Guarded by the mutex of all values.
  Result current_;
  /// Each holds a reference.
  List<Turn, &Turn::link_> waiting_;
  List<Turn, &Turn::link_> active_;
  size_t readers_ = 0;
  bool writing_ = false;
  uint64_t epoch_ = 0;
};

}  // namespace ga
