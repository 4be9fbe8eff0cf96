// The tasks that have begun on this lane, and which of them the calling code belongs to.
import { AsyncLocalStorage } from 'node:async_hooks';
import { nextTick } from 'node:process';
import { cancellationOf, withCode } from '../errors/classes';
import type { TaskFunction } from '../loading/task-function';
import { NO_HANDLE, type Handle } from '../native/addon';
import { native } from '../native/connection';
import { Placement, TaskFlag, Trait } from '../native/protocol';
import { seat } from '../native/seat';
import { isResident } from '../native/terms';
import { afterResults, expectResult } from '../results/results';
import type { CurrentTask } from './current-task';
import { FailedChildren } from './failed-children';
import { makeSignal } from './signal';

interface Context {
  /** The task whose function is on the stack. */
  onStack: Running | undefined;
  /** Follows tasks that share the lane across their awaits. It slows every promise, so it is made late. */
  storage: AsyncLocalStorage<Running> | undefined;
  /** The task that has the lane to itself, to which all callbacks therefore belong. */
  exclusive: Running | undefined;
  /** How many tasks have returned a promise that has not settled. */
  pending: number;
}

export const context: Context = { onStack: undefined, storage: undefined, exclusive: undefined, pending: 0 };

export function runInStorage(running: Running, call: () => unknown): unknown {
  running.isStored = true;
  return (context.storage ??= new AsyncLocalStorage()).run(running, call);
}

export function currentRunning(): Running | undefined {
  if (context.onStack) return context.onStack;
  const stored = context.storage?.getStore();
  // A timer that a task has left behind belongs to no task.
  if (!stored || stored.hasEnded) return context.exclusive;
  // One that has not returned is further down the stack, and a child has inherited its store.
  return stored.isPending ? stored : (context.exclusive ?? stored);
}

/** The task whose code is executing, which may have ended. */
export function responsibleRunning(): Running | undefined {
  if (context.onStack) return context.onStack;
  const stored = context.storage?.getStore();
  return stored?.hasEnded || context.exclusive?.isStored ? stored : currentRunning();
}

/** For a call that starts a task or makes a request. */
export function starterHandle(): Handle {
  const running = currentRunning();
  if (!running) return NO_HANDLE;
  running.goOn();
  return running.handle;
}

/** What only some tasks ask for. */
interface Details {
  name?: string;
  abortError?: Error;
  view?: CurrentTask;
  failedChildren?: FailedChildren;
  cancelled?: boolean;
  onCancel?: Set<() => void>;
  onEnd?: Set<EndHook>;
  onGoingOn?: (() => void)[];
}

/** The values of TaskLocals, by their names. */
export type Locals = Readonly<Record<string, unknown>>;

type EndHook = (failed: boolean, error: unknown) => void;

/** The tasks that have callbacks for `goOn`. */
const goingOn = new Set<Running>();
let isTickDue = false;

function letAllGoOn(): void {
  isTickDue = false;
  for (const running of goingOn) running.goOn();
}

export class Running {
  /** It has returned a promise. */
  isPending = false;
  /** Its callbacks can be told from others. */
  isStored = false;
  /** It has started a task. */
  hasStarted = false;
  /** Those that it was started with. */
  locals: Locals | undefined = undefined;
  private knownDetails: Details | undefined = undefined;

  /** `handle` becomes NO_HANDLE when the task ends. */
  constructor(
    public handle: Handle,
    readonly id: number,
    readonly source: TaskFunction,
    readonly flags: number,
    readonly placement: Placement,
  ) {}

  private get details(): Details {
    return (this.knownDetails ??= {});
  }

  get name(): string {
    return (this.details.name ??= (this.handle !== NO_HANDLE && native.nameOf(this.handle)) || this.source.name);
  }

  get isCancelled(): boolean {
    return (this.details.cancelled ||= this.handle !== NO_HANDLE && native.isCancelled(this.handle));
  }

  /** The callback runs at the thread's next wait or await. Returns what takes it back. */
  whenCancelled(callback: () => void): () => void {
    const callbacks = (this.details.onCancel ??= this.watchCancellation());
    callbacks.add(callback);
    if (this.details.cancelled) this.announceCancellation();
    return () => callbacks.delete(callback);
  }

  private watchCancellation(): Set<() => void> {
    if (this.handle === NO_HANDLE) return new Set();
    expectResult(native.watchCancellation(this.handle), {
      subject: this,
      cancelReason: undefined,
      onValue: () => undefined,
      onError: () => this.announceCancellation(),
    });
    return new Set();
  }

  private announceCancellation(): void {
    this.details.cancelled = true;
    afterResults(() => {
      const callbacks = [...(this.details.onCancel ?? [])];
      this.details.onCancel?.clear();
      for (const callback of callbacks) callback();
    });
  }

  /** `giveUp` returns false if the promise has its value after all. */
  untilCancelled<T>(promise: Promise<T>, giveUp: () => boolean): Promise<T> {
    return new Promise((resolve, reject) => {
      const forget = this.whenCancelled(() => {
        if (giveUp()) reject(this.abortError);
      });
      void promise.then(resolve, reject).then(forget);
    });
  }

  /**
   * The callback runs once the task is seen not to be on its way out with an exception: it calls `goOn`, or the
   * microtasks that would have carried one have run out.
   */
  whenGoingOn(callback: () => void): void {
    (this.details.onGoingOn ??= []).push(callback);
    if (!isTickDue) queueMicrotask(() => nextTick(letAllGoOn));
    isTickDue = true;
    goingOn.add(this);
  }

  /** For a clean-up that an exception may be passing through, whose waits do not count. Returns what ends it. */
  beginCleanUp(): () => void {
    const callbacks = this.knownDetails?.onGoingOn;
    if (callbacks) this.details.onGoingOn = undefined;
    return () => callbacks?.forEach((callback) => this.whenGoingOn(callback));
  }

  /** The task waits, starts another or makes a request. */
  goOn(): void {
    const callbacks = this.knownDetails?.onGoingOn;
    if (!callbacks) return;
    this.details.onGoingOn = undefined;
    goingOn.delete(this);
    for (const callback of callbacks) callback();
  }

  /** The hook runs when the task's function has ended, before its result is sent. Returns what takes it back. */
  whenEnding(hook: EndHook): () => void {
    const hooks = (this.details.onEnd ??= new Set());
    hooks.add(hook);
    return () => hooks.delete(hook);
  }

  /** If a hook throws, the rest are left for the next call. */
  runEndHooks(failed: boolean, error: unknown): void {
    const hooks = this.knownDetails?.onEnd;
    if (!hooks) return;
    for (const hook of hooks) {
      hooks.delete(hook);
      hook(failed, error);
    }
  }

  get hasEnded(): boolean {
    return this.handle === NO_HANDLE;
  }

  /** It has neither ended nor been abandoned. */
  get isLive(): boolean {
    return !this.hasEnded && native.isLive(this.handle);
  }

  get isDedicated(): boolean {
    return (this.flags & TaskFlag.Dedicated) !== 0;
  }

  get failedChildren(): FailedChildren {
    return (this.details.failedChildren ??= new FailedChildren(this));
  }

  get abortError(): Error {
    return (this.details.abortError ??= cancellationOf(this.name));
  }

  get view(): CurrentTask {
    let signal: AbortSignal | undefined;
    const getSignal = (): AbortSignal => (signal ??= makeSignal(this));
    return (this.details.view ??= {
      id: this.id,
      name: this.name,
      get signal() {
        return getSignal();
      },
    });
  }

  private get isAsync(): boolean {
    return this.isPending || this.source.has(Trait.DeclaredAsync);
  }

  /** No other task needs the lane's event loop, or none can have another. */
  get mayBlock(): boolean {
    return this.isDedicated || (!this.isAsync && (context.pending === 0 || isResident || !seat));
  }

  checkMayWait(): void {
    if (this.isDedicated || !this.isAsync) return;
    const message =
      `wait() would block the other async tasks on the lane of "${this.name}". ` +
      'Use await, or give the task the option { dedicated: true }';
    throw withCode(new Error(message), 'ERR_WAIT_IN_ASYNC_TASK');
  }
}
