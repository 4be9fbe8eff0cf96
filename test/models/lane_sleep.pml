// Sleep and wake: submitters, lanes and the pool's monitor.
//
// Mirrors    native/pool/lane_pool.cc (offer, reinforce, setRole, goAway, takeOfferedLoan), demand.cc, staffing.cc
//            (rebalance, recruit, meetAllDemand), RoleTable::enlist of role_table.cc, Patrol::checkQueues of patrol.cc,
//            native/lane/lane_turn.cc (turn, serveScheduler, serveSlice, spinForWork, leaveScheduler, sleepIdle),
//            Lane::next of lane.cc, and native/core/monitor.cc and task_queue.h.
// Checks     Once nothing moves, no task is queued while a slot is vacant, and the monitor has gone to sleep. A task
//            that is not brief may run for ever, as one does that waits for another by shared memory.
// Abstracts  Memory is sequentially consistent. There is one arena with one queue of synchronous tasks that do not
//            wait, and each slot has a lane that has started. The engine lends a slot at some time after the request.
//            The doorbell is one flag, which inbox.pml has in full, and so is the monitor's sleep. One quiet tick
//            stands for eight. The timed looks of Shortage and Overruns are left out.
// Variants   IDLING follows an idle lane through its doorbell and the role Away. Without it, it waits to be recruited.
//            MISJUDGED lets a task of a brief function run for ever too.
//            NAPS adds native/pool/naps.cc and Lane::nap. A nap may end at any time, so no ring is relied on.

#include "lock.pml"

#ifndef SLOTS
#define SLOTS 2
#endif
#define LANES SLOTS
#ifndef TASKS
#define TASKS 2
#endif

mtype = { Idle, Away, Serving };

// Whether each task is brief.
chan queue = [TASKS] of { bool };
bool backlog;

// Crew.
byte serving, searchers, onLongTasks, napping;
bool napsOn[2];

bool poolMutex, isShort;
mtype role[2] = Idle;

bool asked[LANES], lent[LANES], bellArmed[LANES];
bool monitorArmed;
bool noTaskWaits = true, monitorRests = true;

// An idle lane's own event loop wakes it this often, which bounds the search.
byte strayEvents = 1;
// Those whose task runs for ever.
byte stuckLanes;
// Ticks that the monitor has had to itself since a task was last taken.
byte lonelyTicks;

#define isIdle(l) (l < LANES && role[l] == Idle)
#define min(a, b) (a < b -> a : b)

inline demand() {
  wanted = SLOTS - serving;
  if
  :: wanted > 0 ->
     work = len(queue);
     atomic { wanted = (work > searchers -> min(wanted, work - searchers) : 0); work = 0 }
  :: else
  fi
}

inline recruit() {
  demand();
  do
  :: atomic {
       wanted > 0 && (isIdle(0) || isIdle(1));
       other = (isIdle(0) -> 0 : 1);
       searchers++
     };
#ifdef IDLING
     role[other] = Serving;
     serving++;
     atomic { asked[other] = true; other = 0; wanted-- }
#else
     atomic { role[other] = Serving; serving++; other = 0; wanted-- }
#endif
  :: else -> break
  od
}

// Staffing::rebalance. It recruits a second time, in meetAllDemand, if the first left some demand.
inline rebalance(changed) {
  if
  :: changed && !isShort -> recruit()
  :: else -> wanted = 1
  fi;
  if
  :: wanted > 0 ->
     recruit();
     monitorArmed = monitorArmed || (wanted > 0 && !isShort);
     atomic { isShort = wanted > 0; wanted = 0 }
  :: else
  fi
}

inline callNappers() {
  work = len(queue);
  atomic { wanted = (work > searchers -> work - searchers : 0); work = 0 };
  do
  :: other == LANES || wanted == 0 -> break
  :: else ->
     if
     :: atomic { napsOn[other] -> searchers++ };
        if
        :: atomic { napsOn[other] -> napsOn[other] = false; wanted-- }; napping--
        :: atomic { !napsOn[other] -> searchers-- }
        fi
     :: else
     fi;
     other++
  od;
  atomic { other = 0; wanted = 0 }
}

inline reinforce() {
#ifdef NAPS
  if :: napping > 0 -> callNappers() :: else fi;
#endif
  demand();
  if
  :: wanted > 0 -> lock(poolMutex); rebalance(true); unlock(poolMutex)
  :: else ->
     if
     :: searchers > 0 -> monitorArmed = true
     :: else
     fi
  fi
}

active [LANES] proctype Lane() {
  byte me = _pid, wanted, work, other;
  bool searching, wasSearching, onLongTask, taken, brief;

#ifdef IDLING
turn:
  if
  :: role[me] == Away ->
     lock(poolMutex);
     role[me] = Idle;
     if
#ifndef NO_LOOK_WHEN_BACK
     :: isShort -> rebalance(false)
#endif
     :: else
     fi;
     unlock(poolMutex)
  :: else
  fi;
  if :: role[me] == Serving -> goto serve :: else fi;

sleepIdle:
  bellArmed[me] = true;
  if
#ifndef NO_LOOK_AT_ROLE
  :: role[me] != Idle
#endif
  :: else ->
     if
     :: atomic { strayEvents > 0 -> strayEvents-- }
     :: skip;
        !bellArmed[me]
     fi
  fi;
  bellArmed[me] = false;

  // LanePool::goAway
  atomic {
    !poolMutex;
    if
    :: role[me] == Idle -> role[me] = Away; goto turn
    :: else
    fi
  };

serve:
  // serveScheduler
  atomic { !poolMutex -> searching = true };
  atomic { lent[me] -> lent[me] = false };
#else
sleepIdle:
  atomic { !poolMutex && role[me] == Serving -> searching = true };
#endif
look:
  do
  :: len(queue) > 0 ->
next:
     atomic {
       if
       :: len(queue) > 0 -> queue ? brief; taken = true; backlog = backlog && len(queue) > 0; lonelyTicks = 0
       :: else
       fi
     };
     atomic { wasSearching = searching && taken && brief; searchers = searchers - searching; searching = false };
     atomic { onLongTasks = onLongTasks - onLongTask + (taken && !brief); onLongTask = taken && !brief };
     if
     :: taken ->
        taken = false;
        if
#ifndef NO_REINFORCING
        :: !brief -> reinforce()
#endif
#ifndef NO_PATROL_AFTER_SEARCH
        // Submitters may have counted on this lane for a task that it leaves in the queue.
        :: atomic { wasSearching && len(queue) > 0 -> wasSearching = false }; monitorArmed = true
#endif
        :: atomic { else -> wasSearching = false }
        fi;
        if
        :: brief = false; goto next
#ifdef MISJUDGED
        :: goto forEver
#else
        :: !brief -> goto forEver
#endif
        fi
     :: else
     fi
  :: else ->
     // spinForWork
     if
     :: !searching && 2 * searchers >= SLOTS -> break
     :: else -> atomic { searchers = searchers + !searching; searching = true }
     fi;
     if
     :: len(queue) > 0
     :: else -> break
     fi
  od;

  // Both nap and leaveScheduler begin so.
  atomic { searchers = searchers - searching; searching = false };
  atomic { onLongTasks = onLongTasks - onLongTask; onLongTask = false };
#ifdef NAPS
  if
  :: skip
  :: napping++;
     napsOn[me] = true;
     if
     :: atomic { napsOn[me] -> napsOn[me] = false }; napping--
#ifdef NO_SEARCH_WHEN_CALLED
     :: !napsOn[me]
#else
     :: atomic { !napsOn[me] -> searching = true }
#endif
     fi;
     if :: searching || len(queue) > 0 -> goto look :: else fi
  fi;
#endif
  atomic { lock(poolMutex); serving--; role[me] = Idle };
#ifndef NO_LOOK_AFTER_LEAVING
  rebalance(true);
#endif
  unlock(poolMutex);
  goto sleepIdle;

forEver:
  stuckLanes++
}

#ifdef IDLING
// The carriers, as far as Loan::lend.
active [LANES] proctype Carrier() {
  byte me = _pid - LANES;
  do
  :: atomic { asked[me] -> asked[me] = false; lent[me] = true }; bellArmed[me] = false
  od
}
#endif

active proctype Submitter() {
  byte left = TASKS, wanted, work, other;
  short seen;
  bool brief;
  do
  :: atomic {
       left > 0;
       left--;
       if :: brief = true :: brief = false fi;
       queue ! brief
     };
     // LanePool::offer
     seen = serving;
#ifdef NAPS
     seen = seen - napping;
#endif
     if
     :: seen >= SLOTS
     :: seen < SLOTS && brief && seen > onLongTasks -> monitorArmed = true
     :: else -> reinforce()
     fi;
     atomic { seen = 0; brief = false }
  :: break
  od
}

// Patrol::checkQueues
inline patrol() {
  demand();
  if
  :: wanted == 0 ->
     busy = searchers > 0;
     busy = busy && len(queue) > 0
  :: else ->
     atomic { wanted = 0; busy = backlog; backlog = len(queue) > 0 };
     if
     :: busy -> lock(poolMutex); rebalance(true); busy = !isShort; unlock(poolMutex)
     :: else -> busy = true
     fi
  fi
}

active proctype Monitor() {
  byte wanted, work, other;
  bool busy;
sleep:
  if
  :: monitorArmed
  :: atomic { timeout -> check(noTaskWaits, !poolMutex && (len(queue) == 0 || stuckLanes == SLOTS)) };
     goto done
  fi;
  do
  :: patrol();
     if :: !busy -> break :: else -> busy = false fi;
     // The next tick comes at any time, or when all others are at rest. Then a few have to be enough.
     if
     :: skip
     :: skip; atomic { timeout -> lonelyTicks++; check(monitorRests, lonelyTicks < 4) }
     fi
  od;
  monitorArmed = false;
#ifndef NO_LAST_PATROL
  patrol();
#endif
  if :: busy -> atomic { busy = false; monitorArmed = true } :: else fi;
  goto sleep;
done:
}
