// Too few lanes: growing, and giving up.
//
// Mirrors    native/pool/shortage.cc (check, findNeedy, observe, grow, addResidents, giveUp), judge of stall_watch.h,
//            lacksLane of demand.cc, the limits of seats.h, Staffing::meetAllDemand of staffing.cc, and the arming of
//            the monitor there, in RoleTable::change and in LanePool::reinforce.
// Checks     A task is failed only while every lane is blocked on a task and no further one can be had. Once nothing
//            else moves, a few looks of the monitor leave no task queued, and it goes to sleep.
// Abstracts  Memory is sequentially consistent. Whatever holds the pool's mutex is one step, and so is standsStill,
//            which standstill.pml has in full. There is one scheduler, with a slot for every lane, and it grows by
//            one. A task may sleep, or block on a child that it cannot run itself. No root is held back, every lane
//            starts, and none ends. A time has lasted if it began at an earlier look.
// Variants   OWN is an arena with two lanes of its own, whose tasks are of different fates.

#include "lock.pml"

#define MOST 3
#define USUAL 2
#define USUAL_OCCUPANCY 1
#define NOBODY MOST

mtype = { Vacant, Starting, Idle, Serving, Running, Sleeping, Blocked };

// Running is the role Serving too, and the last two are Tied.
mtype lane[MOST] = Vacant;
// A bit for each lane whose child is queued, and for each whose child has ended.
byte nested, delivered;
byte roots;
// Seats::extra, or Crew::extraLanes.
byte extra;
// Supply.
bool isShort, starved;
bool monitorArmed;

// How many more times a task blocks or sleeps, which bounds the search.
byte waits = 3, sleeps = 1;
// Looks that the monitor has had to itself since a lane last moved.
byte lonelyLooks;
bool failsOnlyAtStandstill = true, standstillEnds = true, noTaskIsStranded = true;

#define sum(of) (of(0) + of(1) + of(2))
#define has(mask, l) ((mask >> l) & 1)
#define exists(l) (lane[l] != Vacant)
#define isStarting(l) (lane[l] == Starting)
#define isIdle(l) (lane[l] == Idle)
#define isSearching(l) (lane[l] == Serving)
#define isServing(l) (lane[l] == Serving || lane[l] == Running)
#define isTied(l) (lane[l] == Sleeping || lane[l] == Blocked)
#define isHelpless(l) (lane[l] == Blocked && !has(delivered, l))
#define hasQueuedChild(l) has(nested, l)
#define queued (roots + sum(hasQueuedChild))
#define engaged (sum(isServing) + sum(isTied))
#define min(a, b) (a < b -> a : b)
#define max(a, b) (a > b -> a : b)

hidden short wanted;
hidden byte seat;

// Staffing::rebalance
inline rebalance() {
  d_step {
    wanted = queued - sum(isSearching);
#ifdef OWN
    wanted = min(wanted, USUAL + extra - engaged);
#endif
    for (seat : 0 .. MOST - 1) { if :: wanted > 0 && isIdle(seat) -> lane[seat] = Serving; wanted-- :: else fi };
#ifndef OWN
#ifndef NO_ARMING
    monitorArmed = monitorArmed || (wanted > 0 && !isShort);
#endif
    isShort = wanted > 0;
#endif
    wanted = wanted - sum(isStarting);
    for (seat : 0 .. MOST - 1) {
      if :: wanted > 0 && !exists(seat) && sum(exists) < USUAL + extra -> lane[seat] = Starting; wanted-- :: else fi
    };
#ifdef OWN
    isShort = wanted > 0 && sum(exists) == MOST;
#ifndef NO_ARMING
    monitorArmed = monitorArmed || queued > 0;
#endif
#else
    starved = wanted > 0 && sum(isStarting) + sum(isServing) == 0
#endif
  }
}

#define become(next) lane[me] = next; lonelyLooks = 0; rebalance()

active [MOST] proctype Lane() {
  byte me = _pid, parent = NOBODY;
  do
  :: atomic { isStarting(me) -> become(Idle) }
  :: atomic {
       isSearching(me);
       if
       :: has(nested, 0) -> parent = 0
       :: has(nested, 1) -> parent = 1
       :: has(nested, 2) -> parent = 2
       :: else
       fi;
       if
       :: parent != NOBODY -> nested = nested & ~(1 << parent); become(Running)
       :: parent == NOBODY && roots > 0 -> roots--; become(Running)
       :: else -> become(Idle)
       fi
     }
  :: atomic { lane[me] == Running && waits > 0 -> waits--; nested = nested | (1 << me); become(Blocked) }
  :: atomic { lane[me] == Running && sleeps > 0 -> sleeps--; become(Sleeping) }
  :: atomic { lane[me] == Sleeping -> become(Running) }
  :: atomic { lane[me] == Blocked && has(delivered, me) -> delivered = delivered & ~(1 << me); become(Running) }
  :: atomic {
       lane[me] == Running;
       delivered = delivered | (parent == NOBODY -> 0 : 1 << parent);
       parent = NOBODY;
       become(Serving)
     }
  od
}

active proctype Owner() {
  byte left = 2;
  do
  :: atomic { left > 0 -> left--; roots++ }; rebalance()
  :: atomic { left = 0 }; break
  od
}

#ifdef NO_LOOK_AT_TIMERS
#define isStill(l) (!exists(l) || isIdle(l) || isHelpless(l) || lane[l] == Sleeping)
#else
#define isStill(l) (!exists(l) || isIdle(l) || isHelpless(l))
#endif
#ifdef NO_LOOK_AT_IDLE_LANES
#define standsStill (sum(isStill) == MOST)
#else
#define standsStill (sum(isStill) == MOST && sum(isIdle) == 0)
#endif

active proctype Monitor() {
  // `wasLimited` is a limitedSince before this look.
  bool needy, limited, wasLimited, mayGrow, isStuck;
sleep:
  if
  :: monitorArmed
  :: atomic { timeout -> check(noTaskIsStranded, queued == 0) }; goto done
  fi;
look:
  monitorArmed = false;
#ifdef OWN
  needy = sum(isServing) == 0 && queued > 0;
#else
  needy = isShort && sum(isServing) == 0 && queued > 0;
#endif
  if
  :: !needy && !isShort ->
#ifdef OWN
     wasLimited = false;
#else
     atomic {
       extra = min(max(sum(isTied) + 1 - USUAL_OCCUPANCY, 0), extra);
       wasLimited = wasLimited && extra > 0
     };
#endif
     goto sleep
  :: else
  fi;

  // observe
  rebalance();
#ifdef OWN
  limited = needy && sum(isStarting) == 0;
  atomic { wasLimited = wasLimited && limited; isStuck = limited && standsStill };
  // addResidents
  if
#ifndef NO_ADDED_RESIDENT
  :: isStuck && engaged >= USUAL + extra && queued > 0 ->
     atomic { extra++; rebalance() };
#ifndef NO_NEW_LOOK_AFTER_ADDING
     isStuck = false
#endif
#endif
  :: else
  fi;
#else
  atomic {
    limited = needy && starved;
    wasLimited = wasLimited && (limited || extra > 0);
#ifndef NO_GROWTH
    mayGrow = limited && USUAL_OCCUPANCY + extra < MOST
#endif
  };
  isStuck = limited && standsStill;
#endif

  // judge
  if
  :: mayGrow && wasLimited ->
     extra = max(extra, sum(isTied) - USUAL_OCCUPANCY) + 1;
     rebalance()
#ifndef NO_GIVING_UP
  :: !mayGrow && isStuck && wasLimited ->
     atomic {
       check(failsOnlyAtStandstill, queued == 0 || sum(isHelpless) == MOST);
       if
       :: nested != 0 -> delivered = delivered | nested; nested = 0
       :: else -> roots = 0
       fi
     }
#endif
  :: else
  fi;
  atomic { wasLimited = wasLimited || limited; needy = false; limited = false; mayGrow = false; isStuck = false };

  // The next look comes at any time, or when all others are at rest. Then a few have to be enough.
  if
  :: skip
  :: skip; atomic { timeout -> lonelyLooks++; check(standstillEnds, lonelyLooks < 5) }
  fi;
  goto look;
done:
}
