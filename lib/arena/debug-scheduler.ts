import { checkOptions, integer } from '../errors/checks';
import type { Handle } from '../native/addon';
import { native } from '../native/connection';
import { Wrappers } from '../native/wrappers';
import { executeIn } from './execute';

const wrappers = new Wrappers<DebugScheduler>(() => native.sweep());

/**
 * Runs what `execute` starts one task at a time. The order is the same on every run as long as tasks
 * wait only for each other; `seed` picks another order. A synchronous `task` that is being waited for
 * runs on the calling thread, where breakpoints reach it. When nothing can run, its tasks are cancelled
 * and the wait throws a DeadlockError that says who waits for what.
 */
export class DebugScheduler {
  readonly #handle: Handle;

  /** Without a `seed`, tasks that are waited for go first, and the rest in the order they were started. */
  constructor(options: { seed?: number } = {}) {
    checkOptions('new DebugScheduler()', options, { seed: integer(0, Number.MAX_SAFE_INTEGER) });
    this.#handle = native.makeDebugScheduler(options.seed);
    wrappers.own(this, this.#handle);
  }

  get [Symbol.toStringTag](): string {
    return 'DebugScheduler';
  }

  /** Runs a synchronous closure on the calling thread. What it starts belongs to this scheduler. */
  execute<R>(fn: () => R): R {
    return executeIn(this.#handle, fn);
  }
}
