#pragma once

// How much a scheduler has for lanes to do. These only read, and need no lock.

#include "pool/seats.h"

namespace ga {

/// The tasks that a lane without pending ones could begin now.
size_t synchronousWork(const Seats& seats, const Scheduler& scheduler);
/// How many more lanes the scheduler could keep busy now.
int demand(const Seats& seats, const Scheduler& scheduler);
/// A further lane is about to take async tasks.
bool expectsLaneForAsync(const Seats& seats, const Scheduler& scheduler);
/// A waiter has come back, so one lane too many serves the scheduler.
inline bool isOverstaffed(const Scheduler& scheduler) { return scheduler.crew.serving.load() > scheduler.freshSlots(); }
/// It has queued tasks that none of its lanes will take as they are.
bool lacksLane(const Scheduler& scheduler);

}  // namespace ga
