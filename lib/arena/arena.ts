import { ReferenceKind, revivers, toReference, type Reference } from '../codec/references';
import { wrongType } from '../errors/checks';
import { DeadlockError, withCode } from '../errors/classes';
import { NativeFuture, type Future } from '../future/future';
import { NO_HANDLE, type Handle } from '../native/addon';
import { native } from '../native/connection';
import { setStarter } from '../native/fields';
import { Wrappers } from '../native/wrappers';
import { currentRunning, starterHandle } from '../running/running';
import { ensureStarted } from '../runtime/runtime';
import { Dependencies } from '../task/dependencies';
import { startTask } from '../task/spawn';
import { OPTION_CHECKS, type Args, type Task, type TaskDefinition } from '../task/task';
import { bindableTopology, shapeOf, type ArenaOptions } from './arena-options';
import { withChores } from './chore';
import { executeIn, isInside } from './execute';
import { addObserver, type ArenaObserver } from './observer';
import { DeferredHandle, type TaskHandle } from './task-handle';

declare module '../task/task' {
  interface TaskOptions {
    /** Where it runs, however it is started: by `spawn`, by `stream`, or as the body of a loop or map. */
    arena?: Arena;
  }
}

OPTION_CHECKS.arena = (value, name) => {
  if (!(value instanceof Arena)) throw wrongType(name, 'an Arena', value);
};

function allReserved(): Error {
  const message =
    'Every slot of this arena is reserved for execute(), so nothing would run an enqueued task. Reserve fewer, or start it inside execute()';
  return withCode(new Error(message), 'ERR_ARENA_RESERVED');
}

const wrappers = new Wrappers<Arena>(() => native.sweep());
const wrap = (handle: Handle): Arena => wrappers.find(handle, () => new Arena());

function makeArena(options: ArenaOptions): Handle {
  const shape = shapeOf(options);
  return withChores([options.setup], (setup) => native.makeArena(shape, setup));
}

/** A scheduler that limits how many tasks execute, and where: a `tbb::task_arena`. Creating one starts nothing. */
export class Arena implements AsyncDisposable {
  /** @internal */
  readonly handle: Handle;
  readonly #hasWorkers: boolean;

  /** Throws if an option is out of range, or if this machine cannot meet a constraint. */
  constructor(options: ArenaOptions = {}) {
    this.handle = wrappers.takeReceived(this) ?? makeArena(options);
    this.#hasWorkers = native.reservedSlotsOf(this.handle) < Math.max(this.maxConcurrency, 2);
    wrappers.own(this, this.handle);
    wrappers.publish(this, this.handle);
  }

  /** One arena for each NUMA node, bound to it. */
  static perNumaNode(options: Omit<ArenaOptions, 'numaNode'> = {}): Arena[] {
    return bindableTopology().numaNodes.map((numaNode) => new Arena({ ...options, numaNode }));
  }

  /** The arena of the running task, or that `execute` has entered. */
  static current(): Arena | undefined {
    setStarter(starterHandle());
    const handle = native.currentArena();
    return handle === NO_HANDLE ? undefined : wrap(handle);
  }

  /** How many slots it has. */
  get maxConcurrency(): number {
    return native.maxConcurrencyOf(this.handle);
  }

  /**
   * Starts the arena and its lanes now, instead of on first use, or again after its only lane was lost. Rejects if
   * `setup` fails.
   */
  initialize(): Future<void> {
    ensureStarted();
    return new NativeFuture<undefined>(native.initialize(this.handle), { name: 'initialize()' });
  }

  /** No further task starts until `resume`. */
  pause(): void {
    native.setPaused(this.handle, true);
  }

  /** Lets tasks start again after `pause`. */
  resume(): void {
    native.setPaused(this.handle, false);
  }

  /** Submits without entering the arena, and never blocks. */
  enqueue<A extends unknown[], R>(task: Task<A, R>, ...args: Args<A>): Future<Awaited<R>>;
  /** Starts a member that a group has deferred, in this arena. */
  enqueue<R>(handle: TaskHandle<R>): Future<R>;
  enqueue(task: unknown, ...args: unknown[]): Future<unknown> {
    if (!this.#hasWorkers && !(task as Partial<TaskDefinition> | null | undefined)?.options?.arena) {
      new Dependencies(args).giveUp();
      throw allReserved();
    }
    return task instanceof DeferredHandle ? task.run(this.handle) : startTask(task, args, this.handle, NO_HANDLE);
  }

  /** Takes a slot and runs a synchronous closure on the calling thread. What it starts belongs to this arena. */
  execute<R>(fn: () => R): R {
    return executeIn(this.handle, fn);
  }

  /** Runs these on each thread as it enters and leaves the arena, to set up thread-local state. */
  observe(observer: ArenaObserver): Disposable {
    const number = addObserver(this.handle, observer);
    return { [Symbol.dispose]: () => native.removeObserver(this.handle, number) };
  }

  /** Settles when all that was accepted before the call has ended. */
  idle(): Future<void> {
    return this.#endOfTasks('idle()', native.idle(this.handle));
  }

  /** Refuses new work from outside, waits for the rest, and frees the arena. */
  close(): Future<void> {
    return this.#endOfTasks('close()', native.close(this.handle));
  }

  /** `close`, for `await using`. */
  async [Symbol.asyncDispose](): Promise<void> {
    await this.close();
  }

  #endOfTasks(name: string, handle: Handle): Future<void> {
    const future = new NativeFuture<undefined>(handle, { name });
    future.waitsForOthers = true;
    future.checkMayWait = (blocking) => {
      if (!isInside(this.handle) || !(blocking || currentRunning())) return;
      throw new DeadlockError(
        `${name} waits for everything in the arena, this caller included. Wait for it from outside`,
      );
    };
    return future;
  }

  /** @internal For a task that has this arena among its options. */
  handleForTask(): Handle {
    if (!this.#hasWorkers && !isInside(this.handle)) throw allReserved();
    return this.handle;
  }

  /** @internal */
  [toReference](): Reference {
    return wrappers.refer(ReferenceKind.Arena, this, this.handle);
  }
}

revivers[ReferenceKind.Arena] = wrap;
