// Sleep and wake: the workers of the green engine.
//
// Mirrors    native/green/green_threads.cc (wakeWorker, awaitWorker, serve, search, releaseWorker), green_engine.cc
//            (push, unpark, announce, hasQueued, find, park, run), and the part of GreenEngine::watch in
//            green_preemption.cc that wakes an idle worker.
// Checks     Once nothing moves, no carrier is ready while a worker is idle, and the counts are right. A carrier may
//            keep its worker for ever, as a loan does whose task waits for another lane by shared memory.
// Abstracts  Memory is sequentially consistent. A queue is a count, with one step to push or pop. A process is a
//            worker, whichever thread has it; a thread can always be had. A search lasts for any number of looks.
//            The monitor is always armed, and displaces nobody.
// Variants   USER_CODE adds runners, which launch and unpark from their worker, and with them the monitor.

#include "lock.pml"

#ifndef WORKERS
#define WORKERS 2
#endif
// How often a carrier is made ready, which bounds the search.
#ifndef READIED
#define READIED 3
#endif
byte toReady = READIED;

byte injected;
byte queue[WORKERS];
bool next[WORKERS];
bool runsUserCode[WORKERS];

byte searchers, watchers;
byte idleCount = WORKERS;

bool mutex;
bool idle[WORKERS] = true;
byte idleSize = WORKERS;
// Spare threads that wake by themselves.
byte sleepingWatchers;
// GreenThread::searching and GreenThread::watching, of the thread that has the worker.
bool searching[WORKERS], watching[WORKERS];

// Under the mutex. The worker's process starts when the caller clears idle[w].
inline takeIdleWorker() {
  atomic {
    if
    :: idle[0] -> w = 0
    :: idle[1] -> w = 1
#if WORKERS > 2
    :: idle[2] -> w = 2
#endif
    fi;
    idleSize--;
    idleCount--
  }
}

// The spare that gets the worker may be a watcher.
inline assignAndUnlock(isSearching) {
  atomic {
    if
    :: sleepingWatchers > 0 -> sleepingWatchers--; watching[w] = true
    :: skip
    fi;
    searching[w] = isSearching;
    idle[w] = false;
    w = 0;
    unlock(mutex)
  }
}

inline wakeWorker() {
  if
  :: !mutex && (searchers > 0 || idleSize == 0)
  :: atomic { !mutex && searchers == 0 && idleSize > 0 -> mutex = true };
     takeIdleWorker();
     atomic { searchers++; assignAndUnlock(true) }
  fi
}

inline announce(urgent) {
  if
  :: idleCount > 0 ->
     if
     :: searchers == 0 ->
        if
        :: urgent || watchers == 0 -> wakeWorker()
        :: else
        fi
     :: else
     fi
  :: else
  fi
}

inline hasQueued(queued) {
  queued = injected > 0;
  queued = queued || queue[0] > 0;
  queued = queued || queue[1] > 0;
#if WORKERS > 2
  queued = queued || queue[2] > 0
#endif
}

inline pop(from) {
  if
  :: atomic { !found && from > 0 -> from--; found = true }
  :: found || from == 0
  fi
}

inline find() {
  // The fair pick.
  if
  :: pop(queue[me])
  :: pop(next[me])
  :: skip
  fi;
  pop(injected);
  pop(next[me]);
  pop(queue[me])
}

inline unparkOnWorker() {
  exchange(next[me], true, flag);
  if
  :: flag -> queue[me]++
  :: else
  fi;
  announce(flag);
  flag = false
}

inline stopWatching() {
  atomic {
    if
    :: watching[me] -> watching[me] = false; watchers--
    :: else
    fi
  }
}

inline startSearching() {
  atomic {
    if
    :: !searching[me] -> searching[me] = true; searchers++
    :: else
    fi
  }
}

#define victim ((me + i) % WORKERS)
#define traffic flag

inline search() {
  startSearching();
  suspect = me;
  do
  :: pop(injected);
     if
     :: suspect != me -> pop(next[suspect])
     // There is no suspect, or it has switched since.
     :: skip
     fi;
     atomic { suspect = me; i = 1 };
     do
     :: found || i == WORKERS -> i = 0; break
     :: else ->
        pop(queue[victim]);
        atomic {
          if
          :: !found && suspect == me && next[victim] -> suspect = victim; traffic = true
          :: else
          fi;
          i++
        }
     od;
     if
     :: !found
     :: break
     fi
  od;
  if
  :: !found && traffic && watchers == 0 && !watching[me] -> atomic { watching[me] = true; watchers++ }
  :: else
  fi;
  atomic { traffic = false; suspect = 0 }
}

inline releaseWorker() {
  atomic { searching[me] = false; searchers-- };
  atomic { lock(mutex); idleCount++ };
#ifndef NO_LAST_LOOK
  hasQueued(flag);
#endif
  if
  :: flag || next[me] ->
     atomic { flag = false; idleCount-- };
#ifndef NO_SEARCH_AGAIN
     // Submitters may have counted on this searcher for several carriers. Only a searcher passes the wake-up on.
     startSearching();
#endif
     unlock(mutex)
  :: else ->
     atomic {
       idle[me] = true;
       idleSize++;
       runsUserCode[me] = false;
       sleepingWatchers = sleepingWatchers + watching[me];
       watching[me] = false;
       unlock(mutex)
     };
     goto asleep
  fi
}

inline passOnWakeUp() {
  if
  :: searching[me] ->
     atomic { searching[me] = false; searchers--; flag = searchers == 0 };
     if
#ifndef NO_PASSING_ON
     :: flag -> hasQueued(flag)
#endif
     :: else -> flag = false
     fi;
     if
     :: flag -> flag = false; announce(true)
     :: else
     fi
  :: else
  fi
}

active [WORKERS] proctype Worker() {
  byte me = _pid, w, i, suspect;
  bool found, flag;
asleep:
  !idle[me];
  stopWatching();
  do
  :: if :: !found -> find() :: else fi;
     if :: !found -> search() :: else fi;
     if
     :: !found -> releaseWorker()
     :: else ->
        found = false;
        passOnWakeUp();
        stopWatching();
        if
        :: // A loan.
#ifndef NO_SHARING_BEFORE_LOAN
           pop(next[me]);
           if :: found -> atomic { found = false; queue[me]++ } :: else fi;
           if :: queue[me] > 0 -> announce(true) :: else fi;
#endif
           runsUserCode[me] = false
#ifdef USER_CODE
        :: runsUserCode[me] = true;
           do
           :: atomic { toReady > 0 -> toReady-- }; unparkOnWorker()
           :: atomic { toReady > 0 -> toReady-- }; queue[me]++; announce(true)
           :: break
           od
#endif
        fi;
        if
        // It ends.
        :: skip
        // It parks, and may be wanted again by the time of onParked.
        :: find();
           if
           :: atomic { toReady > 0 -> toReady-- }; unparkOnWorker()
           :: skip
           fi
        // It stays.
        :: break
        fi
     fi
  od
}

active proctype Submitter() {
  byte w;
  do
  :: atomic { toReady > 0 -> toReady--; injected++ }; announce(true)
  :: break
  od
}

// The timeout of a watcher in awaitWorker.
active proctype Watcher() {
  byte w;
  do
  :: atomic { !mutex && sleepingWatchers > 0 -> mutex = true; sleepingWatchers-- };
     if
     :: idleSize > 0 ->
        takeIdleWorker();
        searchers++;
        atomic { searching[w] = true; watching[w] = true; idle[w] = false; w = 0; unlock(mutex) }
     :: else -> watchers--; unlock(mutex)
     fi
  od
}

#if defined(USER_CODE) && !defined(NO_MONITOR)
#define holdsBack(v) (v < WORKERS && runsUserCode[v % WORKERS] && (next[v % WORKERS] || queue[v % WORKERS] > 0))

active proctype Monitor() {
  byte w;
  bool found;
  do
  :: atomic {
       !mutex && idleSize > 0 && (holdsBack(0) || holdsBack(1) || holdsBack(2));
       mutex = true;
       if
       :: holdsBack(0) -> w = 0
       :: holdsBack(1) -> w = 1
       :: holdsBack(2) -> w = 2
       fi
     };
     pop(next[w]);
     if :: found -> atomic { found = false; queue[w]++ } :: else fi;
     takeIdleWorker();
     assignAndUnlock(false)
  od
}
#endif

active proctype AtRest() {
  byte w;
  bool noCarrierWaits, countsAreRight;
  atomic {
    timeout;
    noCarrierWaits = injected == 0;
    for (w : 0 .. WORKERS - 1) { noCarrierWaits = noCarrierWaits && queue[w] == 0 && !next[w] };
    countsAreRight = !mutex && searchers == 0 && watchers == 0 && idleCount == idleSize;
    noCarrierWaits = noCarrierWaits || idleSize == 0;
    assert(noCarrierWaits);
    assert(countsAreRight)
  }
}
