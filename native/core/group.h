#pragma once

// A set of tasks that are joined and cancelled together. In the tree it stands between its members
// and the task that made it, and is linked there only while it has members.
//
// A round runs from the first member to the join that finds the group empty. Its cancellation and
// its first failure are kept here and handed to all joiners at once, so that they agree.

#include <memory>
#include <vector>

#include "core/failure_log.h"
#include "core/task.h"

namespace ga {

/// An engine's own idea of a group, kept in step with ours. Called under the group's lock.
class EngineGroup {
 public:
  virtual ~EngineGroup() = default;
  /// A round has members. May be called again within the round.
  virtual void hold() = 0;
  virtual void cancel() = 0;
  virtual void endRound() = 0;
};

class Group final : public Shared, public Scope {
 public:
  Group(Task* maker, std::unique_ptr<EngineGroup> engineGroup, FailureLog& failures)
      : maker_(maker), failures_(failures), engineGroup_(std::move(engineGroup)) {}
  ~Group() override;
  bool connectsTasks() const override { return true; }

  bool isMadeBy(const Task* task) const { return maker_.get() == task; }

  /// A future for `join`.
  Ref<Request> makeJoiner(const Task* caller);
  /// Settles `joiner` with "complete", "cancelled" or the first failure, once no member is left.
  /// `caller` is the running task that joins, if any.
  void join(Ref<Request> joiner, Task* caller);

  Task* asTask() override { return nullptr; }

 private:
  Shared& self() override { return *this; }
  Adoption adopt(Scope& child) override;
  void disown(Scope& child, Future* failure, Aftermath& aftermath) override;
  void cancelSelf(Aftermath& aftermath) override;

  bool contains(Task* task) const;
  void cancelRound(Aftermath& aftermath) GA_REQUIRES(lock_);
  Result endRound() GA_REQUIRES(lock_);
  void leaveMaker(Aftermath& aftermath) GA_REQUIRES(lock_);

  const Ref<Task> maker_;
  FailureLog& failures_;
  const std::unique_ptr<EngineGroup> engineGroup_;
  Ref<Future> failure_ GA_GUARDED_BY(lock_);
  bool failurePassedOn_ GA_GUARDED_BY(lock_) = false;
  std::vector<Ref<Request>> joiners_ GA_GUARDED_BY(lock_);
};

}  // namespace ga
