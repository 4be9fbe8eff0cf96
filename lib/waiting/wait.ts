import { placeTurns } from '../async-value/turn';
import { checkOptions, milliseconds, show } from '../errors/checks';
import { DeadlockError, TimeoutError, withCode } from '../errors/classes';
import { NativeFuture, State, findUnreportedFailure, rejections, type Future } from '../future/future';
import { canNestLoop, nestLoopUntil } from '../lane/nested-loop';
import { flushFinished, runBegun } from '../lane/run';
import { NO_HANDLE } from '../native/addon';
import { awaitTermination, native } from '../native/connection';
import { hasCaughtSignals, lastWake, setHelp, setStarter, setTarget } from '../native/fields';
import { Help, Outcome, Trait, Wake } from '../native/protocol';
import { deliverResults, runDeferred } from '../results/results';
import { FailedChildren } from '../running/failed-children';
import { currentRunning, type Running } from '../running/running';
import { noteListeners, passOnSignals } from './end-signals';

/** The options of `wait`. */
export interface WaitOptions {
  /** Throws TimeoutError after this many milliseconds. A task runs on; a request is withdrawn. */
  timeout?: number;
}

const ALARM = { name: 'the timeout of wait()' };

/** One call of `wait` for several futures, or with a timeout. */
interface Terms {
  futures: NativeFuture[];
  /** Is rejected when the time is up. */
  alarm: NativeFuture | undefined;
  /** None of the futures had failed when there had been this many rejections. */
  rejectionsChecked: number;
}

/** Waits that some other failure would end, and that are running what they wait for on this stack. */
interface Buried {
  running: NativeFuture;
  futures: NativeFuture[] | undefined;
  children: FailedChildren | undefined;
}

const buried: Buried[] = [];
/** There may be many thousands, so they are looked through only when something has failed. */
let failuresSeen = 0;

const isRejected = (future: NativeFuture): boolean => future.status === State.Rejected;

/**
 * A buried wait cannot throw a failure before the task on top of it has ended, and that task may be waiting
 * for the one that failed. One that was given the means for that runs there only if it can have no other lane.
 */
function unbury(): void {
  if (failuresSeen === rejections.count + FailedChildren.count) return;
  failuresSeen = rejections.count + FailedChildren.count;
  for (const { futures, children, running } of buried) {
    if (running.status !== State.Pending || native.isSelfSufficient(running.handle)) continue;
    if (futures?.some(isRejected) || children?.exist) running.cancelWork();
    else children?.watch();
  }
}

const isOutOfTime = (terms?: Terms): boolean => terms?.alarm !== undefined && isRejected(terms.alarm);

/** Outside a task there is no parent to fail, and a blocked thread reports no unhandled rejection. */
const strayFailure = (future: NativeFuture, waiter: Running | undefined): NativeFuture | undefined =>
  !waiter && future.endsOnFailure ? findUnreportedFailure() : undefined;

function reasonToStop(future: NativeFuture, waiter: Running | undefined, wake: Wake): Error {
  if (waiter && wake === Wake.Cancelled) return waiter.abortError;
  if (wake === Wake.Deadlock) return new DeadlockError(`wait() could never end: ${native.refusal()}`);
  return new TimeoutError(`wait() timed out: "${future.subject.name}" is still pending`);
}

/** Throws if the wait for a future that is still pending has to end. */
function checkWait(future: NativeFuture, waiter: Running | undefined, wake: Wake, terms?: Terms): void {
  const failed = wake === Wake.Done ? strayFailure(future, waiter) : undefined;
  if (wake === Wake.Done && !failed && !isOutOfTime(terms)) return;
  const error = failed ? failed.value : reasonToStop(future, waiter, wake);
  future.withdraw?.();
  // A result that was already on its way must not be lost.
  if (future.status !== State.Pending && future.failure !== Outcome.Cancelled) return;
  failed?.observe();
  throw error;
}

/** Throws the failure of a child that nothing has observed, if there is one, and otherwise watches for the next. */
function checkChildren(future: NativeFuture, children: FailedChildren): void {
  flushFinished();
  // A result that has come is not withheld, unless it is that `unbury` has cancelled it.
  if (children.exist && future.state !== 'pending' && future.failure !== Outcome.Cancelled) return;
  const failure = children.find(future.observesChildFailure);
  if (!failure) {
    children.watch();
    return;
  }
  future.withdraw?.();
  throw failure.error;
}

function runBuried(wait: Buried): void {
  buried.push(wait);
  try {
    runBegun();
  } finally {
    buried.pop();
  }
}

/** For a function that was taken to be async, and has async neighbours which blocking would hold up. */
function waitBesideOthers(future: NativeFuture, waiter: Running): Wake {
  const rejectionsBefore = rejections.count;
  waiter.source.learn(Trait.Waits);
  flushFinished();
  setTarget(future.handle);
  setStarter(waiter.handle);
  native.noteAwait();
  const forget = waiter.whenCancelled(() => undefined); // It wakes the lane.
  const hasNews = (): boolean =>
    rejections.count !== rejectionsBefore || (future.isEndedByChildOf(waiter) && waiter.failedChildren.exist);
  nestLoopUntil(() => future.status !== State.Pending || hasNews() || waiter.isCancelled);
  forget();
  return waiter.isCancelled ? Wake.Cancelled : Wake.Done;
}

function waitOnce(future: NativeFuture, waiter: Running | undefined, help: Help): Wake {
  if (waiter && !waiter.mayBlock && !native.hasEntered() && canNestLoop()) return waitBesideOthers(future, waiter);
  setTarget(future.handle);
  setStarter(waiter ? waiter.handle : NO_HANDLE);
  setHelp(help);
  noteListeners();
  native.wait();
  const wake = lastWake();
  if (wake === Wake.Run) return wake;
  if (wake === Wake.Stopping) awaitTermination();
  deliverResults();
  runDeferred();
  if (hasCaughtSignals()) passOnSignals(future);
  return wake;
}

/** Blocks until `future` settles. With `terms`, the rejection of any future ends that too. */
function block(future: NativeFuture, waiter: Running | undefined, help: Help, terms?: Terms): void {
  const rejectionsBefore = rejections.count;
  placeTurns();
  future.checkMayWait?.(true);
  runDeferred();
  const children = waiter && future.isEndedByChildOf(waiter) ? waiter.failedChildren : undefined;
  while (future.status === State.Pending) {
    if (children && !waiter?.isCancelled) checkChildren(future, children);
    if ((future.status as State) !== State.Pending) break;
    if (buried.length > 0 && future.isOpenEnded) unbury();
    const wake = isOutOfTime(terms) || strayFailure(future, waiter) ? Wake.Done : waitOnce(future, waiter, help);
    if (wake === Wake.Elsewhere) break;
    if (wake === Wake.Run) {
      if (terms ?? children) runBuried({ running: future, futures: terms?.futures, children });
      else runBegun();
    } else if ((future.status as State) === State.Pending) {
      checkWait(future, waiter, wake, terms);
    }
    if (terms && rejections.count !== rejectionsBefore) break;
  }
  if (children && future.failure === Outcome.Cancelled && children.exist) checkChildren(future, children);
  flushFinished();
}

/** @internal Blocks the thread, whatever task it has. */
export function blockThread(future: NativeFuture): void {
  block(future, undefined, Help.None);
}

/** Like Promise.all, a wait throws as soon as any has failed: the others may be waiting for that one. */
function throwIfAnyFailed(terms: Terms): void {
  if (terms.rejectionsChecked === rejections.count) return;
  terms.rejectionsChecked = rejections.count;
  const { futures } = terms;
  const failed = futures.find(isRejected);
  if (!failed) return;
  for (const future of futures) future.withdraw?.();
  for (const future of futures) future.observe();
  throw failed.value;
}

const sourceOf = ({ subject }: NativeFuture): unknown => (subject as { source?: unknown }).source;

/**
 * Blocking for a child that another lane has taken would leave its siblings to a further lane. Only calls of one function
 * are run out of order: any other may go on until an earlier one has done its part, and would hide that one's failure.
 */
function runOwnChildren(terms: Terms, waiter: Running): void {
  const source = sourceOf(terms.futures[0]);
  for (const future of terms.futures) {
    throwIfAnyFailed(terms);
    if (future.status !== State.Pending) continue;
    if (!source || future.parent !== waiter || sourceOf(future) !== source) return;
    block(future, waiter, Help.AtHand, terms);
  }
}

function waitForAll(terms: Terms, waiter: Running | undefined): unknown[] {
  const { futures, alarm } = terms;
  if (waiter?.mayBlock && !alarm && futures.length > 1) runOwnChildren(terms, waiter);
  for (let next = 0; next < futures.length;) {
    throwIfAnyFailed(terms);
    const future = futures[next];
    if (future.status !== State.Pending) next++;
    else block(future, waiter, alarm ? Help.None : next + 1 < futures.length ? Help.SelfSufficient : Help.Any, terms);
  }
  return futures.map((future) => {
    future.observe();
    return future.unwrap();
  });
}

function waitOnTerms(futures: NativeFuture[], waiter: Running | undefined, timeout: number): unknown[] {
  let alarm: NativeFuture | undefined;
  if (timeout !== Infinity && futures.some((future) => future.state === 'pending')) {
    setStarter(waiter ? waiter.handle : NO_HANDLE);
    alarm = new NativeFuture(native.startAlarm(timeout), ALARM);
  }
  try {
    return waitForAll({ futures, alarm, rejectionsChecked: -1 }, waiter);
  } catch (error) {
    for (const future of futures) future.withdraw?.();
    throw error;
  } finally {
    alarm?.cancel();
  }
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
/** Gives all the values, and throws as soon as one future has failed. */
export function wait<F extends readonly Future<unknown>[] | []>(
  futures: F,
  options?: WaitOptions,
): { -readonly [K in keyof F]: Awaited<F[K]> };
export function wait(target: unknown, options?: WaitOptions): unknown {
  if (options !== undefined) checkOptions('wait()', options, { timeout: milliseconds });
  const timeout = options?.timeout ?? Infinity;
  const waiter = currentRunning();
  waiter?.checkMayWait();
  waiter?.goOn();
  if (target instanceof NativeFuture) {
    if (timeout !== Infinity) return waitOnTerms([target], waiter, timeout)[0];
    if (target.status === State.Pending) block(target, waiter, Help.Any);
    target.observe();
    return target.unwrap() as unknown;
  }
  if (!Array.isArray(target)) throw notAFuture(target);
  for (const item of target) if (!(item instanceof NativeFuture)) throw notAFuture(item);
  return waitOnTerms(target as NativeFuture[], waiter, timeout);
}
