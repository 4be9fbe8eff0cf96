#pragma once

// Every fixed duration of the addon, each with one meaning. Those that the user can set come from TypeScript.

#include "core/clock.h"

namespace ga {

// Waking and sleeping.

/// About what it costs to put a thread to sleep and wake it again, and so the longest that spinning can pay.
inline constexpr Duration kSpinTime = 50us;
/// A task that takes less than this has ended before a second lane would be awake.
inline constexpr Duration kBriefTask = 5us;
/// A lane keeps its slot for this long without work. Getting it back would take two wake-ups.
inline constexpr Duration kNapTime = 1ms;
/// About what it costs to get in a channel's line and be served from there.
inline constexpr Duration kChannelSpinTime = 2us;
/// Timers that are this close together fire together, which spares a wake-up for each.
inline constexpr Duration kTimerSlack = 500us;
/// Node gives no notice when it terminates a thread, so one that is blocked looks this often.
inline constexpr Duration kTerminationCheck = 100ms;
/// The same once the process is waiting for its lanes to end.
inline constexpr Duration kTerminationCheckAtExit = 1ms;

// Taking turns.

/// The longest that a lane goes on taking tasks before its event loop, or another lane, has a turn.
inline constexpr Duration kSlice = 1ms;
/// The longest that the owner's other events wait while it spins for results.
inline constexpr Duration kOwnerSlice = 250us;
/// A waiter stands by for this long while another lane runs its child. That is a few times what a further lane costs.
inline constexpr Duration kWaiterPatience = 200ms;
/// A lane judges over this long whether it has time for more async tasks.
inline constexpr Duration kWindowReview = 1ms;
/// After this long it takes one more in any case, so that a task which never lets it idle starves no other.
inline constexpr Duration kLongestRefusal = 10ms;
/// Loading a module counts as overrunning only after this long. A second lane would only load too.
inline constexpr Duration kLoadingTime = 1s;
/// Stands for no preemption, and can still be added to a time.
inline constexpr Duration kLongestQuantum = 24h;
/// What a yield takes on a virtual clock, or a loop of yields would keep every sleeper asleep.
inline constexpr Duration kVirtualYield = 100us;

/// A task in an arena that goes from one wait to the next lets queued tasks in after this long, for each that has.
inline constexpr Duration kArenaPatience = 100ms;
/// A batch would only be slower for being spread over more lanes, so it gets a further one only after standing this
/// long.
inline constexpr Duration kPatienceInBatch = 1s;

// When lanes are short.

/// When no lane has come free for this long, the threads collect garbage that may keep some. Then ever less often.
inline constexpr Duration kCollectAfter = 100ms;
/// Tasks that no lane has come free for in this long are given more than the usual number.
inline constexpr Duration kGrowAfter = 200ms;
/// Behind lanes that sleep they get one more each time that this has passed, in case those sleep until they have run.
inline constexpr Duration kGrowBehindSleepers = 1s;
/// Tasks fail no sooner than this, which leaves time for a waiter to run them on its stack.
inline constexpr Duration kGiveUpAfter = 200ms;
/// A wait this long is probably not what the user meant.
inline constexpr Duration kWarnAfter = 10s;
/// No lane is started for this long after one could not be.
inline constexpr Duration kLaunchRetry = 1s;
/// A lane that has not arrived after this long is taken to have died.
inline constexpr Duration kLongestLaunch = 10s;

// Stopping.

/// The default of `grace`: time for `finally` blocks.
inline constexpr Duration kGrace = 1s;
/// The same after a timeout, where the caller has waited long enough.
inline constexpr Duration kGraceAfterTimeout = 100ms;
/// Force is repeated this often, for a task that was out of its queue and had not begun.
inline constexpr Duration kForceAgain = 100ms;
/// An abandoned task may keep its lane's event loop from turning for this long, and then costs its neighbours the lane.
inline constexpr Duration kLongestAbandonedRun = 10s;
/// A shutdown that has timed out cancels again this often, since tasks may start others.
inline constexpr Duration kAbortAgain = 100ms;
/// It gives up after this long: a task in a native call cannot be stopped, and a grace may have any length.
inline constexpr Duration kLongestAbort = 3s;

// A lane's end.

/// It waits this long for timers, child processes and busy sockets. Any more would be felt at every exit of a program
/// that has an interval.
inline constexpr Duration kEndingPatience = 1s;
/// The same for one that is being recycled, which keeps nobody waiting.
inline constexpr Duration kWornPatience = 10s;
/// A socket that has had no event for this long is taken to have been left open.
inline constexpr Duration kEndingQuiet = 100ms;
/// Requests that are still in flight after this long will probably never end.
inline constexpr Duration kLongestEnding = 20s;
/// The same at process.exit(), after a shutdown's timeout, and while cancelled code is going on.
inline constexpr Duration kHastyEnding = 1s;
/// After either, time for the listeners of `exit`.
inline constexpr Duration kExitListenerTime = 500ms;
/// Between two looks at the child processes of lanes that have gone.
inline constexpr Duration kOrphanCheck = 250ms;

// The monitor.

/// Between two looks while tasks are queued.
inline constexpr Duration kMonitorTick = 500us;
/// It looks for overruns this long after the last task, which spares occasional tasks the cost of waking it.
inline constexpr Duration kOverrunWatch = 100ms;
/// Between two looks while lanes are short.
inline constexpr Duration kShortageCheck = 20ms;
/// Between two looks at a debug scheduler that has no step to take.
inline constexpr Duration kDeadlockCheck = 10ms;
/// Between two looks at a closed arena whose carriers have not ended.
inline constexpr Duration kSweepCheck = 10ms;
/// Between two looks at lanes that an arena is waiting for.
inline constexpr Duration kWarmUpCheck = 1ms;
/// Between two looks at native tasks that have outlived their runtime's owner.
inline constexpr Duration kDisposalCheck = 100ms;
/// An idle lane that is needed as the spare asks again after this long whether it may go.
inline constexpr Duration kSpareCheck = 1s;

// Native tasks.

/// A runner without work looks this often at first, and at last. Each look costs the others a cache miss.
inline constexpr Duration kLeastRunnerPause = 2us;
inline constexpr Duration kLongestRunnerPause = 32us;
/// Between two looks of a green worker that searches, and of one that sleeps while others are busy.
inline constexpr Duration kWorkerPause = 4us;
inline constexpr Duration kWorkerWatch = 200us;
/// A native task that yields in an arena stays away this long, since oneTBB prefers a resumed task to a queued one.
inline constexpr Duration kArenaYield = 100us;

}  // namespace ga
