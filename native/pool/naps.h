#pragma once

// A lane that finds no work naps for a moment before it gives its slot back. Recruiting it again would wake a carrier
// and then the lane, and leave the engine's worker spinning in between. A napper needs one wake-up.
//
//   lane:      count itself as napping, arm its doorbell, look at the queues, sleep.
//   submitter: push the task, read the count, claim a napper, and ring. The napper now counts as searching.
//
// A napper still counts as serving, and leaves as any lane does. So a ring that it misses costs the rest of the nap,
// and loses no task.

#include "pool/seats.h"

namespace ga {

/// Nobody else has a claim to one of its slots.
bool allowsNaps(const Scheduler& scheduler);
/// For a lane that waits for another's task. Lanes that are blocked, or that only have pending tasks, are no obstacle.
bool allowsStandingBy(const Scheduler& scheduler);
void beginNap(Seat& seat, Scheduler& scheduler);
/// False if another thread has ended it first.
bool endNap(Seat& seat, Scheduler& scheduler);
/// As many as there are tasks for. The caller looks at the demand afterwards.
void callNappers(const Seats& seats, Scheduler& scheduler);
/// Their slots or their lanes may be wanted, so they are to leave unless they see work.
void rouseNappers(const Seats& seats);

}  // namespace ga
