// What would end a Worker: an uncaught error, an unhandled rejection, process.exit(). On a lane it fails the task whose
// code did it. The lane ends after its other tasks.
import { inspect } from 'node:util';
import { NO_HANDLE } from '../native/addon';
import { native } from '../native/connection';
import { Stage, type Seat } from '../native/seat';
import { responsibleRunning, type Running } from '../running/running';
import { flushFinished } from './run';

export const endLane = process.exit.bind(process);

/** Unwinds the caller of process.exit() on a lane that goes on. */
class Exit extends Error {}

function findCulprit(): Running | undefined {
  flushFinished();
  const suspect = responsibleRunning();
  return suspect?.isLive ? suspect : undefined;
}

function contain(error: unknown): void {
  const [culprit, cause] = [findCulprit(), `uncaught ${inspect(error)}`];
  if (!culprit) console.error(`green-arena: a lane ends for an error that belongs to no running task: ${cause}`);
  native.fault(culprit?.handle ?? NO_HANDLE, cause);
}

function exit(code?: Parameters<typeof endLane>[0]): never {
  const [culprit, cause] = [findCulprit(), `process.exit(${code ?? process.exitCode ?? 0}) was called on it`];
  if (native.countTasks() > (culprit ? 1 : 0)) {
    native.fault(culprit?.handle ?? NO_HANDLE, cause);
    throw new Exit('process.exit() was called on a lane, where it ends only its own task');
  }
  native.setCauseOfDeath(cause);
  return endLane(code);
}

/** As a wrapper, since a listener could be removed, would be counted, and could not catch what another one throws. */
function catchUncaught(): void {
  const emit = process.emit.bind(process) as (name: string, ...args: unknown[]) => boolean;
  process.emit = ((name: string, ...args: unknown[]): boolean => {
    if (name !== 'uncaughtException' && name !== 'unhandledRejection') return emit(name, ...args);
    let [error] = args;
    try {
      if (error instanceof Exit || emit(name, ...args)) return true;
      // Node now raises it as an uncaught exception, unless the program's options say otherwise.
      if (name === 'unhandledRejection') return false;
    } catch (thrown) {
      error = thrown;
    }
    if (!(error instanceof Exit)) contain(error);
    return true;
  }) as typeof process.emit;
}

/** Node leaves a microtask's async context before it reports its error, and not that of a tick. */
function rethrowInTicks(): void {
  const queue = queueMicrotask;
  const guard = (callback: () => void) => (): void => {
    try {
      callback();
    } catch (error) {
      process.nextTick(() => {
        throw error;
      });
    }
  };
  globalThis.queueMicrotask = function queueMicrotask(callback): void {
    queue(typeof (callback as unknown) === 'function' ? guard(callback) : callback);
  };
}

export function containStrayErrors({ stage }: Seat): void {
  catchUncaught();
  rethrowInTicks();
  process.exit = exit;
  process.on('exit', () => {
    Atomics.store(stage, 0, Stage.Ending);
    native.noteExit();
  });
}
