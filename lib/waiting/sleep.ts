import { placeTurns } from '../async-value/turn';
import { milliseconds } from '../errors/checks';
import { NativeFuture, type Future } from '../future/future';
import { Request } from '../future/request';
import { native } from '../native/connection';
import { lastHandle, setDelay, setStarter } from '../native/fields';
import { currentRunning, starterHandle, type Running } from '../running/running';

const SLEEP = { name: 'sleep()' };
const YIELD = { name: 'yieldNow()' };

/** @internal */
export class Sleep extends Request<void> {
  /** Its task may be polling for what a child was to do. */
  override isEndedByChildOf(waiter: Running): boolean {
    return waiter.hasStarted && waiter === this.parent;
  }
}

/** Settles after `ms`, on the clock of the current scheduler. A task that waits for it holds no slot. */
export function sleep(ms: number): Future<void> {
  milliseconds(ms, 'The argument of sleep()');
  setStarter(starterHandle());
  setDelay(ms);
  native.sleep();
  return new Sleep(lastHandle(), SLEEP);
}

/** Settles once the tasks that are ready on the current scheduler have had a turn. */
export function yieldNow(): Future<void> {
  const running = currentRunning();
  placeTurns();
  setStarter(starterHandle());
  const future = new NativeFuture<undefined>(native.yieldNow(running?.mayBlock ?? true), YIELD);
  future.parent = running;
  return future;
}
