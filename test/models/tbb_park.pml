// Suspend against resume: a loan and a runner on oneTBB.
//
// Mirrors    native/tbb/tbb_engine.cc (launch, run, admit, park, suspend, unpark), turnstile.cc (tryEnter, enterLater,
//            leave, update), the count of Attendance in usher.h, native/client/loan.cc, native/core/parker.h, and
//            Runner::sleep and Runner::onParked of native/runner/runner_calls.cc.
// Checks     Both carriers end, wherever a resume, a return or a signal falls in their parks. Each suspension, the
//            turnstile's included, is resumed once and only after it has begun. No more carriers are past the
//            turnstile than it allows, and its count and Attendance's come back to zero.
// Abstracts  Memory is sequentially consistent. oneTBB keeps its contract: a task goes on once the callback of
//            task::suspend has returned and task::resume has been called, in either order. It has a thread for every
//            task, so the usher is left out. The turnstile has one limit and one priority. The doorbell is left
//            out, and so is the end of the engine, with the mutex that guards against it.

#include "lock.pml"

#define LIMIT 1
#define LOAN 0
#define RUNNER 1

// oneTBB's side of each carrier.
mtype = { Running, Suspended, Resumed };
mtype point[2] = Running;

// Both have been launched.
byte expected = 2;

bool turnstileMutex;
byte serving;
chan waiting = [2] of { byte };

// For the checks alone.
byte pastTurnstile, ended;
bool onlySuspendedIsResumed = true;

inline unpark(c) {
  expected++;
  atomic { check(onlySuspendedIsResumed, point[c] == Suspended); point[c] = Resumed }
}

// The callback runs between these two.
inline beginSuspend(c) { point[c] = Suspended }

inline endSuspend(c) {
  atomic { point[c] == Resumed -> point[c] = Running };
  expected--
}

inline update() {
  do
  :: atomic { len(waiting) > 0 && serving < LIMIT -> waiting ? admitted; serving++ }; unpark(admitted); admitted = 0
  :: else -> break
  od
}

inline admit(c) {
  lock(turnstileMutex);
  if
  :: serving < LIMIT -> serving++; update(); unlock(turnstileMutex)
  :: else ->
     unlock(turnstileMutex);
     beginSuspend(c);
     lock(turnstileMutex);
     waiting ! c;
#ifndef NO_SECOND_TRY
     update();
#endif
     unlock(turnstileMutex);
     endSuspend(c)
  fi;
  atomic { pastTurnstile++; assert(pastTurnstile <= LIMIT) }
}

inline leave() {
  atomic { lock(turnstileMutex); pastTurnstile--; serving-- };
  update();
  unlock(turnstileMutex)
}

inline park(c) {
  leave();
  beginSuspend(c);
  onLoanParked(c);
  endSuspend(c);
  admit(c)
}

inline parkRunner() {
  leave();
  beginSuspend(RUNNER);
  onRunnerParked();
  endSuspend(RUNNER);
  admit(RUNNER)
}

inline unparkRunner() { unpark(RUNNER) }

inline ring(l) { skip }

#define LOANS 1
#include "loan.pml"
#include "parker.pml"

proctype LoanCarrier() {
  byte admitted;
  expected--;
  admit(LOAN);
  runLoan(LOAN);
  leave();
  ended++
}

active proctype RunnerCarrier() {
  byte admitted;
  mtype was;
  expected--;
  admit(RUNNER);
  sleepUntilServed();
  leave();
  ended++
}

// It waits up to twice, and may be terminated at any point, which returns the loan in whatever state it is.
active proctype Borrower() {
  byte waits = 2;
  makeReady(LOAN);
  run LoanCarrier();
  do
  :: waits > 0 ->
     waits--;
     loan[LOAN] == Lent;
     parkLoan(LOAN);
     if
     :: resumeLoan(LOAN)
     :: break
     fi
  :: break
  od;
  giveBack(LOAN)
}

active proctype Timer() {
  mtype was;
  serveAndResume()
}

active proctype Canceller() {
  mtype was;
  if
  :: cancelled = true
  // A child has failed.
  :: skip
  fi;
  nudge()
}

active proctype AtRest() {
  bool bothEnded, countsAreZero;
  atomic {
    timeout;
    bothEnded = ended == 2;
    countsAreZero = expected == 0 && serving == 0 && carriers == 0;
    assert(bothEnded);
    assert(countsAreZero)
  }
}
