import { ReferenceKind, revivers, toReference, type Reference } from './codec/references';
import { NativeFuture, type Future } from './future';
import { starterHandle } from './lane/running';
import { NO_HANDLE, type Handle } from './native/addon';
import { native, words } from './native/connection';
import { Word } from './native/protocol';
import { Wrappers } from './native/wrappers';
import { startTask } from './spawn';
import type { Args, Task } from './task';
import { wait } from './wait';

export type GroupStatus = 'complete' | 'cancelled';

const wrappers = new Wrappers<TaskGroup>();
const JOIN = { name: 'a task of the group' };

/**
 * A tbb::task_group. Its tasks run in the current arena, else in the default one. Whoever adds them,
 * they are children of the task that made the group.
 */
export class TaskGroup {
  private readonly handle: Handle;

  constructor() {
    words[Word.Starter] = starterHandle();
    this.handle = wrappers.takeReceived() ?? native.makeGroup();
    wrappers.own(this, this.handle);
  }

  run<A extends unknown[], R>(task: Task<A, R>, ...args: Args<A>): Future<Awaited<R>> {
    return startTask(task, args, NO_HANDLE, this.handle);
  }

  /** Settles when every member has ended. The first failure cancels the group and is the rejection. */
  join(): Future<GroupStatus> {
    return new NativeFuture(native.join(this.handle), JOIN);
  }

  /** `wait(group.join())`. The group can be used again afterwards. */
  wait(): GroupStatus {
    return wait(this.join());
  }

  runAndWait<A extends unknown[]>(task: Task<A>, ...args: Args<A>): GroupStatus {
    void this.run(task, ...args);
    return this.wait();
  }

  /** @internal */
  [toReference](): Reference {
    wrappers.publish(this, this.handle);
    return { kind: ReferenceKind.Group, handle: this.handle };
  }
}

revivers[ReferenceKind.Group] = (handle) => wrappers.find(handle, () => new TaskGroup());
