import { DeadlockError, TimeoutError, withCode } from './errors';
import { NativeFuture, State, rejections, type Future } from './future';
import { flushFinished, runBegun } from './lane/run';
import { currentRunning, type Running } from './lane/running';
import { NO_HANDLE } from './native/addon';
import { native, reals, words } from './native/connection';
import { Real, Wake, Word } from './native/protocol';
import { checkOptions, milliseconds, show } from './options';
import { deliverResults, runDeferred } from './results';
import { placeTurns } from './turn';

export interface WaitOptions {
  /** Throws TimeoutError after this many milliseconds. The task runs on. */
  timeout?: number;
}

/** @internal V8 is about to unwind this thread, and none of the user's code should run before that. */
export function awaitTermination(): never {
  for (;;);
}

function giveUp(futures: NativeFuture[], error: unknown): never {
  for (const future of futures) future.withdraw?.();
  throw error;
}

/** Blocks until `future` settles. If it is one of `all`, the rejection of any future ends that too. */
function block(future: NativeFuture, waiter: Running | undefined, deadline: number, all?: NativeFuture[]): void {
  const rejectionsBefore = rejections.count;
  placeTurns();
  if (future.status === State.Pending) future.checkMayWait?.(true);
  while (future.status === State.Pending) {
    words[Word.Target] = future.handle;
    words[Word.Starter] = waiter ? waiter.handle : NO_HANDLE;
    reals[Real.Timeout] = deadline === Infinity ? Infinity : Math.max(deadline - performance.now(), 0);
    native.wait();
    const wake = words[Word.Wake] as Wake;
    if (wake === Wake.Run) {
      runBegun();
      continue;
    }
    if (wake === Wake.Stopping) awaitTermination();
    deliverResults();
    runDeferred();
    if ((future.status as State) !== State.Pending) break;
    if (waiter && wake === Wake.Cancelled) giveUp(all ?? [future], waiter.abortError);
    if (wake === Wake.Deadlock)
      giveUp(all ?? [future], new DeadlockError(`wait() could never end: ${native.refusal()}`));
    if (all && rejections.count !== rejectionsBefore) break;
    if (deadline !== Infinity && performance.now() >= deadline) {
      giveUp(all ?? [future], new TimeoutError(`wait() timed out: "${future.subject.name}" is still pending`));
    }
  }
  flushFinished();
}

function waitForAll(futures: NativeFuture[], waiter: Running | undefined, deadline: number): unknown[] {
  let rejectionsChecked = -1;
  // Like Promise.all, this throws as soon as any has failed: the others may be waiting for that one.
  for (let next = 0; next < futures.length;) {
    if (rejectionsChecked !== rejections.count) {
      rejectionsChecked = rejections.count;
      const failed = futures.find((future) => future.status === State.Rejected);
      if (failed) {
        for (const future of futures) future.observe();
        giveUp(futures, failed.value);
      }
    }
    if (futures[next].status === State.Pending) block(futures[next], waiter, deadline, futures);
    else next++;
  }
  return futures.map((future) => {
    future.observe();
    return future.unwrap();
  });
}

function notAFuture(value: unknown): TypeError {
  const advice =
    typeof (value as Partial<Promise<unknown>> | null | undefined)?.then === 'function'
      ? 'A Promise needs the event loop that wait() blocks. Await it, or have another thread resolve a Completer and wait for that'
      : 'It takes what spawn(), enqueue() and run() return, or an array of those';
  return withCode(new TypeError(`wait() needs a Future, but got ${show(value)}. ${advice}`), 'ERR_INVALID_ARG_TYPE');
}

/**
 * Blocks this stack, and only this stack, until the value is there: the slot goes on to other work,
 * so nested waits finish even with one slot. Works in synchronous tasks, at any call depth, and outside
 * tasks, where it blocks that thread's event loop. In an async task that is not `dedicated` it throws.
 */
export function wait<T>(future: Future<T>, options?: WaitOptions): T;
export function wait<F extends readonly Future<unknown>[] | []>(
  futures: F,
  options?: WaitOptions,
): { -readonly [K in keyof F]: Awaited<F[K]> };
export function wait(target: unknown, options?: WaitOptions): unknown {
  let deadline = Infinity;
  if (options !== undefined) {
    checkOptions('wait()', options, { timeout: milliseconds });
    deadline = performance.now() + (options.timeout ?? Infinity);
  }
  const waiter = currentRunning();
  waiter?.checkMayBlock();
  if (target instanceof NativeFuture) {
    block(target, waiter, deadline);
    target.observe();
    return target.unwrap() as unknown;
  }
  if (!Array.isArray(target)) throw notAFuture(target);
  for (const item of target) if (!(item instanceof NativeFuture)) throw notAFuture(item);
  return waitForAll(target as NativeFuture[], waiter, deadline);
}
