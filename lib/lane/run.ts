// Runs the task that the addon has begun. A result is left in the mailbox, and the next call for a task
// or a wait takes it along, which saves a call to the addon for each task.
import { decodeArguments } from '../codec/decode';
import { Encoder } from '../codec/encode';
import { withCode } from '../errors';
import { NativeFuture, State } from '../future';
import { NO_HANDLE } from '../native/addon';
import { native, reals, words } from '../native/connection';
import { Hold, Outcome, Placement, Real, Trait, Word } from '../native/protocol';
import { functionById, type AnyFunction } from '../task-function';
import { loadFunction } from './modules';
import { Running, context, runInStorage } from './running';

export function flushFinished(): void {
  if (words[Word.Finished] !== NO_HANDLE) native.finish();
}

export function runBegun(): void {
  const source = functionById(words[Word.Function]);
  const running = new Running(words[Word.Handle], reals[Real.Id], source, words[Word.Flags], words[Word.Placement]);
  let args: unknown[];
  try {
    args = decodeArguments(0);
  } catch (error) {
    finish(running, Outcome.Thrown, error);
    return;
  }
  if (source.fn) invoke(running, source.fn, args);
  else loadAndInvoke(running, args);
}

function loadAndInvoke(running: Running, args: unknown[]): void {
  native.hold(Hold.Loading);
  const resume = (step: () => void): void => {
    native.hold(Hold.None);
    step();
    flushFinished();
  };
  loadFunction(running.source).then(
    (fn) => resume(() => invoke(running, fn, args)),
    (error: unknown) => resume(() => finish(running, Outcome.Thrown, error)),
  );
}

function invoke(running: Running, fn: AnyFunction, args: unknown[]): void {
  const { source, placement } = running;
  const mayShareLane =
    placement === Placement.SharedLane ||
    (placement === Placement.OwnLane && !source.has(Trait.ReturnsValue) && !running.isDedicated);
  const outer = context.onStack;
  context.onStack = running;
  let result: unknown;
  let thenable: boolean;
  try {
    result = mayShareLane ? callInStorage(running, fn, args) : fn(...args);
    thenable = typeof result === 'object' && typeof (result as Partial<Promise<unknown>> | null)?.then === 'function';
  } catch (error) {
    context.onStack = outer;
    finish(running, Outcome.Thrown, error);
    return;
  }
  context.onStack = outer;
  if (thenable && !(result instanceof NativeFuture)) {
    awaitResult(running, result as PromiseLike<unknown>, mayShareLane);
    return;
  }
  source.learn(Trait.ReturnsValue);
  if (mayShareLane && placement === Placement.OwnLane) context.storage?.disable();
  if (thenable) finishWith(running, result as NativeFuture);
  else finish(running, Outcome.Value, result);
}

// Apart from `invoke`, whose variables a closure would move to the heap for every task.
function callInStorage(running: Running, fn: AnyFunction, args: unknown[]): unknown {
  return runInStorage(running, () => fn(...args));
}

function awaitResult(running: Running, result: PromiseLike<unknown>, sharesLane: boolean): void {
  const promise = Promise.resolve(result);
  running.source.learn(Trait.ReturnsPromise);
  if (running.placement === Placement.WaitingStack) {
    promise.catch(() => undefined);
    const message =
      `Task "${running.name}" returned a promise on the stack of a waiting task, where it could never settle. ` +
      'It ran there because it had blocked or returned a plain value before. Declare it `async`';
    finish(running, Outcome.Thrown, withCode(new TypeError(message), 'ERR_UNDECLARED_ASYNC'));
    return;
  }
  if (!sharesLane) {
    context.exclusive = running;
    native.hold(Hold.Exclusive);
  }
  running.isPending = true;
  context.pending++;
  const settle = (outcome: Outcome, value: unknown): void => {
    context.pending--;
    if (!sharesLane) context.exclusive = undefined;
    finish(running, outcome, value);
    flushFinished();
  };
  promise.then(
    (value) => settle(Outcome.Value, value),
    (error: unknown) => settle(Outcome.Thrown, error),
  );
}

/** A task that returns a future has that future's result, and holds no lane until then. */
function finishWith(running: Running, future: NativeFuture): void {
  future.observe();
  if (future.status === State.Pending) {
    words[Word.Size] = future.handle;
    leave(running, Outcome.Pending);
  } else {
    finish(running, future.status === State.Fulfilled ? Outcome.Value : Outcome.Thrown, future.value);
  }
}

function encode(running: Running, root: string, value: unknown): void {
  const encoder = Encoder.begin(running, root);
  try {
    encoder.value(value, 0);
    encoder.commit();
  } finally {
    encoder.end();
  }
}

function finish(running: Running, outcome: Outcome, value: unknown): void {
  try {
    encode(running, outcome === Outcome.Value ? 'result' : 'exception', value);
  } catch (error) {
    finishUncopyable(running, error);
    return;
  }
  leave(running, outcome);
}

function finishUncopyable(running: Running, error: unknown): void {
  try {
    encode(running, 'exception', error);
  } catch {
    encode(running, 'exception', new TypeError(`A getter in the result of task "${running.name}" threw`));
  }
  leave(running, Outcome.Thrown);
}

function leave(running: Running, outcome: Outcome): void {
  words[Word.Outcome] = outcome;
  words[Word.Finished] = running.handle;
  running.handle = NO_HANDLE;
}
