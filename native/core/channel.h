#pragma once

// A channel has a buffer, and a line each of senders and of receivers. Senders wait only while the
// buffer is full, and receivers only while it is empty.
//
// Whatever cannot be done at once becomes an exchange: a request with one case for a send or a
// receive, and several for a select.
//
//   exchange: lock all its channels in the order of their addresses; do a case that is ready, or
//             else put every case in line; unlock.
//   partner:  under one channel's lock, take cases off the line until the claim of one succeeds, and
//             move the value. After unlocking, conclude that exchange, which leaves its other lines.
//
// A value moves only after a claim and under the lock, so none is lost or delivered twice.
//
// The lock has a half for each side. While nobody is in line, its own half is enough to use the buffer.

#include <string>
#include <vector>

#include "core/list.h"
#include "core/parker.h"
#include "core/request.h"
#include "core/ring.h"
#include "core/spin.h"

namespace ga {

class Channel;
class Exchange;

/// Shared with TypeScript.
enum class CaseKind : uint8_t {
  Receive,
  Send,
  Future,
};

struct Case {
  CaseKind kind = CaseKind::Receive;
  Ref<Channel> channel{};
  /// Of a send.
  Message value{};
  Ref<Future> future{};
  /// Of a select: what the result calls this case.
  std::u16string key{};

  // The rest is the exchange's, and guarded by the channel's lock.
  Exchange* exchange = nullptr;
  bool inLine = false;
  Link<Case> link{};
  Future::Place place{};
  /// A native task has this in the place of an exchange, and gets its result here and in `value`.
  Parker* parker = nullptr;
  Outcome outcome = Outcome::Pending;
};

/// The first attachment of a result whose outcome is Selected. The rest is the result of that case.
struct Choice final : Shared {
  Choice(std::u16string chosen, Outcome result) : key(std::move(chosen)), outcome(result) {}
  const std::u16string key;
  const Outcome outcome;
};

class GA_ANNOTATE(capability("mutex")) Channel final : public Shared {
 public:
  explicit Channel(size_t capacity) : capacity_(capacity) {}

  /// These do nothing, and return false, if they would have to wait or the channel is closed.
  /// The other side may be about to use the buffer, and `spinner` knows whether to give it a moment.
  bool trySend(Message& value, Spinner& spinner);
  bool tryReceive(Message& value, Spinner& spinner);

  /// For a native task. True if it is done; otherwise its parker is served when it is.
  bool exchangeOrQueue(Case& which);
  /// False if it has been served.
  bool withdraw(Case& which);

  /// Senders that wait are refused. Receivers get what is buffered, then `reason`.
  void close(Result&& reason);
  /// For the only reader, who has left: closes it, and frees what is buffered.
  void discard();
  bool isClosed();
  uint64_t objectNumber() const override { return number_; }
  /// Closes the channel when `producer` settles, so that a receive is sure to end.
  void closeAfter(Future& producer);
  bool hasProducer() const { return hasProducer_.load(); }

  void lock() GA_ANNOTATE(acquire_capability()) GA_UNCHECKED_LOCKS {
    sending_.lock();
    if (capacity_ > 0) receiving_.lock();
  }
  void unlock() GA_ANNOTATE(release_capability()) GA_UNCHECKED_LOCKS {
    if (capacity_ > 0) receiving_.unlock();
    sending_.unlock();
  }

 private:
  friend class Exchange;
  using Line = List<Case, &Case::link>;
  /// The waiting case that an operation has claimed. Declared before the guard, so that it is concluded after.
  struct Partner {
    Partner() = default;
    Partner(const Partner&) = delete;
    Partner& operator=(const Partner&) = delete;
    ~Partner();

    /// Under the lock, once the value has moved.
    void complete(Case& which, Result&& with);

    Case* claimed = nullptr;
    Result result;
    Resumable* toResume = nullptr;
  };

  enum class Attempt : uint8_t { Done, NotYet, NeedsLock };

  template <class Try>
  bool useBuffer(Spinner& spinner, Try attempt) const;
  Attempt sendToBuffer(Message& value);
  Attempt receiveFromBuffer(Message& value);
  static Case* claimFirst(Line& line);
  bool send(Message& value, Partner& partner) GA_REQUIRES(this);
  bool receive(Message& value, Partner& partner) GA_REQUIRES(this);
  bool tryCase(Case& which, Result& result, Partner& partner) GA_REQUIRES(this);
  Line& lineOf(const Case& which) { return which.kind == CaseKind::Send ? senders_ : receivers_; }

  alignas(kCacheLine) SpinLock sending_;
  alignas(kCacheLine) SpinLock receiving_;
  Ring buffer_;
  const size_t capacity_;
  const uint64_t number_ = nextObjectNumber();
  /// These are written under the whole lock, and may be read under either half.
  Line senders_;
  Line receivers_;
  /// Pending while the channel is open.
  Result closed_{Outcome::Pending};
  /// How many selects have chosen another channel since one chose this. The highest is tried first,
  /// which is fair and, unlike chance, the same on every run.
  uint64_t passedOver_ GA_GUARDED_BY(this) = 0;
  std::atomic<bool> hasProducer_{false};
};

class Exchange final : public Request {
 public:
  /// A send or a receive.
  explicit Exchange(Case&& only);
  /// A select.
  explicit Exchange(std::vector<Case>&& cases);

  /// Before any other thread can withdraw it.
  void start();

  std::string describe() override;
  void explain(Waits& into) override;

 private:
  friend class Channel;

  Case* tryOrQueue(Result& result, Channel::Partner& partner) GA_UNCHECKED_LOCKS;
  void listenToFutures();
  /// After a successful claim.
  [[gnu::noinline]] void concludeWith(Case& chosen, Result&& result);
  void leaveLine() override;
  void onPassed(Task& dependant) override;

  std::vector<Case> cases_;
  const bool isSelect_;
  /// Guards the places of its future cases, and that none is added once they have been left.
  SpinLock listening_;
  bool hasLeft_ GA_GUARDED_BY(listening_) = false;
  /// Set while it is in any channel's line, which holds no reference of its own.
  Ref<Exchange> self_;
};

}  // namespace ga
