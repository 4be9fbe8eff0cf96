// An arena with lanes of its own: their replacement, the state of a single lane, and disbanding.
//
// Mirrors    OwnStaff of native/pool/staff.cc, lane_pool.cc (arrive, setRole, leaveIfUnneeded, noteRetiring, depart,
//            failToStart), demand.cc, native/lane/retirement.cc (advance, intake, fault, loseState, end), Lane::take
//            of lane.cc, native/core/scheduler.cc (enqueue, loseState, refuseIfStateIsLost), and Runtime::initialize.
// Checks     A single lane never has two threads. After it has lost its state, no task begins on another before
//            initialize(), unless the arena restarts. Once nothing moves, a task is queued only if every lane that
//            the arena asked for is blocked for good, and an arena that was closed and is quiet has no lane.
// Abstracts  Memory is sequentially consistent. Whatever holds the pool's mutex is one step, and an offer always
//            rebalances: lane_sleep.pml has the short cuts. A lane has one task at a time, and is tied by it, except
//            that a single one may take a child too. There is one child, and no setup. A lane that could not start
//            is tried again at once. retirement.pml has the reasons for which a lane retires or halts.
// Variants   RESTARTS is the option `restart`.
//            SEVERAL has two lanes and three seats. One lane may fail to start, and Shortage::addResidents may add one.

#include "lock.pml"

#ifdef SEVERAL
#define OWN 2
#else
#define OWN 1
#endif
#define SEATS (OWN + 1)
#if defined(SEVERAL) || defined(RESTARTS)
#define KEEPS_STATE false
#else
#define KEEPS_STATE true
#endif

mtype = { Vacant, Starting, Idle, Serving, Tied, Leaving };

mtype role[3] = Vacant;
bool retiring[3];
// Crew.
byte searching, extraLanes;
bool isDisbanded;

// The queues. Only a root has a ticket.
byte roots, children;
bool hasLostState;
// The tasks that have begun and not ended.
byte pending;

// A fault, a death, a failed start and an added lane each draw on this, which bounds the search.
byte events = 2;
bool maySpawn = OWN == 1;

// For the checks alone. A lane that has run tasks has faulted or ended, and initialize() has not been called since.
bool lossStands;
bool isBlocked[3];
bool stateInOneThread = true, noTaskAfterLoss = true;

#define sum(of) (of(0) + of(1) + of(2))
#define isResident(l) (role[l] != Vacant)
#define isStarting(l) (role[l] == Starting)
#define isServing(l) (role[l] == Serving)
#define isEngaged(l) (role[l] == Serving || role[l] == Tied)
#define stays(l) (isResident(l) && role[l] != Leaving && !retiring[l])
#define isBlockedMember(l) (isBlocked[l] && (OWN == 1 || !retiring[l]))
#define allowedLanes (OWN + extraLanes)
#define min(a, b) (a < b -> a : b)

hidden short wanted;
hidden byte seat;

// OwnStaff::launch
inline launch() {
  wanted = min(wanted, allowedLanes - sum(isResident));
  for (seat : 0 .. SEATS - 1) {
    if :: wanted > 0 && role[seat] == Vacant -> role[seat] = Starting; wanted-- :: else fi
  };
  check(stateInOneThread, OWN > 1 || sum(isResident) <= 1)
}

// The demand, and OwnStaff::recruit.
inline rebalance() {
  d_step {
    wanted = min(OWN - sum(isServing), roots + children - searching);
    wanted = min(wanted, allowedLanes - sum(isEngaged));
    for (seat : 0 .. SEATS - 1) {
      if :: wanted > 0 && role[seat] == Idle -> role[seat] = Serving; searching++; wanted-- :: else fi
    };
    wanted = wanted - sum(isStarting);
    launch()
  }
}

inline setRole(next) {
  atomic {
    role[me] = next;
    rebalance();
    if
#ifndef NO_LEAVING_WHEN_DISBANDED
    :: isDisbanded && role[me] == Idle -> role[me] = Leaving
#endif
    :: else
    fi
  }
}

inline noteRetiring() {
  atomic {
    if
#ifdef NO_WAIT_FOR_SINGLE_LANE
    :: !retiring[me] -> retiring[me] = true; extraLanes++; rebalance()
#elif !defined(NO_EXTRA_LANE)
    :: !retiring[me] && OWN > 1 -> retiring[me] = true; extraLanes++; rebalance()
#endif
    :: else -> retiring[me] = true
    fi
  }
}

inline loseState() {
  if
  :: atomic { hasState && KEEPS_STATE -> hasState = false; hasLostState = true }; roots = 0
  :: else
  fi
}

// It is the first time that the lane's state is in doubt.
inline doom() { lossStands = lossStands || (hasState && KEEPS_STATE) }

inline depart() {
  atomic {
#ifdef NO_KEEPING_OF_EXTRA_LANE
    extraLanes = extraLanes - (extraLanes > 0);
#else
    extraLanes = extraLanes - (extraLanes > 0 && role[me] != Starting);
#endif
    searching = searching - (role[me] == Serving && tasks == 0 && !hasLooked);
    role[me] = Vacant;
    retiring[me] = false;
    hasState = false;
    hasLooked = false;
#ifndef NO_LOOK_AFTER_DEPARTURE
    rebalance()
#endif
  }
}

// Retirement::intake
#define takesChildren (!retiring[me] || (OWN == 1 && tasks > 0))
#define takesRoots (!retiring[me] && tasks == 0)

active [SEATS] proctype Lane() {
  byte me = _pid, tasks;
  bool hasState, hasLooked, isParent, isRoot;
  do
  :: atomic { role[me] == Starting -> setRole(Idle) }
#ifdef SEVERAL
  :: atomic { role[me] == Starting && events > 0 && sum(isResident) > 1 -> events--; depart() }
  :: atomic { !isDisbanded && events > 0 && isBlocked[me] && sum(isEngaged) >= allowedLanes ->
       events--; extraLanes++; rebalance()
     }
#endif
  :: atomic { role[me] == Idle && (retiring[me] || (extraLanes > 0 && sum(stays) > OWN)) -> role[me] = Leaving }
  :: atomic { role[me] == Leaving -> depart() }

  // Lane::take
  :: atomic {
       isEngaged(me) && !isBlocked[me] && ((takesChildren && children > 0) || (takesRoots && roots > 0));
       if :: takesChildren && children > 0 -> children--; isParent = false :: else -> roots--; isRoot = true fi
     };
     atomic {
       if
#ifndef NO_REFUSAL_WHEN_TAKEN
       :: hasLostState && isRoot
#endif
#ifndef NO_REFUSAL_OF_CHILDREN
       :: hasLostState && !isRoot && !retiring[me]
#endif
       :: else ->
          check(noTaskAfterLoss, !lossStands || retiring[me]);
          hasState = KEEPS_STATE && (hasState || !retiring[me]);
          searching = searching - (tasks == 0 && !hasLooked);
          hasLooked = true;
          tasks++;
          pending++;
          setRole(Tied)
       fi;
       isRoot = false
     }
  // Lane::leaveScheduler
  :: role[me] == Serving && (retiring[me] || roots + children == 0);
     atomic {
       searching = searching - !hasLooked;
       hasLooked = false;
       setRole((retiring[me] -> Leaving : Idle))
     }

  // Its task starts a child, ends with or without that, or blocks for good.
  :: atomic { tasks > 0 && !isBlocked[me] && maySpawn -> maySpawn = false; isParent = true; children++; rebalance() }
  :: atomic {
       tasks > 0 && !isBlocked[me];
       tasks--;
       pending--;
       if :: tasks == 0 -> isParent = false; setRole(Serving) :: else fi
     }
  :: atomic { tasks > 0 && !isBlocked[me] -> isBlocked[me] = true }

  // Retirement::fault
  :: atomic { tasks > 0 && !isBlocked[me] && events > 0 && !retiring[me] -> events--; doom(); noteRetiring() };
     loseState()
  // Retirement::halt or any other death, and Lane::detach.
  :: atomic {
       role[me] != Vacant && role[me] != Starting && role[me] != Leaving && events > 0;
       events--;
       doom();
       isBlocked[me] = false;
       noteRetiring()
     };
#ifndef NO_LOSS_AT_END
     loseState();
#endif
     // A parent that fails cancels its child.
     atomic { children = (isParent -> 0 : children); isParent = false; pending = pending - tasks; tasks = 0 };
     depart()
  od
}

active proctype Owner() {
  byte left = OWN + 1;
  bool mayInitialize = OWN == 1;
  do
  // Scheduler::enqueue
  :: atomic { left > 0 -> left-- };
     if
     :: hasLostState
     :: else -> roots++; rebalance()
     fi
  // Runtime::initialize, and WarmUps::advance.
  :: atomic { mayInitialize -> mayInitialize = false; hasLostState = false; lossStands = false };
     d_step { wanted = OWN - sum(stays); launch() }
  // The arena is closed, and Patrol::sweep finds it quiet.
  :: atomic {
       roots + children + pending == 0;
       isDisbanded = true;
       d_step { for (seat : 0 .. SEATS - 1) { role[seat] = (role[seat] == Idle -> Leaving : role[seat]) }; skip };
       left = 0
     };
     break
  :: atomic { left = 0; mayInitialize = false }; break
  od
}

#define blocks(l) isBlocked[l]

active proctype AtRest() {
  bool noTaskIsStranded, disbandedLanesEnd;
  atomic {
    timeout;
    noTaskIsStranded = roots + children == 0 || sum(isBlockedMember) >= OWN || sum(blocks) == SEATS;
    disbandedLanesEnd = !isDisbanded || sum(isResident) == sum(blocks);
    assert(noTaskIsStranded);
    assert(disbandedLanesEnd)
  }
}
