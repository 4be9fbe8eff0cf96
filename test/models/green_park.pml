// Suspend against resume: a runner on the green engine.
//
// Mirrors    native/green/green_engine.cc (park, leave, afterSwitch, unpark, find, run), the stealing of
//            GreenEngine::search in green_threads.cc, native/core/parker.h, and Runner::sleep and Runner::onParked
//            of native/runner/runner_calls.cc.
// Checks     A task that sleeps is served from outside the engine, and nudged from a worker and perhaps cancelled,
//            each before, during or after its park. It always ends. Each park is unparked once, and the fiber is
//            entered only after its registers are saved, and by one thread.
// Abstracts  Memory is sequentially consistent. A queue is a count. Workers never sleep: green_sleep.pml has that.
//            A switch straight to another fiber and one to the thread's own stack are the same two steps, the saving
//            of the registers and then afterSwitch. Nothing is preempted.

#include "lock.pml"

#define WORKERS 2
#define OUTSIDE WORKERS

// The runner is the only carrier that is counted. It has been launched.
byte injected = 1;
byte next[WORKERS];

// The fiber's registers are in its Context, and where they would have it go on.
bool saved = true;
bool started;

// Another carrier has yet to run, and to nudge the task.
bool nudgerReady = true;

// For the checks alone.
bool owesUnpark, ended;

inline unparkRunner() {
  atomic {
    assert(owesUnpark);
    owesUnpark = false;
    if
    :: me == OUTSIDE -> injected++
    :: else -> next[me]++
    fi
  }
}

// The worker goes on with its loop. Whichever takes the fiber next comes back to the label.
inline parkRunner() {
  owesUnpark = true;
#ifdef NO_WAIT_FOR_SWITCH
  onRunnerParked();
  saved = true;
#else
  saved = true;
  onRunnerParked();
#endif
  goto find;
resumed:
  skip
}

#include "parker.pml"

inline steal(from) {
#ifdef NO_EXCHANGE_OF_NEXT
  from > 0;
  from = 0
#else
  atomic { from > 0 -> from-- }
#endif
}

active [WORKERS] proctype Worker() {
  byte me = _pid;
  mtype was;
find:
  if
  :: atomic { injected > 0 -> injected-- }
  :: steal(next[me])
  :: steal(next[1 - me])
  :: atomic { nudgerReady -> nudgerReady = false };
     nudge();
     if
     :: cancelled = true; nudge()
     :: skip
     fi;
     goto find
  fi;
  atomic { assert(saved); saved = false };
  if
  :: started -> goto resumed
  :: else -> started = true
  fi;
  sleepUntilServed();
  ended = true;
  goto find
}

active proctype Timer() {
  byte me = OUTSIDE;
  mtype was;
  if
  :: serveAndResume()
  // The cancellation alone has to end the sleep.
  :: cancelled
  fi
}

active proctype AtRest() {
  timeout;
  assert(ended)
}
