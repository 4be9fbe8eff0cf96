#pragma once

// A lane ends as a process does.
//
//   settle ──► beforeExit ──► settle ──► exit
//                  ▲             │
//                  └─────────────┘ if the event loop was dry, and a listener has given it work
//
// A process settles when its event loop is dry. A lane must not be kept by the interval or the socket of some module.
// So it waits for requests, and within its patience for timers that will be due, child processes and sockets that are
// busy.

#include "client/client.h"
#include "pool/seat.h"

namespace ga {

class Ending {
 public:
  enum class Cause : uint8_t { Unneeded, Worn, Faulted, Abandoning };

  Ending(Runtime& runtime, Seat& seat, Client& client);

  /// Counts the streams that the lane has moved to another thread and still feeds, which its event loop does not show.
  void countStreams(int change) { streams_ += change; }
  /// Something that a task has left behind is still going on.
  bool hasLiveHandles() const { return streams_ > 0 || thread().expectsEvents(); }

  bool hasBegun() const { return since_ != kNever; }
  /// At each turn of the event loop, from the first on which the lane is to end. Returns how long it may sleep.
  Duration advance(Cause cause);
  /// Until beforeExit has come, the lane may yet go on.
  bool mayBeCalledOff() const { return !hasEmitted_; }
  void callOff();
  void hurry() {
    if (hasBegun()) hasteSince_ = std::min(hasteSince_, Clock::now());
  }
  void noteEvent() { lastEvent_ = Clock::now(); }
  /// Its time is up, and its event loop has not come round to that.
  bool isStuck() const { return hasBegun() && Clock::now() >= deadline() + kExitListenerTime; }
  void stopWatching();

 private:
  ScriptThread& thread() const { return client_.blocking().thread(); }
  /// Of the library's, which the event loop does not show.
  bool expectsResults() const { return client_.handles().keepingAlive() > 0 || seat_.address.inbox.hasMail(); }
  bool isDry() const { return !thread().expectsEvents() && !expectsResults(); }
  Time deadline() const;
  Duration patience(Cause cause) const;
  Duration timeToSettle(Cause cause, Time now);
  bool emitBeforeExit(Time now);

  Runtime& runtime_;
  Seat& seat_;
  Client& client_;
  /// It has started for what the timer of an ending lane has spawned. If it waited for its own timers in turn, a
  /// shutdown would never end.
  const bool isLate_;
  int streams_ = 0;
  Time since_ = kNever;
  Time hasteSince_ = kNever;
  Time lastEvent_;
  Time lastRequest_;
  /// How long it has waited with no request in flight, up to its last look if that found none.
  Duration lingered_{};
  Time lastLook_ = kNever;
  bool hasEmitted_ = false;
  bool wasDry_ = false;
  Timers::Key watchdog_;
};

}  // namespace ga
