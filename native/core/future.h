#pragma once

// A future goes from Pending to one other outcome, once, under its lock.
//
//   settle: lock, store the result, take the listeners, unlock, call them, deliver to the inbox.
//   listen: lock; if pending, add the listener; otherwise unlock and call it now.
//
// Both look at the outcome under the same lock, so a listener is called exactly once however the
// two interleave, and never with the lock held.

#include <atomic>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/lock.h"
#include "core/outcome.h"
#include "core/ref.h"
#include "core/wait.h"

namespace ga {

class Inbox;
class Request;
class Scope;
class Task;

/// A thread's number for an object that its JavaScript refers to.
using Handle = int32_t;
inline constexpr Handle kNoHandle = -1;

class Future : public Shared {
 public:
  using Listener = std::function<void(const Result&)>;
  /// Empty if the listener has been called at once.
  using Place = std::optional<std::list<Listener>::iterator>;

  /// False if it had settled already. The caller holds a reference, and no lock.
  bool settle(Result&& result);
  Place listen(Listener listener);
  /// At most once for a place. The listener may still be called if the future has just settled.
  void stopListening(const Place& place);

  /// Names the one thread that receives the result. Called before any other can see the future.
  void addressTo(Inbox& inbox, Handle handle) {
    inbox_ = &inbox;
    handle_ = handle;
  }
  /// Its delivery ends the addressee's wait, whatever that is for.
  void makeUrgent() { urgent_.store(true); }
  bool isAddressedTo(const Inbox& inbox) const { return inbox_ == &inbox; }
  Handle handle() const { return handle_; }
  bool isDelivered() const { return delivered_.load(); }

  Outcome outcome() const { return outcome_.load(); }
  Result result() const { return {outcome(), message_}; }
  /// For a wait that this failure ends, which must not take it for the end of its own channel.
  Result resultForParent() const { return outcome() == Outcome::Closed ? Result{Outcome::ClosedElsewhere} : result(); }
  /// Once it has settled, and if it has no addressee.
  const Message& message() const { return message_; }
  /// For the addressee, who is the last to read a value. Failures may have further readers.
  Result takeResult() {
    const Outcome settled = outcome_.load(std::memory_order_relaxed);  // The inbox has ordered it.
    return {settled, isFailure(settled) ? Message(message_) : std::move(message_)};
  }

  // Relaxed: whoever judges a failure unobserved first synchronises with the observer's task end.
  void observe() { observed_.store(true, std::memory_order_relaxed); }
  bool isObserved() const { return observed_.load(std::memory_order_relaxed); }

  virtual void cancel() { settle({Outcome::Cancelled}); }

  /// For a report of who waits for what.
  virtual std::string describe() { return "a future"; }

  /// For a snapshot: what waiting for it comes down to. The caller holds no lock.
  virtual void explain(Waits& into) { into.push_back({describe(), {}, objectNumber()}); }
  // Relaxed: only snapshots read it.
  void noteAwaitedBy(uint64_t task) { awaitedBy_.store(task, std::memory_order_relaxed); }
  /// The id of the task that last began to wait for it, or 0.
  uint64_t awaitedBy() const { return awaitedBy_.load(); }

  /// It settles when its time comes, whatever any task does.
  virtual bool isSleep() const { return false; }
  virtual Request* asRequest() { return nullptr; }

  /// Its failure has to be observed, and it has no task or group to answer for that.
  virtual bool isOrphan() const { return false; }

  /// The tasks that have to end before this settles, which a waiter may therefore run itself.
  virtual Scope* work() { return nullptr; }

 protected:
  /// Immutable once settled. Until then a task keeps its arguments here.
  Message message_;

 private:
  friend class Inbox;
  using Listeners = std::list<Listener>;

  [[gnu::noinline]] static void notify(std::unique_ptr<Listeners> listeners, Result result);

  SpinLock settleLock_;
  std::atomic<Outcome> outcome_{Outcome::Pending};
  std::atomic<bool> observed_{false};
  std::atomic<bool> delivered_{false};
  std::atomic<bool> urgent_{false};
  Handle handle_ = kNoHandle;
  std::atomic<uint64_t> awaitedBy_{0};
  Inbox* inbox_ = nullptr;
  Future* nextInInbox_ = nullptr;
  std::unique_ptr<Listeners> listeners_ GA_GUARDED_BY(settleLock_);
};

}  // namespace ga
