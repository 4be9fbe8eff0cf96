#pragma once

// How many workers oneTBB may have.
//
// By default it allows one fewer than there are cores, counting on the caller to join in. Ours never do, and a carrier
// keeps its worker, so every slot in use needs one. But a worker also lingers in an arena that has run dry, and the
// longer the more others do. With no limit, short-lived arenas would so draw a thousand threads, which never end.

namespace ga {

/// Before a group is made, or an arena of that size.
void allowWorkers(int count);

/// For an arena's slots, from before its first carrier is launched until its last has ended.
void reserveWorkers(int change);

/// For a process that is short of threads: oneTBB ends it if a worker cannot start. So this allows up to `most`,
/// and if threads are `scarce` starts them now. Only the first call counts. Returns how many it allows.
int fixWorkers(int most, bool scarce);

}  // namespace ga
