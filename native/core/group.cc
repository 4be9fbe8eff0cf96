#include "core/group.h"

namespace ga {
namespace {

class Joiner final : public Future {
 public:
  explicit Joiner(Group& group) : group_(&group) {}
  std::string describe() override { return "a TaskGroup"; }
  Scope* work() override { return group_.get(); }

 private:
  const Ref<Group> group_;
};

}  // namespace

Group::~Group() {
  // Nobody can join any more. A maker answers for the failure itself.
  if (failure_ && !maker_) failures_.report(*failure_);
}

Ref<Future> Group::makeJoiner() { return makeRef<Joiner>(*this); }

bool Group::contains(Task* task) const {
  for (const Scope* scope = task; scope && scope != maker_.get(); scope = scope->parent()) {
    if (scope == this) return true;
  }
  return false;
}

void Group::join(Ref<Future> joiner, Task* caller) {
  if (contains(caller)) {
    joiner->settle(
        {Outcome::Deadlock, Message::ofText("a group was joined by one of its members or their descendants, "
                                            "which it has to wait for. Join it from the task that made it")});
    return;
  }
  Result result;
  {
    const Guard guard(lock_);
    if (!children_.empty()) {
      joiners_.push_back(std::move(joiner));
      return;
    }
    result = endRound();
  }
  joiner->settle(std::move(result));
}

Scope::Adoption Group::adopt(Scope& child) {
  const Guard guard(lock_);
  if (children_.empty()) {
    retain();  // Until the last member has ended.
    engineGroup_->hold();
    if (maker_ && maker_->adopt(*this) == Adoption::Cancelled) cancelled_.store(true);
  }
  child.parent_ = this;
  children_.pushBack(child);
  return isCancelled() ? Adoption::Cancelled : Adoption::Accepted;
}

void Group::disown(Scope& child, Future* failure, Aftermath& aftermath) {
  Ref<Group> self;
  std::vector<Ref<Future>> joiners;
  Result result;
  {
    const Guard guard(lock_);
    children_.remove(child);
    if (failure && !failure_) {
      failure_ = Ref<Future>(failure);
      cancelRound(aftermath);
    }
    if (!children_.empty()) return;
    self = Ref<Group>::adopt(this);
    joiners.swap(joiners_);
    std::erase_if(joiners, [](const Ref<Future>& joiner) { return joiner->outcome() != Outcome::Pending; });
    if (!joiners.empty()) result = endRound();
    leaveMaker(aftermath);
  }
  for (const Ref<Future>& joiner : joiners) joiner->settle(Result(result));
}

void Group::cancelSelf(Aftermath& aftermath) {
  const Guard guard(lock_);
  cancelRound(aftermath);
}

void Group::cancelRound(Aftermath& aftermath) {
  if (isCancelled()) return;
  cancelled_.store(true);
  engineGroup_->cancel();
  cancelChildren(aftermath);
}

Result Group::endRound() {
  engineGroup_->endRound();
  const bool cancelled = cancelled_.exchange(false);
  failurePassedOn_ = false;
  if (const Ref<Future> failure = std::move(failure_)) {
    failure->observe();
    return failure->result();
  }
  return {Outcome::Text, Message::ofText(cancelled ? "cancelled" : "complete")};
}

void Group::leaveMaker(Aftermath& aftermath) {
  Future* unjoined = failure_ && !std::exchange(failurePassedOn_, true) ? failure_.get() : nullptr;
  if (Scope* maker = std::exchange(parent_, nullptr)) {
    maker->disown(*this, unjoined, aftermath);
  } else if (unjoined) {
    failures_.reportAtExit(*unjoined);
  }
}

}  // namespace ga
