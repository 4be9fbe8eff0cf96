#pragma once

// Tasks and groups form a tree. A scope ends after its children, and cancellation flows down.
//
//   adopt:  under the parent's lock, link the child and learn whether the parent is cancelled.
//   cancel: under the scope's lock, set the flag and take references to the children.
//
// So a child is either seen by the cancellation or sees it. Only a group ever holds two of these
// locks, its own and then its maker's. Whatever follows from a change is collected in an Aftermath
// and done with no lock held, in a loop, because the tree may be very deep.

#include <atomic>
#include <vector>

#include "core/future.h"
#include "core/list.h"
#include "core/request.h"

namespace ga {

class Scope {
 public:
  /// Keeps a scope alive once its parent's lock is gone.
  struct Held {
    explicit Held(Scope& held) : scope(&held), reference(&held.self()) {}
    Scope* scope;
    Ref<Shared> reference;
  };

  // Relaxed: the caller holds the lock, or will look again before it sleeps.
  bool isCancelled() const { return cancelled_.load(std::memory_order_relaxed); }
  bool isCancelledBeforeSleep() const { return cancelled_.load(); }
  /// Valid while this scope has not ended. A cancelled task may have been abandoned, and so have ended while it runs.
  Scope* parent() const { return parent_; }
  /// Tasks of the same fate are forced together when a timeout or a signal stops them. 0 if none can.
  uint64_t fate() const { return fate_; }
  /// How many tasks are above it.
  uint32_t depth() const { return depth_; }
  /// Null for a group.
  virtual Task* asTask() = 0;

  /// Cancels this scope and everything under it.
  void cancelTree();

  /// Its children, with the members of groups in the place of those.
  std::vector<Ref<Task>> tasksBelow();
  std::vector<uint64_t> idsBelow();

  /// Calls `visit` with each child, oldest first and under the lock, until it returns false.
  template <class Visit>
  void visitChildren(Visit visit) {
    const Guard guard(lock_);
    for (Scope* child = children_.front(); child && visit(*child); child = Children::next(*child)) {
    }
  }

 protected:
  friend class Group;
  friend class Task;

  enum class Adoption : uint8_t { Accepted, Cancelled };

  struct Withdrawal {
    Ref<Request> request{};
    /// What it ends with, unless that has been observed by then. Null to cancel it.
    Ref<Future> failure{};
    bool applies = true;
    /// In the place of a request: a native task, which withdraws its own.
    Ref<Future> nudged{};

    void run() const;
  };

  struct Aftermath {
    std::vector<Withdrawal> toWithdraw;
    std::vector<Held> toCancel;
    std::vector<Task*> toComplete;
    /// The usual case, one task, without an allocation.
    Task* nextToComplete = nullptr;

    void complete(Task& task);
    [[gnu::noinline]] void withdrawAll();
    void run();
  };

  ~Scope() = default;

  virtual Shared& self() = 0;
  virtual Adoption adopt(Scope& child) = 0;
  /// `child` has ended. `failure` is the future that failed, if this scope may have to answer for it.
  virtual void disown(Scope& child, Future* failure, Aftermath& aftermath) = 0;
  /// Cancels this scope alone, and leaves its children to the aftermath.
  virtual void cancelSelf(Aftermath& aftermath) = 0;

  void link(Scope& child, uint32_t depth) GA_REQUIRES(lock_) {
    child.depth_ = depth;
    child.parent_ = this;
    child.fate_ = fate_;
    child.fateHolder_ = fateHolder_;
    children_.pushBack(child);
  }
  [[gnu::noinline]] void cancelChildren(Aftermath& aftermath) GA_REQUIRES(lock_);

  SpinLock lock_;
  /// Written under the lock.
  std::atomic<bool> cancelled_{false};
  /// Set on adoption.
  uint32_t depth_ = 0;
  /// Set on adoption. A parent outlives its children.
  Scope* parent_ = nullptr;
  /// Inherited on adoption. The holder is the nearest of itself and its ancestors that has a fate of its own.
  uint64_t fate_ = 0;
  Task* fateHolder_ = nullptr;
  /// Guarded by the parent's lock.
  Link<Scope> siblings_;
  using Children = List<Scope, &Scope::siblings_>;
  Children children_ GA_GUARDED_BY(lock_);
};

}  // namespace ga
