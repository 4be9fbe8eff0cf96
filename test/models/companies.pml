// Companies: the queue of async tasks that only their own hosts take.
//
// Mirrors    native/core/companies.cc (offer, join, leave, takeUnserved), scheduler.cc (enqueueInCompany,
//            offerToCompany), native/lane/picker.cc (takeAny, hostUnlessServed, stopHosting, takeAsync),
//            Lane::sleepWithTasks of lane_turn.cc, and Patrol::checkCompanies of native/pool/patrol.cc.
// Checks     A company without a host has no task. Once nothing moves, a task is queued only if no lane is left that
//            could take it.
// Abstracts  Memory is sequentially consistent. Whatever holds the companies' lock is one step. There is one company,
//            which does not compute, and a host always has room. An empty lane finds what is queued for one, as in
//            lane_sleep.pml. A task may be pending for ever, and a host may become unavailable for good. The monitor
//            looks for as long as it is busy.

#include "lock.pml"

#define LANES 2
#define SLOTS 2

// Company::queue, and the scheduler's queue for empty lanes.
byte inCompany, forEmptyLane;
bool isHost[LANES], unavailable[LANES], armed[LANES];
bool monitorArmed;
bool hostlessIsEmpty = true;

#define isLaneAtHand (forEmptyLane == 0 && hosts < LANES)
#define hosts (isHost[0] + isHost[1])
#define available ((isHost[0] && !unavailable[0]) + (isHost[1] && !unavailable[1]))

inline callHosts() { atomic { armed[0] = false; armed[1] = false } }

// Scheduler::offerToCompany
inline offer(leastHosts) {
  atomic {
    accepted = available >= leastHosts;
    inCompany = inCompany + accepted
  };
  if
  :: accepted ->
#ifndef NO_CALL_OF_HOSTS
     callHosts();
#endif
#ifndef NO_PATROL_AFTER_OFFER
     monitorArmed = true
#endif
  :: else
  fi
}

inline enqueue() {
  offer(1);
  atomic { forEmptyLane = forEmptyLane + !accepted; accepted = false }
}

active [LANES] proctype Lane() {
  byte me = _pid, tasks, left;
  bool accepted;
  do
  // Picker::takeAny, and hostUnlessServed.
  :: atomic { !isHost[me] && forEmptyLane > 0 -> forEmptyLane-- };
     // With no lane to spare, one host has to do.
     if :: offer(1) :: offer(SLOTS) fi;
     if
     :: atomic { accepted -> accepted = false }
     :: else ->
        atomic { isHost[me] = true; tasks = 1 };
        // It brings along the others under its signal, or has a timeout and does not.
        if
        :: atomic { left = forEmptyLane; forEmptyLane = 0 };
           atomic { inCompany = inCompany + left; left = 0 };
           if
           :: inCompany > 0 ->
#ifndef NO_CALL_AFTER_GATHERING
              callHosts();
#endif
#ifndef NO_PATROL_AFTER_GATHERING
              monitorArmed = true
#endif
           :: else
           fi
        :: skip
        fi
     fi
  :: atomic { isHost[me] && inCompany > 0 -> inCompany--; tasks++ }
  :: tasks > 0 -> tasks--
  // Lane::sleepWithTasks
  :: tasks > 0 ->
     armed[me] = true;
     if
#ifndef NO_LOOK_AT_COMPANY
     :: inCompany > 0
#endif
     :: else -> !armed[me]
     fi;
     armed[me] = false
  :: atomic { tasks > 0 -> unavailable[me] = true; tasks = 0 }; break
  // Picker::stopHosting
  :: atomic {
       isHost[me] && tasks == 0;
       isHost[me] = false;
#ifndef NO_TAKING_OF_QUEUE
       if :: hosts == 0 -> left = inCompany; inCompany = 0 :: else fi;
#endif
       check(hostlessIsEmpty, hosts > 0 || inCompany == 0)
     };
     do
     :: left > 0 -> left--; enqueue()
     :: else -> break
     od
  od
}

active proctype Submitter() {
  byte left = 3;
  bool accepted;
  do
  :: left > 0 -> left--; enqueue()
  :: atomic { left = 0 }; break
  od
}

// Patrol::checkCompanies. It is busy while the company has a task.
active proctype Monitor() {
  byte taken;
  do
  :: atomic { monitorArmed && inCompany == 0 -> monitorArmed = false }
  :: atomic { monitorArmed && inCompany > 0 && available == 0 -> taken = inCompany; inCompany = 0 };
     atomic { forEmptyLane = forEmptyLane + taken; taken = 0 }
  :: atomic { monitorArmed && inCompany > 0 && available > 0 && available < SLOTS && isLaneAtHand -> inCompany-- };
     forEmptyLane++
  od
}

active proctype AtRest() {
  bool noTaskIsHidden;
  atomic {
    timeout;
    noTaskIsHidden = inCompany == 0 && (forEmptyLane == 0 || hosts == LANES);
    assert(noTaskIsHidden)
  }
}
