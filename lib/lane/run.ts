// Runs the task that the addon has begun. A result is left in the mailbox, and the next call for a task
// or a wait takes it along, which saves a call to the addon for each task.
import { decodeArguments } from '../codec/decode';
import { send, sendError } from '../codec/send';
import { observerFailure, withCode } from '../errors/classes';
import { NativeFuture, State } from '../future/future';
import { isThenable } from '../future/thenable';
import { loadFunction, requireFunction } from '../loading/modules';
import { whileLoading } from '../loading/self-start';
import { functionById, type AnyFunction } from '../loading/task-function';
import { NO_HANDLE } from '../native/addon';
import { native } from '../native/connection';
import {
  begunBesideEvents,
  begunFlags,
  begunFunctionId,
  begunPlacement,
  hasFinished,
  lastHandle,
  lastId,
  setFinished,
  setSuccessor,
} from '../native/fields';
import { Hold, Outcome, Placement, TaskFlag, Trait } from '../native/protocol';
import { isResident } from '../native/terms';
import { Running, context, runInStorage, type Locals } from '../running/running';
import { Bound } from '../task/bound';
import { fillDependencies } from '../task/dependencies';
import { canNestLoop, nestLoopUntil } from './nested-loop';
import { checkHeap, forgetFailedLoad, noteLoad } from './recycling';
import { followVariables } from './variables';

export function flushFinished(): void {
  if (hasFinished()) native.finish();
}

export function runBegun(): void {
  const source = functionById(begunFunctionId());
  const running = new Running(lastHandle(), lastId(), source, begunFlags(), begunPlacement());
  running.isStored = begunBesideEvents();
  followVariables();
  let args: unknown[];
  try {
    args = decodeArguments(0);
    if (running.flags & TaskFlag.HasLocals) running.locals = args.pop() as Locals;
    if (running.flags & TaskFlag.HasDependencies) fillDependencies(running, args);
    // Only the last free lane of an arena takes such a task.
    if (!source.fn && running.placement === Placement.WaitingStack) requireFunction(source);
  } catch (error) {
    fail(running, error);
    return;
  }
  if (source.fn) invoke(running, source.fn, args);
  else loadAndInvoke(running, args);
}

/** What is left to do for a task whose module has been loaded. */
let afterLoading: (() => void) | undefined;

/** At the lane's turn: inside a microtask, the event loop could not run under a wait. False if there is no such task. */
export function resumeLoaded(): boolean {
  const step = afterLoading;
  if (!step) return false;
  afterLoading = undefined;
  native.hold(Hold.None);
  step();
  flushFinished();
  return true;
}

function loadAndInvoke(running: Running, args: unknown[]): void {
  native.hold(Hold.Loading);
  const resume = (step: () => void): void => {
    afterLoading = step;
    native.hold(Hold.Loaded);
  };
  const giveUp = (error: unknown): void => {
    if (args[0] instanceof Bound) args[0].release(); // A piece of a loop would have done that.
    fail(running, error);
  };
  whileLoading(running.source, loadFunction).then(
    (fn) => {
      noteLoad();
      resume(() => (running.isCancelled ? giveUp(running.abortError) : invoke(running, fn, args)));
    },
    (error: unknown) => {
      forgetFailedLoad();
      resume(() => giveUp(error));
    },
  );
}

function invoke(running: Running, fn: AnyFunction, args: unknown[]): void {
  const { source, placement } = running;
  // Following a task across its awaits has a cost. One that has only ever returned values is spared that, if any callback
  // that may come will be its own.
  const staysStored =
    running.isStored || placement === Placement.SharedLane || isResident || source.has(Trait.ReturnsPromise);
  const isStored = staysStored || (placement === Placement.OwnLane && !source.has(Trait.ReturnsValue));
  if (running.flags & TaskFlag.HasTimeout) native.startTimeout(running.handle);
  const outer = context.onStack;
  context.onStack = running;
  let result: unknown;
  let thenable: boolean;
  try {
    result = isStored ? callInStorage(running, fn, args) : fn(...args);
    thenable = isThenable(result);
  } catch (error) {
    context.onStack = outer;
    fail(running, error);
    return;
  }
  context.onStack = outer;
  // A chore keeps its lane from other tasks until its future has settled.
  if (thenable && (!(result instanceof NativeFuture) || running.flags & TaskFlag.Chore)) {
    awaitResult(running, result as PromiseLike<unknown>);
    return;
  }
  source.learn(Trait.ReturnsValue);
  if (isStored && !staysStored) context.storage?.disable();
  if (thenable) finishWith(running, result as NativeFuture);
  else succeed(running, result);
}

// Apart from `invoke`, whose variables a closure would move to the heap for every task.
function callInStorage(running: Running, fn: AnyFunction, args: unknown[]): unknown {
  return runInStorage(running, () => fn(...args));
}

function awaitResult(running: Running, result: PromiseLike<unknown>): void {
  const promise = Promise.resolve(result);
  const isBuried = running.placement === Placement.WaitingStack;
  running.source.learn(Trait.ReturnsPromise);
  if (isBuried && !canNestLoop()) {
    promise.catch(() => undefined);
    const message =
      `Task "${running.name}" returned a promise on the stack of a waiting task, where it could never settle. ` +
      'Declare it `async`, so that it runs on a lane';
    fail(running, withCode(new TypeError(message), 'ERR_UNDECLARED_ASYNC'));
    return;
  }
  running.isPending = true;
  context.pending++;
  promise.then(onFulfilled.bind(running), onRejected.bind(running));
  if (isBuried) {
    nestLoopUntil(() => !running.isLive, running.isStored ? undefined : running);
  } else if (running.isDedicated || !running.isStored) {
    context.exclusive = running;
    native.hold(Hold.Exclusive);
  }
}

// Bound, not closures, which would take twice the memory for each pending task.
function onFulfilled(this: Running, value: unknown): void {
  stopPending(this);
  succeed(this, value);
  flushFinished();
}

function onRejected(this: Running, error: unknown): void {
  stopPending(this);
  fail(this, error);
  flushFinished();
}

function stopPending(running: Running): void {
  context.pending--;
  if (context.exclusive === running) context.exclusive = undefined;
}

/** A task that returns a future has that future's result, and holds no lane until then. */
function finishWith(running: Running, future: NativeFuture): void {
  try {
    future.checkMayWait?.(false);
    running.runEndHooks(false, undefined);
  } catch (error) {
    fail(running, error);
    return;
  }
  future.observe();
  if (future.status === State.Pending) {
    future.parent = undefined;
    setSuccessor(future.handle);
    leave(running, Outcome.Pending);
  } else if (future.status === State.Fulfilled) {
    succeed(running, future.value);
  } else if (future.failure === Outcome.Cancelled) {
    sendError(running, future.value);
    leave(running, Outcome.Cancelled);
  } else {
    fail(running, future.value);
  }
}

function succeed(running: Running, value: unknown): void {
  try {
    running.runEndHooks(false, undefined);
    send(running, 'result', running.flags & TaskFlag.Chore ? undefined : value);
  } catch (error) {
    fail(running, error);
    return;
  }
  leave(running, Outcome.Value);
}

function fail(running: Running, error: unknown): void {
  running.runEndHooks(true, error);
  const isObserver = (running.flags & (TaskFlag.Chore | TaskFlag.Setup)) === (TaskFlag.Chore as number);
  sendError(running, isObserver ? observerFailure(running.name, error) : error);
  leave(running, Outcome.Thrown);
}

function leave(running: Running, outcome: Outcome): void {
  setFinished(running.handle, outcome);
  running.handle = NO_HANDLE;
  if (running.placement !== Placement.WaitingStack && !(running.flags & TaskFlag.Chore)) checkHeap();
}
