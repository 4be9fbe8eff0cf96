// Finding a standstill: the monitor's double look at threads that wake each other.
//
// Mirrors    native/pool/standstill.cc, native/client/doorbell.h, Lane::sleepWithTasks of native/lane/lane_turn.cc,
//            Blocking::suspendFor and until of native/client/blocking.*, and Address::onMail of address.h.
// Checks     No lane goes on with a result after a standstill has been found, and once nothing moves one is found.
// Abstracts  Memory is sequentially consistent. Each lane has tasks that wait only for tasks, and no timer or I/O, so
//            the owner does not matter. A slot is lent at once. A lane's mail is one flag. The look every 100 ms is
//            left out, and so is the pool's mutex, which only keeps some of these steps out of a look.
// Variants   BLOCKED has the lanes sleep in wait(), and not in their event loops.

#include "lock.pml"

#ifndef LANES
#define LANES 3
#endif

// Doorbell. The count is of the times that the thread has become helpless.
bool armed[LANES], helpless[LANES];
byte count[LANES];

bool mail[LANES], awaits[LANES], suspended[LANES];
// Crew::carriers.
byte carriers;
// How many more results are delivered, which bounds the search.
byte results = 2;

bool found;
bool nothingRunsAfterStandstill = true, standstillIsFound = true;

inline ring(l) {
  if
  :: armed[l] ->
#ifdef NO_COUNT_BY_SLEEPER
     count[l]++;
#endif
     armed[l] = false
  :: else
  fi
}

inline becomeHelpless() {
#ifndef NO_COUNT_BY_SLEEPER
  count[me]++;
#endif
  helpless[me] = true
}

inline sleepUnless(done) {
#ifdef NO_LOOK_BEFORE_HELPLESS
  atomic { becomeHelpless(); armed[me] = true };
  if :: done :: else -> !armed[me] fi;
#else
  armed[me] = true;
  if :: done :: else -> becomeHelpless(); !armed[me] fi;
#endif
  atomic { armed[me] = false; helpless[me] = false }
}

// Address::endSuspension
#define resume(l) suspended[l] -> suspended[l] = false; carriers++

active [LANES] proctype Lane() {
  byte me = _pid, other;
  // The last is about to ask for a slot, and the others have just given theirs up.
  if :: me < LANES - 1 -> goto sleep :: else -> carriers++ fi;
execute:
  atomic { check(nothingRunsAfterStandstill, !(found && mail[me])); mail[me] = false };
  do
  :: atomic {
       results > 0;
       results--;
       if :: other = (me + 1) % LANES :: other = (me + LANES - 1) % LANES fi;
       mail[other] = true
     };
#ifdef BLOCKED
     if
     :: awaits[other] ->
        // The carrier rings when it lends the slot.
        atomic { if :: resume(other) :: else fi };
        ring(other)
     :: else
     fi;
#else
     ring(other);
#endif
     other = 0
  :: carriers--; break
  od;
sleep:
#ifdef BLOCKED
  suspended[me] = true;
  awaits[me] = true;
  do
  :: sleepUnless(mail[me] || !suspended[me]);
     if :: mail[me] || !suspended[me] -> break :: else fi
  od;
  awaits[me] = false;
  atomic { if :: resume(me) :: else fi };
#else
  sleepUnless(mail[me]);
  carriers++;
#endif
  goto execute
}

inline look(total) {
  if :: carriers > 0 -> goto moves :: else fi;
  do
  :: atomic { seat == LANES -> seat = 0 }; break
  :: seat < LANES && !(armed[seat] && helpless[seat]) -> goto moves
  :: seat < LANES && armed[seat] && helpless[seat] -> atomic { total = total + count[seat]; seat++ }
  od
}

// It looks once at any time, and once when all is at rest.
active proctype Monitor() {
  byte seat, first, second;
  bool isAtRest;
again:
  look(first);
#ifndef NO_SECOND_LOOK
  look(second);
#ifndef NO_COMPARISON
  if :: first != second -> goto moves :: else fi;
#endif
#endif
  atomic { found = true; first = 0; second = 0 };
  goto done;
moves:
  atomic { check(standstillIsFound, !isAtRest); seat = 0; first = 0; second = 0 };
  atomic { timeout -> isAtRest = true };
  goto again;
done:
}
