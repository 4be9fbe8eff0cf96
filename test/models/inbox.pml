// Sleep and wake: a JavaScript thread that waits for results.
//
// Mirrors    native/core/inbox.cc (deliver, alert), native/client/doorbell.h, address.h (onMail, suspend,
//            endSuspension), Blocking::until of blocking.h, blocking.cc (suspendFor, awaitSlot), Client::waitSlow of
//            requests.cc, loan.cc, and Owner::turn of native/runtime/owner.cc.
// Checks     The thread gets both of two results: the first in a blocking wait, the second there or in its event
//            loop. Each is fulfilled or rejected, by a thread of its own. Each park of the slot is resumed once,
//            and the thread goes on only with its slot.
// Abstracts  Memory is sequentially consistent. The look every 100 ms is left out, as it would hide a lost wake-up.
//            The inbox is a set. The engine always has a slot, and the change of role in a wait is left out.
//            So is what the doorbell tells the monitor, which standstill.pml has.
// Variants   OWNER is a thread that has no slot to park.

#include "lock.pml"

mtype = { Awake, InEventLoop, Blocked };

#define NOTHING 2

mtype bell = Awake;
bool bellMutex, rung;
// The loop's uv_async_t.
bool loopWoken;

// A bit for each future.
byte pushed, collected;
bool delivered[2];
byte awaited = NOTHING;
bool alerted;

bool suspended, suspensionMutex;
bool unparked;

inline ring(unused) {
  if
  :: bell == Awake
  :: else ->
     exchange(bell, Awake, was);
     atomic {
#ifndef NO_MUTEX_IN_RING
       !bellMutex;
#endif
       loopWoken = loopWoken || was == InEventLoop
     };
     atomic { if :: was == Blocked -> notify(rung) :: else fi; was = 0 }
  fi
}

// The end of a round of Blocking::until whose condition is false. The look and the sleep are two steps, since the
// state changes without the mutex.
inline sleep() {
  do
  :: atomic { !bellMutex && bell == Blocked -> bellMutex = true };
     atomic { rung = true; unlock(bellMutex) };
     !rung
  :: bell != Blocked -> break
  od;
  bell = Awake
}

inline unpark(l) { atomic { assert(!unparked); unparked = true } }

inline park(l) {
  onLoanParked(l);
  atomic { unparked -> unparked = false }
}

#define LOANS 1
#include "loan.pml"

inline awaitSlot() {
#ifndef OWNER
  do
  :: bell = Blocked;
     if
     :: loan[0] == Lent -> break
     :: else -> sleep()
     fi
  od;
#endif
  bell = Awake
}

inline endSuspension(willBeRung) {
  atomic { lock(suspensionMutex); willBeRung = suspended; suspended = false };
#ifdef OWNER
  willBeRung = false;
#else
  if
  :: willBeRung -> resumeLoan(0)
#ifdef NO_SINGLE_RESUMER
  :: else -> resumeLoan(0)
#else
  :: else
#endif
  fi;
#endif
  unlock(suspensionMutex)
}

inline onUrgentMail() {
  if
  :: suspended -> endSuspension(willBeRung)
  :: else -> willBeRung = false
  fi;
  if
  :: willBeRung
  :: else -> ring(0)
  fi
}

inline waitSlow(future) {
  alerted = false;
  if
  :: pushed != 0
  :: else ->
#ifndef OWNER
     parkLoan(0);
#endif
     atomic { !suspensionMutex -> suspended = true };
     awaited = future;
     do
     :: bell = Blocked;
#ifndef NO_LOOK_AT_MARK
        if :: delivered[future] -> break :: else fi;
#endif
        if :: alerted -> break :: else fi;
        if :: !suspended -> break :: else fi;
        sleep()
     od;
     bell = Awake;
     awaited = NOTHING;
     endSuspension(willBeRung);
     willBeRung = false;
     awaitSlot()
  fi
}

inline collect() { atomic { collected = collected | pushed; pushed = 0 } }

#define has(future) ((collected & (1 << future)) != 0)

inline waitFor(future) {
  do
  :: collect();
     if
     :: has(future) -> break
     :: else -> waitSlow(future)
     fi
  od
}

proctype Sender(byte future) {
  mtype was;
  bool willBeRung;
  pushed = pushed | (1 << future);
  delivered[future] = true;
  if
  // It is fulfilled.
  :: awaited == future -> goto urgent
  :: awaited != future ->
     if
     :: bell == InEventLoop -> ring(0)
     :: else
     fi
  // It is rejected.
  :: alerted = true;
urgent:
     onUrgentMail()
  fi;
  willBeRung = false
}

#ifndef OWNER
proctype Carrier() {
  mtype was;
  runLoan(0)
}
#endif

active proctype Receiver() {
  mtype was;
  bool willBeRung;
#ifndef OWNER
  makeReady(0);
  run Carrier();
  awaitSlot();
#endif
  atomic { run Sender(0); run Sender(1) };
  waitFor(0);
  if
  :: waitFor(1)
  :: skip
  fi;
#ifndef OWNER
  assert(loan[0] == Lent);
  giveBack(0);
#endif
  do
  :: bell = Awake;
     collect();
     if :: has(1) -> break :: else fi;
     bell = InEventLoop;
     if
#ifndef NO_LOOK_AFTER_ARMING
     :: pushed != 0
#endif
     :: else -> loopWoken; loopWoken = false
     fi
  od
}

active proctype AtRest() {
  bool hasBothResults, nobodyIsStuck;
  atomic {
    timeout;
    hasBothResults = has(0) && has(1);
    nobodyIsStuck = !bellMutex && !suspensionMutex && !loanMutex[0] && !loanChanged[0];
    assert(hasBothResults);
    assert(nobodyIsStuck)
  }
}
