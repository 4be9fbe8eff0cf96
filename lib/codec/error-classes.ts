// The error classes that every thread has, and that an error therefore keeps.
import { types } from 'node:util';
import {
  AbortError,
  ChannelClosedError,
  DeadlockError,
  LaneLostError,
  LimitError,
  TimeoutError,
} from '../errors/classes';
import { hostRequire } from '../host/sandbox';
import { chainFrom, classOf, isNativePrototype, ownTagOf } from './classes';
import { defineField } from './shape';

interface ErrorClass {
  /** Whether this is its prototype. */
  has(prototype: object): boolean;
  make(name: string, message: string): Error;
}

type Namespace = Record<string, (new (...args: string[]) => Error) | undefined>;

const globals = globalThis as unknown as Namespace;
const webAssembly = (globalThis as { WebAssembly?: Namespace }).WebAssembly;

/** Recording a stack, only to replace it, would be most of the cost of a failure that climbs a tree of tasks. */
function errorWith(prototype: object): Error {
  const { stackTraceLimit } = Error;
  Reflect.set(Error, 'stackTraceLimit', 0);
  const error = new Error();
  Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
  return Object.setPrototypeOf(error, prototype) as Error;
}

const ownNameOf = (prototype: object): unknown => Object.getOwnPropertyDescriptor(prototype, 'name')?.value;

/** Matched by name, since the error may come from another realm. Some are missing from older versions of Node. */
const ofV8 = (namespace: Namespace | undefined, ...names: string[]): ErrorClass[] =>
  names.map((name) => ({
    has: (prototype) => ownNameOf(prototype) === name && isNativePrototype(prototype),
    make: () => errorWith((namespace?.[name] ?? Error).prototype as object),
  }));

const ofLibrary = ({ prototype: own }: { prototype: Error }): ErrorClass => ({
  has: (prototype) => prototype === own,
  make: () => errorWith(own),
});

const assertionError = (): object =>
  (hostRequire(__filename)('node:assert') as typeof import('node:assert')).AssertionError.prototype;

const CLASSES: ErrorClass[] = [
  ...ofV8(globals, 'Error', 'AggregateError', 'EvalError', 'RangeError', 'ReferenceError', 'SuppressedError'),
  ...ofV8(globals, 'SyntaxError', 'TypeError', 'URIError'),
  ...ofV8(webAssembly, 'CompileError', 'LinkError', 'RuntimeError', 'SuspendError'),
  ...[AbortError, ChannelClosedError, DeadlockError, LaneLostError, LimitError, TimeoutError].map(ofLibrary),
  {
    has: (prototype) => ownTagOf(prototype) === 'DOMException',
    make: (name, message) => new DOMException(message, name),
  },
  {
    has: (prototype) => ownTagOf(prototype) === 'QuotaExceededError' && 'QuotaExceededError' in globals,
    make: (name, message) => new (globals[name] ?? Error)(message),
  },
  {
    has: (prototype) => prototype.constructor.name === 'AssertionError' && prototype === assertionError(),
    make: () => errorWith(assertionError()),
  },
];

export const isError = (value: unknown): value is Error =>
  value instanceof Error ||
  types.isNativeError(value) ||
  Object.prototype.toString.call(value) === '[object DOMException]';

/** The number of the nearest class that `makeError` knows. */
export function classOfError(error: Error): number {
  for (const prototype of chainFrom(Object.getPrototypeOf(error) as object | null)) {
    const index = CLASSES.findIndex((known) => known.has(prototype));
    if (index >= 0) return index;
  }
  return 0;
}

/** An error of that class, with that name and message and no other property of its own. */
export function makeError(errorClass: number, name: string, message: string): Error {
  const error = CLASSES[errorClass].make(name, message);
  delete error.stack;
  if (error.name !== name) defineField(error, 'name', name, false);
  if (error.message !== message) defineField(error, 'message', message, false);
  return error;
}

/** A new error of the class that `error` would arrive as, for its fields to be put on. */
export function errorLike(error: Error): Error {
  const { copyable, getters } = classOf((Object.getPrototypeOf(error) as object | null) ?? Error.prototype);
  if (copyable?.how) return copyable.how.load(copyable.how.save(error)) as Error;
  const like = makeError(classOfError(error), error.name, error.message);
  if (copyable) return Object.setPrototypeOf(like, copyable.prototype) as Error;
  for (const key of getters) {
    try {
      defineField(like, key, Reflect.get(error, key), false);
    } catch {
      // The error matters more than one of its fields.
    }
  }
  return like;
}
