#pragma once

// Settled futures on their way to the one thread that asked for them.
//
//   sender:   push the future, mark it delivered, then read what the receiver awaits.
//   receiver: publish what it awaits, then read that future's mark.
//
// All four steps are sequentially consistent, so at least one side sees the other and the receiver
// never sleeps through the delivery it waits for.

#include <atomic>

#include "core/future.h"

namespace ga {

class Inbox {
 public:
  class Receiver {
   public:
    /// Any thread. `urgent` means that a blocked wait has to end.
    virtual void onMail(bool urgent) = 0;

   protected:
    ~Receiver() = default;
  };

  explicit Inbox(Receiver& receiver) : receiver_(receiver) {}
  Inbox(const Inbox&) = delete;
  Inbox& operator=(const Inbox&) = delete;
  ~Inbox() { clear(); }

  // Any thread.
  void deliver(Future& future);
  /// Ends the receiver's wait, whatever it waits for.
  void alert();

  // The receiver only.
  bool hasMail() const { return sorted_ != nullptr || pushed_.load() != nullptr; }
  /// The oldest delivery, or null.
  Future* peek();
  Ref<Future> pop();
  void clear();
  void await(const Future* future) { awaited_.store(future); }
  bool isAlerted() const { return alerted_.load(); }
  void clearAlert() { alerted_.store(false); }

 private:
  Receiver& receiver_;
  std::atomic<const Future*> awaited_{nullptr};
  std::atomic<bool> alerted_{false};
  /// Newest first. Each holds a reference.
  alignas(kCacheLine) std::atomic<Future*> pushed_{nullptr};
  /// Oldest first; the receiver's own.
  alignas(kCacheLine) Future* sorted_ = nullptr;
};

}  // namespace ga
