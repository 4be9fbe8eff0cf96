#pragma once

// Settled futures on their way to the one thread that asked for them.
//
//   sender:   push the future, mark it delivered, then read what the receiver awaits.
//   receiver: publish what it awaits, then read that future's mark.
//
// All four steps are sequentially consistent, so at least one side sees the other and the receiver
// never sleeps through the delivery it waits for.

#include <atomic>
#include <thread>

#include "core/future.h"

namespace ga {

class Inbox {
 public:
  class Receiver {
   public:
    /// Any thread. `urgent` means that a blocked wait has to end.
    virtual void onMail(bool urgent) = 0;
    /// Any thread. The receiver has to look at its running tasks, even in the middle of one.
    virtual void onInterrupt() = 0;

   protected:
    ~Receiver() = default;
  };

  explicit Inbox(Receiver& receiver) : receiver_(receiver) {}
  Inbox(const Inbox&) = delete;
  Inbox& operator=(const Inbox&) = delete;
  ~Inbox() { close(); }

  // Any thread.
  void deliver(Future& future, Outcome outcome);
  /// Ends the receiver's wait, whatever it waits for.
  void alert();
  void interrupt() { receiver_.onInterrupt(); }

  bool hasMailFromOthers() const { return pushed_.load() != nullptr; }

  // The receiver only.
  /// Until `close`, what this thread sends to itself needs no atomic operation and wakes nobody.
  void open() { thread_.store(std::this_thread::get_id()); }
  void close();
  bool hasMail() const { return sorted_ != nullptr || pushed_.load() != nullptr; }
  /// The next delivery, or null. Those from one other thread come in the order they were sent.
  Future* peek();
  Ref<Future> pop();
  void await(const Future* future) { awaited_.store(future); }
  bool isAlerted() const { return alerted_.load(); }
  /// An exchange, so that the receiver either sees what caused an alert, or is alerted again.
  void clearAlert() { alerted_.exchange(false); }

 private:
  Receiver& receiver_;
  std::atomic<std::thread::id> thread_;
  std::atomic<const Future*> awaited_{nullptr};
  std::atomic<bool> alerted_{false};
  /// Newest first. Each holds a reference.
  alignas(kCacheLine) std::atomic<Future*> pushed_{nullptr};
  /// The receiver's own.
  alignas(kCacheLine) Future* sorted_ = nullptr;
};

}  // namespace ga
