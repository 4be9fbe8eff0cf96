import { NativeFuture, type Future } from './future';
import { currentRunning, starterHandle } from './lane/running';
import { native, reals, words } from './native/connection';
import { Real, Word } from './native/protocol';
import { milliseconds } from './options';
import { Request } from './request';
import { placeTurns } from './turn';

const SLEEP = { name: 'sleep()' };
const YIELD = { name: 'yieldNow()' };

/** @internal */
export class Sleep extends Request<void> {}

/** Settles after `ms`, on the clock of the current scheduler. A task that waits for it holds no slot. */
export function sleep(ms: number): Future<void> {
  milliseconds(ms, 'The argument of sleep()');
  words[Word.Starter] = starterHandle();
  reals[Real.Delay] = ms;
  native.sleep();
  return new Sleep(words[Word.Handle], SLEEP);
}

/** Settles once the tasks that are ready on the current scheduler have had a turn. */
export function yieldNow(): Future<void> {
  const running = currentRunning();
  placeTurns();
  words[Word.Starter] = starterHandle();
  const future = new NativeFuture<undefined>(native.yieldNow(running?.mayBlock ?? true), YIELD);
  future.parent = running;
  return future;
}
