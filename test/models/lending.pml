// The lending of slots, with preemption.
//
// Mirrors    native/client/loan.cc, native/pool/preemptor.cc (balance, rotate, revoke, grant, noteWaiting,
//            noteExecuting), overruns.cc, native/lane/slot_hold.cc (request, giveBack, park, resume, beginStretch,
//            endStretch, restartStretch, awaitTurnIfRevoked), lane_wait.cc (parkOwn, resumeOwn), and
//            NodeThread::interrupt of native/addon/node_thread.cc.
// Checks     No more lanes execute than there are slots, apart from a revoked lane that has yet to take its
//            interrupt. Once nothing moves that exception is gone too, every slot is free or lent to a lane that
//            executes, no lane waits beside a free slot, and the carrier of a returned loan has ended or is in line.
//            No check() of those functions fails, and no carrier is unparked twice.
// Abstracts  Memory is sequentially consistent. The engine is a count of slots, and the doorbell one flag; the other
//            models have both. Any stretch may overrun, and any hog may rank first. No hog is protected. The
//            monitor balances only when it has found an overrun or rotates, so that it covers for nobody.
//            Each lane has one loan and is never terminated. A change of role is its balancing alone, and
//            Overruns::begin is the monitor's marking. There are no native tasks.

#include "lock.pml"

#define SLOTS 1
#define LANES 2

mtype = { Outside, Begun, Overrunning };
mtype = { NoHog, Executing, Revoked, Waiting, Granted };

byte freeSlots = SLOTS;
bool unparked[LANES];
bool armed[LANES];
bool interruptPending[LANES];

bool poolMutex;
mtype stretch[LANES] = Outside;
mtype hog[LANES] = NoHog;
// Crew::overrunning.
byte overrunning;

// A wait, a new stretch and a rotation each draw on this, which bounds the search.
#ifndef EVENTS
#define EVENTS 1
#endif
byte events = EVENTS;

// For the checks alone.
bool executing[LANES];
bool carrierEnded[LANES];
bool unrevokedFitSlots = true, onlyRevokedWaits = true;

#define sum(of) (of(0) + of(1))
#define executes(l) executing[l]
#define executesUnrevoked(l) (executing[l] && hog[l] != Revoked)
#define waitsForSlot(l) (loan[l] != Returned && !executing[l])
// A carrier needs a slot to end, and no hog is revoked for that.
#define isLeftBehind(l) (loan[l] == Returned && !carrierEnded[l] && !(unparked[l] && freeSlots == 0))
#define isReady(l) (loan[l] == Ready)
#define mayLose(l) (hog[l] == Executing)
#define mayGain(l) (hog[l] == Waiting)
#define hasBegun(l) (stretch[l] == Begun)

inline ring(l) { armed[l] = false }

inline takeSlot() { atomic { freeSlots > 0 -> freeSlots-- } }

inline unpark(l) { atomic { assert(!unparked[l]); unparked[l] = true } }

inline park(l) {
  freeSlots++;
  onLoanParked(l);
  atomic { unparked[l] && freeSlots > 0 -> unparked[l] = false; freeSlots-- }
}

#define LOANS LANES
#include "loan.pml"

#define choose(qualifies) if :: qualifies(0) -> other = 0 :: qualifies(1) -> other = 1 fi

inline revoke(l) {
  hog[l] = Revoked;
  askToPark(l);
#ifndef NO_INTERRUPT
  interruptPending[l] = true;
#endif
  notify(loanChanged[l])
}

inline grant(l) {
  hog[l] = Granted;
  resumeLoan(l)
}

inline balance() {
  do
  :: atomic { carriers > SLOTS && sum(mayLose) > 0 -> choose(mayLose) }; revoke(other); other = 0
  :: else -> break
  od;
  do
  :: atomic { carriers < SLOTS && sum(mayGain) > 0 -> choose(mayGain) }; grant(other); other = 0
  :: else -> break
  od
}

// Overruns::balanceSlowly, and the end of every change of role.
inline balanceLocked() {
  lock(poolMutex);
  balance();
  unlock(poolMutex)
}

inline balanceSlots() {
  if
  :: overrunning > 0 -> balanceLocked()
  :: else
  fi
}

inline blockUntilLent(l) {
  do
  :: armed[l] = true;
     if
     :: loan[l] == Lent -> break
     :: else -> !armed[l]
     fi
  od;
  armed[l] = false
}

inline endStretch(l) {
  if
  :: atomic { stretch[l] == Overrunning -> stretch[l] = Outside; executing[l] = false };
#ifndef NO_LEAVING_PREEMPTOR
     atomic { !poolMutex -> hog[l] = NoHog; overrunning-- }
#endif
  :: atomic { stretch[l] != Overrunning -> stretch[l] = Outside; executing[l] = false }
  fi
}

inline awaitTurnIfRevoked(l) {
  interruptPending[l] = false;
  if
  :: stretch[l] == Overrunning ->
     if
     :: loan[l] != Lent ->
        executing[l] = false;
        atomic { lock(poolMutex); check(onlyRevokedWaits, hog[l] == Revoked); hog[l] = Waiting };
        balance();
        unlock(poolMutex);
        blockUntilLent(l);
        atomic { lock(poolMutex); hog[l] = Executing };
        balance();
        unlock(poolMutex)
     :: else
     fi
  :: else
  fi
}

inline execute(l) { atomic { executing[l] = true; check(unrevokedFitSlots, sum(executesUnrevoked) <= SLOTS) } }

proctype Carrier(byte me) {
  takeSlot();
  runLoan(me);
  atomic { freeSlots++; carrierEnded[me] = true }
}

active [LANES] proctype Lane() {
  byte me = _pid, other;
  makeReady(me);
  run Carrier(me);
asked:
#ifndef NO_BALANCE_AFTER_ASKING
  balanceSlots();
#endif
#ifndef NO_WAIT_FOR_SLOT
  blockUntilLent(me);
#endif
lent:
  stretch[me] = Begun;
goOn:
  execute(me);
  if
  // A task may compute for ever, and then only an interrupt stops it.
  :: skip;
     interruptPending[me];
     awaitTurnIfRevoked(me);
     goto goOn
  :: atomic { events > 0 -> events-- };
     // restartStretch
     endStretch(me);
     if
#ifndef NO_LOOK_AT_LOAN
     :: loan[me] != Lent -> resumeLoan(me); goto asked
#endif
     :: else -> goto lent
     fi
  :: atomic { events > 0 -> events-- };
     // parkOwn, then resumeOwn
     endStretch(me);
     if
     :: loan[me] == Lent -> parkLoan(me)
     :: else
     fi;
     balanceLocked();
     balanceLocked();
     resumeLoan(me);
     goto asked
  :: endStretch(me);
     giveBack(me);
#ifndef NO_BALANCE_AFTER_RETURN
     balanceLocked();
#endif
  fi
}

active proctype Monitor() {
  byte other, gainer;
  do
  :: atomic { !poolMutex && sum(hasBegun) > 0 -> poolMutex = true; choose(hasBegun) };
     if
     :: atomic { stretch[other] == Begun -> stretch[other] = Overrunning; hog[other] = Executing }; overrunning++
     :: else
     fi;
     other = 0;
     balance();
     unlock(poolMutex)
  :: atomic {
       !poolMutex && events > 0 && sum(mayGain) > 0;
       poolMutex = true;
       events--;
       choose(mayGain);
       gainer = other
     };
     // Preemptor::rotate swaps two hogs, or grants to a starved one a slot that is not free.
     if
     :: atomic { choose(mayLose) }; revoke(other)
     :: skip
     fi;
     grant(gainer);
     atomic { gainer = 0; other = 0 };
     balance();
     unlock(poolMutex)
  od
}

active proctype AtRest() {
  bool withinSlots, noSlotLost, noCarrierLeft, hogsMakeRoom, noDeadlock;
  atomic {
    timeout;
    withinSlots = sum(executes) <= SLOTS;
    noSlotLost = freeSlots + sum(executes) == SLOTS && (freeSlots == 0 || sum(waitsForSlot) == 0);
    noCarrierLeft = sum(isLeftBehind) == 0;
    hogsMakeRoom = sum(isReady) == 0;
    noDeadlock = !poolMutex && !loanMutex[0] && !loanMutex[1];
    assert(noDeadlock);
    assert(withinSlots);
    assert(noSlotLost);
    assert(hogsMakeRoom);
    assert(noCarrierLeft)
  }
}
