// Each lane runs a module's top-level code again, so a channel or the like that it makes there is not the program's.
// Such an object works while the module loads, and after that any use of it on the lane is an error.
import { AsyncLocalStorage } from 'node:async_hooks';
import { withCode } from '../errors/classes';

const SHARED_COPY = 'sharedCopy(…)';

/** A lane's load of a module, with all that it imports. */
interface Load {
  readonly modules: string[];
  readonly made: [object: object, what: string][];
  hasGuards: boolean;
  isOver: boolean;
}

/** Has a store only for the code that a load has set off. It slows every promise, so it is off between loads. */
const storage = new AsyncLocalStorage<Load | undefined>();
let loads = 0;

function currentLoad(): Load | undefined {
  const load = loads > 0 ? storage.getStore() : undefined;
  return load?.isOver ? undefined : load;
}

export const modulesBeingLoaded = (): string[] | undefined => currentLoad()?.modules;

function notShared(what: string): Error {
  const message =
    `${what} at the top level of a module makes a different object on each thread. For one that all have, write\n` +
    `  shared(import.meta, () => ${what}) // \`module\` in CommonJS\nOr pass it to the task as an argument`;
  return withCode(new Error(message), 'ERR_NOT_SHARED');
}

function keysOf(object: object | null): (string | symbol)[] {
  if (!object || object === Object.prototype) return [];
  return [...Reflect.ownKeys(object), ...keysOf(Object.getPrototypeOf(object) as object | null)];
}

/** Its members are replaced, so that no other object of its class pays for a check. */
function withdraw(object: object, what: string): void {
  const get = (): never => {
    throw notShared(what);
  };
  for (const key of keysOf(object)) {
    if (key !== 'constructor') Object.defineProperty(object, key, { get, enumerable: false, configurable: true });
  }
}

function begin(modules: string[]): Load {
  loads++;
  return { modules, made: [], hasGuards: false, isOver: false };
}

function end(load: Load): void {
  load.isOver = true;
  if (--loads === 0) storage.disable();
  for (const [object, what] of load.made.splice(0)) withdraw(object, what);
}

/** Node's own calls refuse a guard in words of their own. */
function explained({ hasGuards }: Load, error: unknown): unknown {
  if (!hasGuards || (error as NodeJS.ErrnoException | undefined)?.code !== 'ERR_INVALID_ARG_TYPE') return error;
  const message = `${(error as Error).message}\nThat may be because ${notShared(SHARED_COPY).message}`;
  return withCode(new TypeError(message, { cause: error }), 'ERR_INVALID_ARG_TYPE');
}

/** For a lane, as `whileRequiring` is. */
export async function whileImporting<T>(modules: string[], load: () => Promise<T>): Promise<T> {
  const own = begin(modules);
  try {
    return await storage.run(own, load);
  } catch (error) {
    throw explained(own, error);
  } finally {
    end(own);
  }
}

export function whileRequiring<T>(load: () => T): T {
  const own = begin([]);
  try {
    return storage.run(own, load);
  } catch (error) {
    throw explained(own, error);
  } finally {
    end(own);
  }
}

/** For making what is meant for the whole program. */
export const apartFromLoad = <T>(make: () => T): T => (loads > 0 ? storage.run(undefined, make) : make());

/** For an object that has just been made, and not received. */
export function keepToTopLevel(object: object): void {
  currentLoad()?.made.push([object, `new ${object.constructor.name}(…)`]);
}

const guarded = new WeakMap<object, () => ArrayBufferView>();

/** Where V8 itself refuses a guard, as in `Atomics`, its message shows the tag of the guard's target. */
const TAG = `from ${SHARED_COPY} at the top level of a module: write shared(import.meta, () => ${SHARED_COPY})`;

/** The elements of a typed array cannot be withdrawn, so during a load this gives a Proxy in its place. */
export function keepArrayToTopLevel<T extends ArrayBufferView>(array: T): T {
  const load = currentLoad();
  if (!load) return array;
  load.hasGuards = true;
  const refuse = (): never => {
    throw notShared(SHARED_COPY);
  };
  const open = (): T => (currentLoad() ? array : refuse());
  const call = (method: (...args: unknown[]) => unknown, args: unknown[]): unknown => {
    const result = method.apply(open(), args);
    return ArrayBuffer.isView(result) && result.buffer === array.buffer ? keepArrayToTopLevel(result) : result;
  };
  const guard = new Proxy({ __proto__: null, [Symbol.toStringTag]: TAG } as unknown as T, {
    get(_, key) {
      const value: unknown = key === 'buffer' ? refuse() : Reflect.get(open(), key);
      if (typeof value !== 'function' || key === 'constructor') return value;
      return (...args: unknown[]) => call(value as (...args: unknown[]) => unknown, args);
    },
    set: (_, key, value) => Reflect.set(open(), key, value),
    has: (_, key) => key in open(),
    getPrototypeOf: () => Object.getPrototypeOf(array) as object,
    ownKeys: refuse,
  });
  guarded.set(guard, open);
  return guard;
}

/** The array behind such a Proxy, if it is one and may still be used. */
export const arrayBehind = (proxy: object): ArrayBufferView | undefined => guarded.get(proxy)?.();
