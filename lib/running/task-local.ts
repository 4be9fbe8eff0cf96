import { AsyncLocalStorage } from 'node:async_hooks';
import { ofType, wrongType } from '../errors/checks';
import { currentRunning, type Locals, type Running } from './running';

/** Made late, since it slows every promise of the thread. */
let storage: AsyncLocalStorage<{ running: Running | undefined; locals: Locals }> | undefined;

/** @internal */
export function currentLocals(): Locals | undefined {
  const running = currentRunning();
  const stored = storage?.getStore();
  // A task that runs on a waiter's stack must not see what the waiter has set since.
  return stored && stored.running === running ? stored.locals : running?.locals;
}

/**
 * A value that follows a request through awaits and into every task that it starts, which gets a copy.
 * Threads know it by its name, so that has to be unique in the program.
 */
export class TaskLocal<T> {
  readonly #name: string;

  /** Those of the same name are the same on every thread. */
  constructor(name: string) {
    ofType('string')(name, 'The name of a TaskLocal');
    this.#name = name;
  }

  /** Calls `fn` with the value set, for it and for all that it awaits or starts. */
  run<R>(value: T, fn: () => R): R {
    if (typeof fn !== 'function') throw wrongType('The second argument of TaskLocal.run()', 'a function', fn);
    const locals = { ...currentLocals(), [this.#name]: value };
    return (storage ??= new AsyncLocalStorage()).run({ running: currentRunning(), locals }, fn);
  }

  /** The value of the innermost `run`; undefined outside any. */
  get(): T | undefined {
    const locals = currentLocals();
    return locals && Object.hasOwn(locals, this.#name) ? (locals[this.#name] as T) : undefined;
  }
}
