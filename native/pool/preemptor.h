#pragma once

// Shares the green scheduler's slots between fresh work and the lanes that overrun their quantum. Such
// a lane keeps its thread, and its slot moves on.
//
//   Executing ──revoke──► Revoked ──the lane notices──► Waiting ──grant──► Granted ──it wakes──► Executing
//
// To revoke is to park the lane's carrier and interrupt its thread. A thread inside a system call or
// one of Node's native calls stays Revoked until it is back in JavaScript, and holds no slot meanwhile.
// A parked carrier is in no queue of the engine, so whatever else wants a slot goes first.
//
// Everything here is guarded by the pool's mutex. A lane touches its own loan only after `remove`.

#include <vector>

#include "core/scheduler.h"

namespace ga {

struct Seat;

class Preemptor {
 public:
  bool empty() const { return hogs_.empty(); }
  /// Only while it is empty.
  void configure(Scheduler& scheduler, Duration quantum) {
    scheduler_ = &scheduler;
    quantum_ = quantum;
  }

  /// The lane has executed for `service` so far.
  void add(Seat& seat, Duration service);
  void remove(Seat& seat);
  void noteWaiting(Seat& seat);
  void noteExecuting(Seat& seat);

  /// Takes slots for whoever waits in the engine, and hands out those that are free. True if it has taken one.
  bool balance();
  /// Once in a quantum, gives slots to the lanes that have had the least.
  void rotate();
  /// Tells the scheduler how much more long work may begin. `mayGrow` says that lanes are left.
  void publishRoom(bool mayGrow);

 private:
  enum class State : uint8_t { Executing, Revoked, Waiting, Granted };

  struct Hog {
    Seat* seat;
    State state = State::Executing;
    /// How long it has been going on, without the time that it was stopped.
    Duration service{};
    /// The service at which it last began a child.
    Duration lastProgress{};
    unsigned tasksBegun = 0;
    Time waitingSince{};
    Time protectedUntil{};
  };

  Hog& find(const Seat& seat);
  void account();
  int holding() const;
  int slotsForNativeTasks() const;
  bool isStarved() const;
  Duration rankOf(const Hog& hog) const;
  Hog* firstToGain();
  bool mayLose(const Hog& hog) const { return hog.state == State::Executing && now_ >= hog.protectedUntil; }
  Hog* firstToLose();
  Hog* firstToMakeRoom();
  void revoke(Hog& hog);
  static void grant(Hog& hog);
  Duration patience();

  Scheduler* scheduler_ = nullptr;
  Duration quantum_{};
  std::vector<Hog> hogs_;
  /// Service is counted up to here.
  Time now_;
  /// The lowest rank among the hogs, which never falls.
  Duration floor_{};
  /// By how much fresh work has had more than its half.
  Duration debt_{};
  Time rotationDue_;
  bool inBatch_ = false;
};

}  // namespace ga
