import { availableParallelism } from 'node:os';
import { DeadlockError, withCode } from './errors';
import { NativeFuture, type Future } from './future';
import { joinEndedLanes } from './lane/start';
import { addon } from './native/addon';
import { native } from './native/connection';
import type { Outcome } from './native/protocol';
import { seat } from './native/seat';
import { checkOptions, integer, milliseconds, millisecondsFrom } from './options';

export interface RuntimeOptions {
  /** Green-thread workers, and the default arena's slots. Default: the CPUs that this process may use. */
  workers?: number;
  /** The time slice of the green scheduler. Default 10; Infinity turns preemption off. */
  quantum?: number;
  /** Bytes of stack for a native task. Default 256 KiB. */
  stackSize?: number;
  /** Most JavaScript threads alive at once. Default max(32, 4 × workers). */
  maxLanes?: number;
  /** A lane idle for this long exits. Default 30 000. */
  idleTimeout?: number;
}

const KIBIBYTE = 1024;

/** The runtime is known to be running, and no shutdown is on its way. */
let running = seat !== undefined;
let shutdowns = 0;

function start({
  workers = availableParallelism(),
  quantum = 10,
  stackSize = 256 * KIBIBYTE,
  maxLanes,
  idleTimeout = 30_000,
}: RuntimeOptions): boolean {
  maxLanes ??= Math.min(Math.max(32, 4 * workers), addon.mostLanes);
  const started = native.start({ workers, quantum, stackSize, maxLanes, idleTimeout });
  running = shutdowns === 0;
  return started;
}

/** @internal */
export function ensureStarted(): void {
  if (!running) start({});
}

/** @internal */
export function defaultSlots(): number {
  return running ? native.workers() : availableParallelism();
}

/** Optional: the first task starts the runtime with defaults. Throws if it is already running. */
export function init(options: RuntimeOptions = {}): void {
  checkOptions('init()', options, {
    workers: integer(1, addon.mostSlots),
    quantum: millisecondsFrom(1),
    stackSize: integer(16 * KIBIBYTE, KIBIBYTE ** 3),
    maxLanes: integer(1, addon.mostLanes),
    idleTimeout: milliseconds,
  });
  if (!seat && start(options)) return;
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
