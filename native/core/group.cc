#include "core/group.h"

namespace ga {
namespace {

class Joiner final : public Request {
 public:
  Joiner(Group& group, bool ofMaker) : Request({.mustBeObserved = true}), group_(&group), ofMaker_(ofMaker) {}
  std::string describe() override { return "a TaskGroup"; }
  void explain(Waits& into) override { into.push_back({describe(), group_->idsBelow()}); }
  // Members share the fate of their maker alone, so they run on no other task's stack.
  Scope* work() override { return ofMaker_ ? group_.get() : nullptr; }

 private:
  const Ref<Group> group_;
  const bool ofMaker_;
};

}  // namespace

Group::~Group() {
  // Nobody can join any more. A maker answers for the failure itself.
  if (failure_ && !maker_) failures_.report(*failure_);
}

Ref<Request> Group::makeJoiner(const Task* caller) { return makeRef<Joiner>(*this, isMadeBy(caller)); }

bool Group::contains(Task* task) const {
  if (task && task->isCancelled()) return false;  // Its joiner is withdrawn in any case.
  for (const Scope* scope = task; scope && scope != maker_.get(); scope = scope->parent()) {
    if (scope == this) return true;
  }
  return false;
}

void Group::join(Ref<Request> joiner, Task* caller) {
  if (contains(caller)) {
    joiner->tryConclude(
        {Outcome::Deadlock, Message::ofText("a group was joined by one of its members or their descendants, "
                                            "which it has to wait for. Join it from the task that made it")});
    return;
  }
  Result result;
  {
    const Guard guard(lock_);
    if (!children_.empty()) {
      if (joiners_.size() == joiners_.capacity()) {
        std::erase_if(joiners_, [](const Ref<Request>& earlier) { return earlier->outcome() != Outcome::Pending; });
      }
      joiners_.push_back(std::move(joiner));
      return;
    }
    if (!joiner->claim()) return;
    result = endRound();
  }
  joiner->conclude(std::move(result));
}

Scope::Adoption Group::adopt(Scope& child) {
  const Guard guard(lock_);
  if (children_.empty()) {
    retain();  // Until the last member has ended.
    engineGroup_->hold();
    if (maker_ && maker_->adopt(*this) == Adoption::Cancelled) cancelled_.store(true);
  }
  link(child, depth_);
  return isCancelled() ? Adoption::Cancelled : Adoption::Accepted;
}

void Group::disown(Scope& child, Future* failure, Aftermath& aftermath) {
  Ref<Group> self;
  std::vector<Ref<Request>> joiners;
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
    std::erase_if(joiners, [](const Ref<Request>& joiner) { return !joiner->claim(); });
    if (!joiners.empty()) result = endRound();
    leaveMaker(aftermath);
  }
  for (const Ref<Request>& joiner : joiners) joiner->conclude(Result(result));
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
  fate_ = 0;
  fateHolder_ = nullptr;
  if (Scope* maker = std::exchange(parent_, nullptr)) {
    maker->disown(*this, unjoined, aftermath);
  } else if (unjoined) {
    failures_.reportAtExit(*unjoined);
  }
}

}  // namespace ga
