// The end of a lane: force, abandonment, a stray error and stand-ins.
//
// Mirrors    native/lane/retirement.cc, native/core/task_stop.cc (abort, cancel, stoppedHolder, adoptStandIn,
//            forceTree), Task::end and Task::cancelSelf of task.cc, Lane::take, removeRunning and detach of
//            native/lane/lane.cc, Client::detach of native/client/client.cc, and contain and exit of lib/lane/stray-errors.ts.
// Checks     A lane that halts has only forced tasks, unless its event loop has stopped turning, and never has one of
//            another fate. If a timeout or a signal stops a task whose body is going, the future that it was meant for
//            rejects only when no code of that task is left. No task ends twice. Once nothing moves, a future is
//            pending only for a body that never ends and is not forced, and a lane that retires has ended unless it
//            has such a body.
// Abstracts  Memory is sequentially consistent. There is one lane. Tasks 0 and 1 are under one signal, and task 2 has
//            another fate. The picker is the rule of one fate at a time. A grace may end at any time, and force is
//            repeated only when something has changed. A task that is cancelled ends as any other does, or never.
//            Termination is at once. Nothing wears the lane out.
// Variants   CHILD makes task 1 a child of task 0, which alone has the signal.
//            LOOP makes task 0 one that may not be abandoned.
//            SINGLE is the one lane of an arena that restarts. It has tasks of all fates, loses them with any that is
//            stopped, and has no stand-ins. own_lanes.pml has its state.

#include "lock.pml"

#define TASKS 3
#define NOBODY TASKS

mtype = { Unborn, Queued, Taken, Live, Ending, Returned, Settled };
mtype = { Unforced, Abandon, Halt };
mtype = { Gone, Brief, Endless };

mtype phase[TASKS] = Unborn;
bool cancelled[TASKS], stopped[TASKS], inGrace[TASKS];
mtype force[TASKS] = Unforced;
// By the task that has adopted it.
bool standIn[2];
mtype standInForce[2] = Unforced;

// The lane. `retiring` is any stage but None, and `timesTurns` is a lastTurn_ other than kNever. Only a single lane
// needs to know that it has faulted.
bool abandoned[TASKS];
bool retiring, faulted, timesTurns, summoned, ended;
// What is left of each task's code.
mtype body[TASKS] = Gone, callbacks[TASKS] = Gone;
// Some code never returns to the event loop.
bool spins;

// The signal, a cancel(), a stray error and code that spins each draw on this, which bounds the search.
byte events = 2;
// A bit for each task that has not been forced since the lane last changed.
byte forceDue = 3;

// For the checks alone: a timeout or a signal has stopped it while its body was going.
bool mustBeSilent[TASKS];
bool onlyForcedAreLost = true, noOtherFateAtStake = true, noCodeAfterRejection = true, endsOnce = true;

#ifdef CHILD
#define holderOf(t) (t == 1 -> 0 : t)
#define hasChild(t) (t == 0 && phase[1] != Unborn && phase[1] != Settled)
#else
#define holderOf(t) t
#define hasChild(t) false
#endif
#ifdef SINGLE
#define IS_SINGLE true
#else
#define IS_SINGLE false
#endif
#ifdef LOOP
#define mayAbandon(t) (t != 0)
#else
#define mayAbandon(t) true
#endif

#define sum(of) (of(0) + of(1) + of(2))
#define isLive(t) (phase[t] == Live)
#define isAbandoned(t) abandoned[t]
#define isForced(t) (isLive(t) && force[t] != Unforced)
#define hasCallbacks(t) (callbacks[t] != Gone)
#define standIns (standIn[0] + standIn[1])
#define countLive (isLive(0) + isLive(1) + isLive(2) + standIns)
#define countRunning (countLive + abandoned[0] + abandoned[1] + abandoned[2])
#define unforcedStandIn(t) (standIn[t] && standInForce[t] == Unforced)
#define forcedStandIn(t) (standIn[t] && standInForce[t] != Unforced)
#define isHeard(t, holder) (holderOf(t) == holder && mustBeSilent[t] && (body[t] != Gone || hasCallbacks(t)))
#define choose(qualifies) if :: qualifies(0) -> t = 0 :: qualifies(1) -> t = 1 :: qualifies(2) -> t = 2 fi

// Task::review and Task::complete.
inline review(r) {
  if
  :: phase[r] == Returned && !hasChild(r) && !(r < 2 && standIn[r]) ->
     check(noCodeAfterRejection, !isHeard(0, r) && !isHeard(1, r));
     phase[r] = Settled
  :: else
  fi
}

inline endTask(e) {
  check(endsOnce, phase[e] != Returned && phase[e] != Settled);
  phase[e] = Returned;
  review(e);
  review(0)
}

inline cancelSelf(c) {
  if
  :: phase[c] == Queued -> cancelled[c] = true; endTask(c)
  :: phase[c] == Unborn || phase[c] == Settled
  :: else -> cancelled[c] = true
  fi
}

// A task that fails cancels its children.
inline failTask(f) {
  endTask(f);
  if :: hasChild(f) -> cancelSelf(1) :: else fi
}

inline endStandIns() {
  standIn[0] = false;
  standIn[1] = false;
  review(1);
  review(0)
}

inline onCancelledEnd(c) {
  if
  :: !IS_SINGLE && cancelled[c] && stopped[holderOf(c)] ->
     mustBeSilent[c] = true;
#ifndef NO_STAND_IN
     standIn[holderOf(c)] = true
#endif
  :: else
  fi
}

inline abandon(a) {
  atomic { abandoned[a] = true; phase[a] = Ending; onCancelledEnd(a) };
  atomic { failTask(a); forceDue = 3 }
}

inline attendTo(a) {
  if
#ifndef NO_HALT_OF_SINGLE_LANE
  :: IS_SINGLE && (forced & (1 << a)) && force[a] == Halt -> goto halt
#endif
  :: atomic { (forced & (1 << a)) && force[a] == Abandon -> retiring = true; timesTurns = true };
     if :: mayAbandon(a) -> abandon(a) :: else fi
  :: else
  fi
}

#define hasIntake (!retiring || (IS_SINGLE && countLive > 0))
#define mayTake(t) (phase[t] == Queued && (countRunning == 0 || fits(t)))
#if defined(SINGLE) || defined(NO_FATES)
#define fits(t) true
#else
#define fits(t) (t != 2 && !isLive(2))
#endif
#define mayGoOn (IS_SINGLE && !faulted && sum(isAbandoned) == 0)
#define bodyMayEnd(t) (body[t] == Brief)
#define callbacksMayEnd(t) (callbacks[t] == Brief)
#ifdef NO_WAIT_FOR_CALLBACKS
#define hasRunDry true
#else
#define hasRunDry (sum(hasCallbacks) == 0)
#endif

active proctype Lane() {
  byte t, forced;
  do
  // Lane::next
  :: atomic { !spins && hasIntake && sum(mayTake) > 0 -> choose(mayTake); phase[t] = Taken };
     if
     :: atomic { cancelled[t] -> endTask(t); t = 0 }
     :: !cancelled[t];
        atomic { phase[t] = Live; if :: body[t] = Brief :: body[t] = Endless fi; t = 0; forceDue = 3 }
     fi
#ifdef CHILD
  :: atomic { !spins && isLive(0) && !cancelled[0] && phase[1] == Unborn -> phase[1] = Queued }
#endif
  // Client::finish
  :: atomic {
       !spins && sum(bodyMayEnd) > 0;
       choose(bodyMayEnd);
       body[t] = Gone;
       if :: skip :: t != 2 -> callbacks[t] = Brief :: t != 2 -> callbacks[t] = Endless fi;
       if
       :: abandoned[t] -> abandoned[t] = false; t = NOBODY
       :: else -> phase[t] = Ending; onCancelledEnd(t)
       fi
     };
     atomic { if :: t != NOBODY -> endTask(t) :: else fi; t = 0; forceDue = 3 }
  :: atomic { !spins && sum(callbacksMayEnd) > 0 -> choose(callbacksMayEnd); callbacks[t] = Gone; t = 0 }
  :: atomic { !spins && events > 0 && (body[0] == Endless || body[1] == Endless) -> events--; spins = true }

  // A stray error, of a task or of none.
  :: atomic {
       !spins && events > 0 && countRunning > 0;
       events--;
       if :: choose(isLive) :: t = NOBODY fi;
       retiring = true;
       faulted = IS_SINGLE
     };
     if
     :: countLive == (t != NOBODY) -> t = 0; goto detach
     :: countLive > 0 && t == NOBODY
     :: countLive > 1 && t != NOBODY -> abandon(t)
     fi;
     t = 0

  // Retirement::onTurn, and Lane::leaveScheduler.
  :: atomic { !spins && standIns > 0 && countRunning == standIns && hasRunDry -> endStandIns() }
#ifndef NO_HALT_AFTER_LAST
  :: !spins && sum(isAbandoned) > 0 && countLive == standIns -> goto halt
#endif
  :: atomic { !spins && retiring && mayGoOn -> retiring = false; timesTurns = false }
  :: !spins && retiring && !mayGoOn && countRunning == 0 -> goto detach

  // Retirement::attend
  :: atomic { summoned -> summoned = false };
     forced = isForced(0) + 2 * isForced(1) + 4 * (forcedStandIn(0) + forcedStandIn(1));
     if
#ifdef NO_WAIT_FOR_OTHERS
     :: forced > 0 -> goto halt
#else
     :: forced > 0 && forced % 2 + forced / 2 % 2 + forced / 4 + unforcedStandIn(0) + unforcedStandIn(1) >= countLive;
        goto halt
#endif
     :: else
     fi;
     attendTo(0);
     attendTo(1);
     forced = 0
#ifndef NO_CHECK_OF_TURNING
  :: atomic { spins && timesTurns -> check(noOtherFateAtStake, IS_SINGLE || !isLive(2)) }; goto detach
#endif
  od;

halt:
  atomic {
    forced = 0;
    check(noOtherFateAtStake, IS_SINGLE || !isLive(2));
    check(onlyForcedAreLost, sum(isLive) == sum(isForced) || (IS_SINGLE && (force[0] == Halt || force[1] == Halt)))
  };
detach:
  atomic {
    for (t : 0 .. TASKS - 1) { body[t] = Gone; callbacks[t] = Gone };
    endStandIns()
  };
  atomic {
    for (t : 0 .. TASKS - 1) {
      if
      :: isLive(t) -> failTask(t)
#ifdef NO_SPARING_OF_ABANDONED
      :: abandoned[t] -> failTask(t)
#endif
      :: else
      fi;
      abandoned[t] = false
    };
    ended = true
  }
}

inline stop(s) {
  atomic { cancelSelf(s) };
#ifdef CHILD
  atomic { cancelSelf(1) };
#endif
  inGrace[s] = true
}

inline abort(s) {
  stopped[s] = true;
  stop(s);
  forceDue = 3
}

// The thread that has started the tasks.
active proctype Starter() {
  bool hasAborted;
  atomic { phase[0] = Queued; phase[1] = (holderOf(1) == 1 -> Queued : Unborn); phase[2] = Queued };
  do
  :: atomic { events > 0 && !hasAborted && !ended -> events--; hasAborted = true };
     abort(0);
#ifndef CHILD
     abort(1)
#endif
  :: atomic { events > 0 && !cancelled[0] && !ended -> events-- }; stop(0)
  od
}

#define isDue(t) (inGrace[t] && phase[t] != Settled && (forceDue & (1 << t)))
#define raise(mark) mark = (isWholeFate -> Halt : (mark == Unforced -> Abandon : mark))

inline mark(m) { atomic { raise(force[m]); summoned = summoned || isLive(m) } }

// Task::forceTree
active proctype Timers() {
  byte t;
  bool isWholeFate;
  do
  :: atomic {
       sum(isDue) > 0 && !ended;
       choose(isDue);
       forceDue = forceDue & ~(1 << t);
#ifdef NO_FORCE_AGAIN
       inGrace[t] = false;
#endif
       isWholeFate = stopped[t]
     };
     mark(t);
     if :: hasChild(t) -> mark(1) :: else fi;
     atomic {
       if :: standIn[t] -> raise(standInForce[t]); summoned = true :: else fi;
       t = 0;
       isWholeFate = false
     }
  od
}

// Nobody has asked for its end, and it has not come to one.
#define goesOn(t) (isLive(t) && force[t] == Unforced && (body[t] == Endless || spins))
#define awaitsNeighbour(t) (isLive(t) && !mayAbandon(t) && (goesOn(0) || goesOn(1)))
#define mayBePending(t) (phase[t] == Unborn || phase[t] == Queued || goesOn(t) || awaitsNeighbour(t))
#define isStranded(t) (phase[t] != Settled && !mayBePending(t) && !(phase[t] == Returned && hasChild(t)))

active proctype AtRest() {
  bool futuresSettle, laneEnds;
  atomic {
    timeout;
    check(noOtherFateAtStake, IS_SINGLE || !isLive(2) || sum(isForced) + standIns == 0);
    futuresSettle = sum(isStranded) == 0;
    // Code that spins after a stray error is not timed, as it would not be without the error.
    laneEnds = ended || !retiring || (spins -> !timesTurns : sum(goesOn) > 0);
    assert(futuresSettle);
    assert(laneEnds)
  }
}
