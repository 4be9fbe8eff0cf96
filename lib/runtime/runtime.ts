import type { ResourceLimits } from 'node:worker_threads';
import { checkOptions, integer, milliseconds, millisecondsFrom, numberThat } from '../errors/checks';
import { DeadlockError, withCode } from '../errors/classes';
import { NativeFuture, type Future } from '../future/future';
import { memoryLimit, usableCpus } from '../host/container';
import { addon } from '../native/addon';
import { native } from '../native/connection';
import type { Outcome } from '../native/protocol';
import { seat } from '../native/seat';
import { joinEndedLanes, limitLanes } from './lanes';
import { secureThreads } from './threads';
import { traceIfAskedTo } from './trace';

/** The options of `init`. */
export interface RuntimeOptions {
  /** Slots of the green scheduler and of the default arena. Default: the CPUs that affinity and quota allow. */
  workers?: number;
  /** Milliseconds in a time slice of the green scheduler. Default 10; Infinity turns preemption off. */
  quantum?: number;
  /** Bytes of stack for a native task. Default 256 KiB. */
  stackSize?: number;
  /**
   * Most JavaScript threads alive at once. By default there are up to max(32, 4 × workers), and more, as far as memory
   * allows, only while tasks could not go on with those.
   */
  maxLanes?: number;
  /** A lane that has been idle for this many milliseconds exits. Default 30 000. */
  idleTimeout?: number;
  /** Most tasks waiting to start; one more is a LimitError. Default 10 000 000. */
  maxQueued?: number;
  /** Of each lane. A lane that reaches them dies, and its tasks fail with LaneLostError. */
  resourceLimits?: ResourceLimits;
  /** A lane whose heap holds more bytes than this is replaced between tasks. */
  recycleAbove?: number;
}

const KIBIBYTE = 1024;
/** An empty lane takes a third of this. */
const MEMORY_FOR_LANE = 48 * KIBIBYTE ** 2;
/** Fewer leave none in reserve for the tasks that others wait for. */
const LEAST_DEFAULT_LANES = 4;

const megabytes = numberThat((value) => value > 0 && value < Infinity, 'a number of megabytes above 0');
const RESOURCE_CHECKS = {
  maxOldGenerationSizeMb: megabytes,
  maxYoungGenerationSizeMb: megabytes,
  codeRangeSizeMb: megabytes,
  stackSizeMb: megabytes,
};

/** The runtime is known to be running, and no shutdown is on its way. */
let running = seat !== undefined;
let shutdowns = 0;

function lanesThatFit(): number {
  return Math.min(Math.max(Math.floor(memoryLimit() / MEMORY_FOR_LANE), LEAST_DEFAULT_LANES), addon.mostLanes);
}

function start(
  {
    workers = usableCpus(),
    quantum = 10,
    stackSize,
    maxLanes,
    idleTimeout = 30_000,
    maxQueued = 10_000_000,
    resourceLimits,
    recycleAbove,
  }: RuntimeOptions,
  isChosen: boolean,
): boolean {
  const most = Math.min(maxLanes ?? lanesThatFit(), secureThreads(workers));
  const usualLanes = Math.min(maxLanes ?? Math.max(32, 4 * workers), most);
  const limits = { usualLanes, maxLanes: most, idleTimeout, maxQueued };
  const started = native.start({ workers, quantum, stackSize, ...limits, isChosen });
  if (started) limitLanes({ ...resourceLimits }, recycleAbove);
  if (started) traceIfAskedTo();
  running = shutdowns === 0;
  return started;
}

/** @internal */
export function ensureStarted(): void {
  if (!running) start({}, false);
}

/** @internal */
export function defaultSlots(): number {
  return running ? native.workers() : usableCpus();
}

/** @internal */
export function maxLanes(): number {
  return running ? native.maxLanes() : lanesThatFit();
}

/**
 * Sets the options of the runtime, which the first task would otherwise start with defaults. Throws if it is already
 * running, unless only for arenas.
 */
export function init(options: RuntimeOptions = {}): void {
  checkOptions('init()', options, {
    workers: integer(1, addon.mostSlots),
    quantum: millisecondsFrom(1),
    stackSize: integer(16 * KIBIBYTE, KIBIBYTE ** 3),
    maxLanes: integer(1, addon.mostLanes),
    idleTimeout: milliseconds,
    maxQueued: integer(1, Number.MAX_SAFE_INTEGER),
    resourceLimits: (limits) => checkOptions('resourceLimits', limits as ResourceLimits, RESOURCE_CHECKS),
    recycleAbove: integer(1, Number.MAX_SAFE_INTEGER),
  });
  if (!seat && start(options, shutdowns === 0)) return;
  const advice = seat
    ? 'This code is running on a lane: put it under `if (isMain())`'
    : 'Call it before the first task, or after shutdown() has finished';
  throw withCode(new Error(`init() found the runtime already running. ${advice}`), 'ERR_ALREADY_RUNNING');
}

class Shutdown extends NativeFuture<void> {
  override onValue(value: unknown): void {
    shutdowns--;
    super.onValue(value);
  }

  override onError(error: unknown, outcome: Outcome): void {
    shutdowns--;
    super.onError(error, outcome);
  }

  override checkMayWait(blocking: boolean): void {
    if (!blocking || !native.hasEntered()) return;
    throw new DeadlockError('shutdown() waits for every execute(), this one included. Wait for it from outside');
  }

  protected override makePromise(): Promise<void> {
    return super.makePromise().finally(joinEndedLanes);
  }

  /** A shutdown cannot be called off. */
  override cancel(): void {}
}

/**
 * Lets every task finish, then ends the runtime's threads. After `timeout` it cancels the rest, and
 * rejects with their names. Optional too: pending tasks keep the process alive and idle threads do not.
 * The runtime can start again afterwards.
 */
export function shutdown(options: { timeout?: number } = {}): Future<void> {
  checkOptions('shutdown()', options, { timeout: milliseconds });
  if (seat)
    throw new DeadlockError(
      'shutdown() waits for every lane, so it cannot be called on one. Call it under `if (isMain())`',
    );
  running = false;
  shutdowns++;
  return new Shutdown(native.shutDown(options.timeout), { name: 'shutdown()' });
}
