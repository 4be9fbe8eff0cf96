// What would end a Worker: an uncaught error, an unhandled rejection, process.exit(). On a lane it fails the task whose
// code did it. The lane ends at once if it has no other task, and otherwise after those.
import { inspect } from 'node:util';
import { NO_HANDLE } from '../native/addon';
import { native } from '../native/connection';
import { Stage, type Seat } from '../native/seat';
import { responsibleRunning } from '../running/running';
import { flushFinished } from './run';

export const endLane = process.exit.bind(process);

/** Unwinds the caller of process.exit() on a lane that goes on. */
class Exit extends Error {}

/** False if the lane is to end now. */
function contain(cause: string, isError: boolean): boolean {
  flushFinished();
  const suspect = responsibleRunning();
  const culprit = suspect?.isLive ? suspect : undefined;
  if (!culprit && isError)
    console.error(`green-arena: a lane ends for an error that belongs to no running task: ${cause}`);
  if (native.countTasks() > (culprit ? 1 : 0)) {
    native.fault(culprit ? culprit.handle : NO_HANDLE, cause);
    return true;
  }
  native.setCauseOfDeath(cause);
  return false;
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
    return error instanceof Exit || contain(`uncaught ${inspect(error)}`, true) || endLane(1);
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
    queue(typeof callback === 'function' ? guard(callback) : callback);
  };
}

export function containStrayErrors({ stage }: Seat): void {
  catchUncaught();
  rethrowInTicks();
  process.exit = (code): never => {
    const cause = `process.exit(${code ?? process.exitCode ?? 0}) was called on it`;
    if (contain(cause, false)) throw new Exit('process.exit() was called on a lane, where it ends only its own task');
    return endLane(code);
  };
  process.on('exit', () => Atomics.store(stage, 0, Stage.Ending));
}
