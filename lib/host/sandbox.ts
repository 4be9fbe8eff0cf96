// jest, and vitest's vm pools, evaluate the library anew for each test file, in a context with its own globals
// and its own `require`. Outside one, nothing here has any effect.
import { Module, createRequire } from 'node:module';
import { runInThisContext } from 'node:vm';
import { isSandboxed, isTestRunner } from './test-runner';

/** The globals that Node itself uses. */
export const host = isSandboxed ? (runInThisContext('globalThis') as typeof globalThis) : globalThis;

/** jsdom's sandbox has none. */
export const structuredClone: typeof host.structuredClone = (value, options) => host.structuredClone(value, options);

/** A `require` that no mock reaches. jest's Module extends Node's. */
export function hostRequire(file: string): NodeJS.Require {
  const base = Object.getPrototypeOf(Module) as Partial<typeof Module>;
  return (base.createRequire ?? createRequire)(file);
}

/** The addon makes buffers in Node's context, where they would fail the test's `instanceof`. */
export function naturalise(buffer: ArrayBufferLike, isShared: boolean): ArrayBufferLike {
  if (isSandboxed) Object.setPrototypeOf(buffer, (isShared ? SharedArrayBuffer : ArrayBuffer).prototype);
  return buffer;
}

/** An object of Node's context, since any object keeps its context from being collected. */
export const inHost = <T extends object>(fields: T): T => Object.assign(new host.Object(), fields);

const link = inHost<{ calls?: object }>({});

/** Functions that call these until the test file is over, and from then on keep nothing of it alive. */
export function severable<T extends object>(calls: T): T {
  if (!isSandboxed) return calls;
  link.calls = calls;
  const relay = runInThisContext('(link, name) => (...args) => link.calls[name]?.(...args)') as (
    link: object,
    name: string,
  ) => unknown;
  return inHost(Object.fromEntries(Object.keys(calls).map((name) => [name, relay(link, name)]))) as T;
}

/** The test file that has last loaded the library on this thread, and how to end each copy that it has loaded. */
interface Tenant {
  globals: object;
  ends: (() => void)[];
}

/**
 * A runner does not say when a test file is over, but it runs one at a time on a thread. So each ends the
 * runtime of the one before, whose lanes and modules would otherwise pile up. Results can still come, as of a
 * `sleep`, and the event loop would spin until they are taken: `discardResults` is a native function that does so.
 */
export function endWithTestFile(shutDown: () => Promise<void>, discardResults: () => void): void {
  if (!isSandboxed || !isTestRunner) return;
  const shared = host as unknown as Record<symbol, Tenant | undefined>;
  const key = Symbol.for('green-arena.testFile');
  let tenant = shared[key];
  if (tenant?.globals !== globalThis) {
    for (const end of tenant?.ends ?? []) end();
    tenant = shared[key] = { globals: globalThis, ends: [] };
  }
  tenant.ends.push(() => void shutDown().then(() => (link.calls = inHost({ serve: discardResults }))));
}
