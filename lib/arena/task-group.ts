import { ReferenceKind, revivers, toReference, type Reference } from '../codec/references';
import { withCode } from '../errors/classes';
import type { Future, NativeFuture } from '../future/future';
import { Request } from '../future/request';
import { NO_HANDLE, type Handle } from '../native/addon';
import { native } from '../native/connection';
import { setStarter } from '../native/fields';
import { Destination } from '../native/protocol';
import { Wrappers } from '../native/wrappers';
import { currentRunning, starterHandle } from '../running/running';
import { startTask } from '../task/spawn';
import { definitionOf, type Args, type Task } from '../task/task';
import { wait } from '../waiting/wait';
import { Deferred, DeferredHandle, type TaskHandle } from './task-handle';

/** How a group ended, if no member failed. */
export type GroupStatus = 'complete' | 'cancelled';

const wrappers = new Wrappers<TaskGroup>();
const JOIN = { name: 'TaskGroup.join()' };

/**
 * A set of tasks to join or cancel together: a `tbb::task_group`. They run in the current arena, else in the default
 * one. Whoever adds them, they are children of the task that made the group.
 */
export class TaskGroup {
  readonly #handle: Handle;
  #unscheduled: Set<Deferred> | undefined;
  /** As of a future, for the members that this thread has added. */
  #waitsForOthers = false;

  /** Makes an empty group. */
  constructor() {
    setStarter(starterHandle());
    this.#handle = wrappers.takeReceived(this) ?? native.makeGroup();
    wrappers.own(this, this.#handle);
  }

  /** Adds a member and starts it. */
  run<A extends unknown[], R>(task: Task<A, R>, ...args: Args<A>): Future<Awaited<R>>;
  /** Starts a member that this group has deferred. */
  run<R>(handle: TaskHandle<R>): Future<R>;
  run(task: unknown, ...args: unknown[]): Future<unknown> {
    if (!(task instanceof DeferredHandle)) return this.#add(task, args, NO_HANDLE);
    if (task.belongsTo(this)) return task.run(NO_HANDLE);
    throw withCode(
      new TypeError('This handle belongs to another group. Run it there, or with arena.enqueue()'),
      'ERR_INVALID_ARG_VALUE',
    );
  }

  /** Adds a member that starts only when its handle is given to `run` or to an arena's `enqueue`. */
  defer<A extends unknown[], R>(task: Task<A, R>, ...args: Args<A>): TaskHandle<Awaited<R>> {
    const future = this.#add<never>(task, args, Destination.Deferred);
    const deferred = new Deferred(definitionOf(task), future, (this.#unscheduled ??= new Set()));
    return new DeferredHandle(deferred, this, this.#handle);
  }

  #add<R>(task: unknown, args: unknown[], destination: Handle): NativeFuture<R> {
    const future = startTask<R>(task, args, destination, this.#handle);
    this.#waitsForOthers ||= future.waitsForOthers;
    return future;
  }

  /** Settles when every member has ended. The first failure cancels the group and is the rejection. */
  join(): Future<GroupStatus> {
    setStarter(starterHandle());
    const future = new Request<GroupStatus>(native.join(this.#handle), JOIN);
    future.waitsForOthers = this.#waitsForOthers;
    future.cancelWork = () => this.cancel();
    future.checkMayWait = (blocking) => {
      if (blocking) this.#checkNoHandleIsHeld();
    };
    return future;
  }

  /** `wait(group.join())`. The group can be used again afterwards. */
  wait(): GroupStatus {
    // Before joining, which would take the outcome of the round even if the wait were refused.
    currentRunning()?.checkMayWait();
    this.#checkNoHandleIsHeld();
    return wait(this.join());
  }

  /** `run`, then `wait`. */
  runAndWait<A extends unknown[]>(task: Task<A>, ...args: Args<A>): GroupStatus {
    void this.run(task, ...args);
    return this.wait();
  }

  /** Queued members never start; running ones see their signal abort and are not forced. */
  cancel(): void {
    native.cancelGroup(this.#handle);
  }

  #checkNoHandleIsHeld(): void {
    for (const deferred of this.#unscheduled ?? []) if (deferred.future.state === 'pending') throw deferred.deadlock();
  }

  /** @internal */
  [toReference](): Reference {
    return wrappers.refer(ReferenceKind.Group, this, this.#handle);
  }
}

revivers[ReferenceKind.Group] = (handle) => wrappers.find(handle, () => new TaskGroup());
