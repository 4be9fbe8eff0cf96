#pragma once

#include <string>

#include "core/scheduler.h"

namespace ga {

class Runtime;

/// What keeps a thread from starting a task: a closed arena, maxPending and maxQueued.
class Admission {
 public:
  struct Applicant {
    Scheduler& scheduler;
    /// It is a task of that scheduler, and so does not count as pending.
    bool isTask;
    /// It is that, or has entered the scheduler, which is therefore not closed to it.
    bool isInside;
  };

  /// After a refusal, `refusal` names the limit, or is empty for a closed arena.
  Admission(Runtime& runtime, std::string& refusal) : runtime_(runtime), refusal_(refusal) {}
  Admission(const Admission&) = delete;
  Admission& operator=(const Admission&) = delete;
  ~Admission() { forgo(); }

  /// False if a task would be refused now. Otherwise its place under maxPending is kept, until `takePass` or `forgo`.
  bool admits(const Applicant& applicant);
  void forgo();
  bool takePass(const Applicant& applicant, Task::Pass& pass);
  static void returnPass(Scheduler& scheduler, Task::Pass pass);
  /// kNoTicket if the scheduler is closed to it.
  static Ledger::Ticket takeTicket(const Applicant& applicant);

  bool mayQueue() { return queueCredit_ > 0 || renewQueueCredit(); }
  /// Like `mayQueue`, for a task that is then made.
  bool countQueued() {
    if (!mayQueue()) return false;
    --queueCredit_;
    return true;
  }
  void forgetQueueCredit() { queueCredit_ = 0; }

 private:
  bool keepPlace(const Applicant& applicant);
  [[gnu::noinline]] bool renewQueueCredit();
  [[gnu::noinline]] bool refuse(const Scheduler* full);

  Runtime& runtime_;
  std::string& refusal_;
  /// The scheduler in which a place is kept.
  Ref<Scheduler> placeIn_;
  /// How many tasks the thread may start before it counts the queues again.
  size_t queueCredit_ = 0;
};

}  // namespace ga
