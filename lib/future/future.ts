import { setImmediate } from '../host/timers';
import { NO_HANDLE, type Handle } from '../native/addon';
import { native } from '../native/connection';
import { lastId, setStarter, setTarget } from '../native/fields';
import { Outcome } from '../native/protocol';
import { seat } from '../native/seat';
import type { Origin } from '../results/origin';
import { collectResults, expectResult, type Recipient } from '../results/results';
import { currentRunning, type Running } from '../running/running';

/**
 * A result to come: `await` it, or block on it with `wait`.
 *
 * A failure is never dropped. Awaiting, waiting, joining its group or depending on it observes it. Otherwise it fails
 * the parent task, and is thrown from any wait of the parent that could depend on it; at the top level it
 * is an unhandled rejection. An unobserved cancellation is no failure. A Future has Promise's interface, and makes a
 * real promise only when `then` is called.
 */
export interface Future<T> extends Promise<T> {
  /** For a task, its number in errors and snapshots. */
  readonly id: number;
  /** Whether it has settled, and how. */
  readonly state: 'pending' | 'fulfilled' | 'rejected';
  /**
   * A queued task never starts. A running one sees its signal abort and its waits throw; the future
   * rejects with an AbortError once it has stopped. A task started outside any task, or with `timeout`,
   * `signal` or `dedicated`, is stopped by force after `grace`, with its descendants. An async task that
   * has none of those shares its lane, and is abandoned instead, so that its neighbours finish.
   */
  cancel(reason?: unknown): void;
}

/** @internal */
export const enum State {
  Pending,
  Fulfilled,
  Rejected,
}

const STATE_NAMES = ['pending', 'fulfilled', 'rejected'] as const;

/** A failure keeps its handle until it is observed, so that the runtime can still be told. */
const unobserved = new FinalizationRegistry<Handle>((handle) => native.release(handle));

const recentFailures: NativeFuture[] = [];

/** @internal A failure that would be an unhandled rejection if the event loop could turn. */
export function findUnreportedFailure(): NativeFuture | undefined {
  while (recentFailures.length > 0 && recentFailures[recentFailures.length - 1].handle === NO_HANDLE)
    recentFailures.pop();
  return recentFailures.find(({ handle }) => handle !== NO_HANDLE && native.awaitsObserver(handle));
}

let reportIsDue = false;

function reportRecentFailures(): void {
  reportIsDue = false;
  for (const { handle } of recentFailures.splice(0)) if (handle !== NO_HANDLE) native.reportIfOrphan(handle);
}

/** @internal Counts rejections, so that a wait for several futures knows when to look through them. */
export const rejections = { count: 0 };

/** @internal */
export class NativeFuture<T = unknown> implements Future<T>, Recipient {
  readonly id = lastId();
  status = State.Pending;
  value: unknown = undefined;
  /** How it was rejected. */
  failure = Outcome.Pending;
  cancelReason: unknown = undefined;
  /** The task that started this one and is cancelled with it, if there is such. */
  parent: Running | undefined = undefined;
  origin: Origin | undefined = undefined;
  /** Its tasks were given something through which they could be waiting for the caller's other children. */
  waitsForOthers = false;
  protected observed = false;
  private promise: Promise<T> | undefined = undefined;
  private resolve: ((value: unknown) => void) | undefined = undefined;
  private reject: ((error: unknown) => void) | undefined = undefined;

  /** Made right after the call that returned `handle`, if it needed one. `subject` names it in errors. */
  constructor(
    public handle: Handle,
    readonly subject: { readonly name: string },
  ) {
    if (handle !== NO_HANDLE) expectResult(handle, this);
  }

  get [Symbol.toStringTag](): string {
    return 'Future';
  }

  get state(): (typeof STATE_NAMES)[number] {
    currentRunning()?.goOn();
    if (this.status === State.Pending) collectResults();
    return STATE_NAMES[this.status];
  }

  then<A = T, B = never>(
    onFulfilled?: ((value: T) => A | PromiseLike<A>) | null,
    onRejected?: ((error: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    return this.promiseForCaller().then(onFulfilled, onRejected);
  }

  catch<B = never>(onRejected?: ((error: unknown) => B | PromiseLike<B>) | null): Promise<T | B> {
    return this.then(undefined, onRejected);
  }

  finally(onFinally?: (() => void) | null): Promise<T> {
    return this.promiseForCaller().finally(onFinally);
  }

  cancel(reason?: unknown): void {
    if (this.status !== State.Pending) return;
    this.cancelReason ??= reason;
    native.cancel(this.handle);
  }

  private promiseForCaller(): Promise<T> {
    const caller = currentRunning();
    caller?.goOn();
    if (this.status === State.Pending) {
      try {
        this.checkMayWait?.(false);
      } catch (error) {
        // eslint-disable-next-line @typescript-eslint/prefer-promise-reject-errors -- it is one
        return Promise.reject(error);
      }
    }
    let promise = (this.promise ??= this.makePromise());
    if (!caller || this.status !== State.Pending) {
      this.observe();
      return promise;
    }
    this.observed = true;
    setStarter(caller.handle);
    setTarget(this.handle);
    native.noteAwait();
    if (this.isEndedByChildOf(caller)) promise = caller.failedChildren.race(promise, this);
    // A child or a request is cancelled with the caller. Any other future would keep it waiting.
    if (caller === this.parent) return promise;
    this.parent = undefined;
    return caller.untilCancelled(promise, () => {
      this.withdraw?.();
      return this.status !== State.Fulfilled;
    });
  }

  protected makePromise(): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      if (this.status === State.Pending) {
        this.resolve = resolve as (value: unknown) => void;
        this.reject = reject;
      } else {
        resolve(this.unwrap());
      }
    });
  }

  /** Throws if the caller's wait could never end. */
  checkMayWait?(blocking: boolean): void;

  /** Is called once it has its result, and must not run the user's code. */
  whenSettled?(): void;

  /** For a request: its waiter has given up. */
  withdraw?(): void;

  /** Nothing says that it will ever settle: some other task has to do its part. */
  get isOpenEnded(): boolean {
    return this.waitsForOthers;
  }

  /** Outside a task, a failure that nothing has observed ends a wait for it. */
  get endsOnFailure(): boolean {
    return false;
  }

  /** A wait for it has to watch the children of `waiter`. */
  isEndedByChildOf(waiter: Running): boolean {
    return this.waitsForOthers && waiter.hasStarted;
  }

  /** Not if it is a task, whose handler may well be meant to ignore only that task's own failure. */
  get observesChildFailure(): boolean {
    return false;
  }

  /** Stops what a waiter is running for it on its own stack. */
  cancelWork(): void {
    this.cancel();
  }

  protected dropCallbacks(): void {
    this.promise = this.resolve = this.reject = undefined;
  }

  observe(): void {
    if (this.observed) return;
    this.observed = true;
    if (this.handle === NO_HANDLE) return;
    if (this.status !== State.Pending) {
      unobserved.unregister(this);
      this.reportObserved();
    } else if (seat || currentRunning()) {
      // A parent may end at any time. Without one, a failure is reported only after it has been delivered.
      native.observe(this.handle);
    }
  }

  /** Rejects with `error` whatever the runtime has delivered or would, and without that being a failure. */
  protected abandon(error: Error): void {
    if (this.status === State.Rejected) this.observe();
    if (this.status === State.Pending) {
      expectResult(this.handle, undefined);
      native.release(this.handle);
    }
    this.handle = NO_HANDLE;
    this.status = State.Rejected;
    this.failure = Outcome.Cancelled;
    this.value = error;
    rejections.count++;
    this.reject?.(error);
  }

  private reportObserved(): void {
    native.observe(this.handle);
    native.release(this.handle);
    this.handle = NO_HANDLE;
  }

  /** The value of a settled future. Throws its error. */
  unwrap(): T {
    if (this.status === State.Rejected) throw this.value;
    return this.value as T;
  }

  onValue(value: unknown): void {
    this.handle = NO_HANDLE;
    this.origin = undefined;
    this.status = State.Fulfilled;
    this.value = value;
    this.whenSettled?.();
    this.resolve?.(value);
  }

  onError(error: unknown, outcome: Outcome): void {
    this.status = State.Rejected;
    this.failure = outcome;
    this.value = error;
    rejections.count++;
    if (outcome <= Outcome.Cancelled) this.handle = NO_HANDLE;
    else if (this.observed) this.reportObserved();
    else this.awaitObserver();
    this.whenSettled?.();
    this.reject?.(error);
  }

  /** As with a promise, the code that is running or about to resume may still observe the failure. */
  private awaitObserver(): void {
    unobserved.register(this, this.handle, this);
    recentFailures.push(this);
    if (!reportIsDue) setImmediate(reportRecentFailures);
    reportIsDue = true;
  }
}
