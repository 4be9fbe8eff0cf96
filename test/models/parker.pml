// A part of the other models: Parker of native/core/parker.h, and Runner::onParked and Runner::sleep of
// native/runner/runner_calls.cc, for one task.
//
// The model that includes it supplies parkRunner() and unparkRunner(), and each caller has a local `was`.
// The loop in Parker::nudge is one step, since its failed attempts write nothing.

mtype = { Empty, Nudged, Served, Armed };

mtype parker = Empty;
bool cancelled;

inline serveAndResume() {
  exchange(parker, Served, was);
  if
  :: was == Armed -> unparkRunner()
  :: else
  fi
}

inline nudge() {
#ifdef NO_EXCHANGE_IN_NUDGE
  was = parker;
  parker = (was == Served -> Served : Nudged);
#else
  exchange(parker, (was == Served -> Served : Nudged), was);
#endif
  if
  :: was == Armed -> unparkRunner()
  :: else
  fi
}

inline onRunnerParked() {
  if
  :: atomic { parker == Empty -> parker = Armed }
  :: else ->
#ifndef NO_RESUME_AFTER_EARLY_SIGNAL
     unparkRunner()
#endif
  fi
}

inline sleepUntilServed() {
  do
  :: cancelled -> break
  :: else ->
     parkRunner();
     exchange(parker, Empty, was);
     // Only a signal ends a park.
     assert(was == Served || was == Nudged);
     if
     :: was == Served -> break
     :: else
     fi
  od
}
