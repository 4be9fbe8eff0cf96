import { types } from 'node:util';
import { ReferenceKind, revivers, toReference, type Reference } from './codec/references';
import { DeadlockError } from './errors';
import { NativeFuture, type Future } from './future';
import { starterHandle } from './lane/running';
import { NO_HANDLE, addon, type Handle } from './native/addon';
import { native, words } from './native/connection';
import { Wake, Word } from './native/protocol';
import { Wrappers } from './native/wrappers';
import { checkOptions, integer, wrongType } from './options';
import { defaultSlots, ensureStarted } from './runtime';
import { arenaClosed, startTask } from './spawn';
import type { Args, Task } from './task';
import { awaitTermination } from './wait';

export interface ArenaOptions {
  /** Most tasks executing at once; a task that waits or awaits is not executing. Default: `workers`. */
  maxConcurrency?: number;
}

const wrappers = new Wrappers<Arena>(() => native.sweep());

function makeArena(options: ArenaOptions): Handle {
  checkOptions('new Arena()', options, { maxConcurrency: integer(1, addon.mostSlots) });
  return native.makeArena(options.maxConcurrency ?? defaultSlots());
}

/** A tbb::task_arena. Creating one starts nothing. */
export class Arena implements AsyncDisposable {
  /** @internal */
  readonly handle: Handle;

  constructor(options: ArenaOptions = {}) {
    this.handle = wrappers.takeReceived() ?? makeArena(options);
    wrappers.own(this, this.handle);
  }

  get maxConcurrency(): number {
    return native.slotsOf(this.handle);
  }

  /** Submits without entering the arena, and never blocks. */
  enqueue<A extends unknown[], R>(task: Task<A, R>, ...args: Args<A>): Future<Awaited<R>> {
    return startTask(task, args, this.handle, NO_HANDLE);
  }

  /** Takes a slot and runs a synchronous closure on the calling thread. What it starts belongs to this arena. */
  execute<R>(fn: () => R): R {
    if (typeof fn !== 'function' || types.isAsyncFunction(fn)) {
      // What it started after its first await would silently go to another scheduler.
      throw wrongType('The argument of execute()', 'a synchronous function (use enqueue() for async work)', fn);
    }
    ensureStarted();
    words[Word.Starter] = starterHandle();
    const wake = native.enter(this.handle);
    if (wake === Wake.Closed) throw arenaClosed('execute()');
    if (wake === Wake.Stopping) awaitTermination();
    try {
      return fn();
    } finally {
      if (native.leave() === Wake.Stopping) awaitTermination();
    }
  }

  /** Settles when all that was accepted before the call has ended. */
  idle(): Future<void> {
    return this.waitFromOutside('idle()', native.idle(this.handle));
  }

  /** Refuses new work from outside, waits for the rest, and frees the arena. */
  close(): Future<void> {
    return this.waitFromOutside('close()', native.close(this.handle));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.close();
  }

  private waitFromOutside(name: string, handle: Handle): Future<void> {
    return new ArenaWait(handle, { name }, this);
  }

  /** @internal */
  [toReference](): Reference {
    wrappers.publish(this, this.handle);
    return { kind: ReferenceKind.Arena, handle: this.handle };
  }
}

/** Ends after the arena's tasks, so none of those can wait for it. */
class ArenaWait extends NativeFuture<void> {
  constructor(
    handle: Handle,
    subject: { name: string },
    private readonly arena: Arena,
  ) {
    super(handle, subject);
  }

  override checkMayWait(blocking: boolean): void {
    words[Word.Starter] = starterHandle();
    if (!native.isInside(this.arena.handle) || (!blocking && words[Word.Starter] === NO_HANDLE)) return;
    throw new DeadlockError(
      `${this.subject.name} waits for everything in the arena, this caller included. Wait for it from outside`,
    );
  }
}

revivers[ReferenceKind.Arena] = (handle) => wrappers.find(handle, () => new Arena());
