import { placeTurns } from '../async-value/turn';
import { DeadlockError, withCode } from '../errors/classes';
import { State, type Future, type NativeFuture } from '../future/future';
import type { Handle } from '../native/addon';
import { native } from '../native/connection';
import { currentRunning } from '../running/running';
import { ensureStarted } from '../runtime/runtime';
import { destinationOf, place, refusal } from '../task/spawn';
import type { TaskDefinition } from '../task/task';

/** A member that `group.defer` has added and nothing has started yet. Disposing of it takes it out of the group. */
export interface TaskHandle<R> extends Disposable {
  /** Settles once the handle has been run and its task has ended. */
  readonly future: Future<R>;
}

/** @internal A deferred task. It is apart from its handle, so that a handle that is dropped can be noticed. */
export class Deferred {
  private readonly forget: (() => void) | undefined;

  /** `unscheduled` is the group's set of those on this thread. */
  constructor(
    private readonly task: TaskDefinition,
    readonly future: NativeFuture<never>,
    private readonly unscheduled: Set<Deferred>,
  ) {
    unscheduled.add(this);
    // The task that holds the handle would otherwise wait for it, as for any child.
    this.forget = currentRunning()?.whenEnding(() => this.dispose());
    const checkDependencies = future.checkMayWait?.bind(future);
    future.checkMayWait = (blocking) => {
      if (blocking && this.isUnscheduled) throw this.deadlock();
      checkDependencies?.(blocking);
    };
  }

  get isUnscheduled(): boolean {
    return this.unscheduled.has(this);
  }

  deadlock(): DeadlockError {
    return new DeadlockError(
      `This thread holds the handle of "${this.future.subject.name}", which has not been run, and would block until it has ended. Run it or dispose of it first`,
    );
  }

  schedule(scheduler: Handle, group: Handle): void {
    ensureStarted();
    placeTurns();
    place(destinationOf(this.task, scheduler), group);
    if (this.future.status === State.Pending && !native.schedule(this.future.handle)) {
      throw refusal(this.future.subject.name);
    }
    this.unscheduled.delete(this);
    this.forget?.();
  }

  dispose(): void {
    if (!this.unscheduled.delete(this)) return;
    this.forget?.();
    this.future.cancel();
  }
}

const dropped = new FinalizationRegistry<Deferred>((deferred) => deferred.dispose());

/** @internal */
export class DeferredHandle<R> implements TaskHandle<R> {
  readonly future: Future<R>;
  readonly #deferred: Deferred;
  /** The wrapper keeps the handle of the group valid. */
  readonly #group: { wrapper: object; handle: Handle };

  constructor(deferred: Deferred, wrapper: object, handle: Handle) {
    this.future = deferred.future;
    this.#deferred = deferred;
    this.#group = { wrapper, handle };
    dropped.register(this, deferred, this);
  }

  get [Symbol.toStringTag](): string {
    return 'TaskHandle';
  }

  belongsTo(group: object): boolean {
    return this.#group.wrapper === group;
  }

  run(scheduler: Handle): Future<R> {
    if (!this.#deferred.isUnscheduled) {
      const message = `The handle of "${this.#deferred.future.subject.name}" has been run or disposed of. A handle runs once: call defer() again`;
      throw withCode(new TypeError(message), 'ERR_HANDLE_USED');
    }
    this.#deferred.schedule(scheduler, this.#group.handle);
    dropped.unregister(this);
    return this.future;
  }

  [Symbol.dispose](): void {
    dropped.unregister(this);
    this.#deferred.dispose();
  }
}
