import {
  AbortError,
  ChannelClosedError,
  DeadlockError,
  LaneLostError,
  LimitError,
  TimeoutError,
} from '../errors/classes';

/** The error classes that every thread has, and that an error therefore keeps. */
const classes: { prototype: object; name: string }[] = [
  ...[Error, AggregateError, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError],
  ...[AbortError, ChannelClosedError, DeadlockError, LaneLostError, LimitError, TimeoutError],
];
const BUILT_IN_CLASSES = classes.indexOf(AbortError);
const DOM_EXCEPTION = classes.length;

/** The number of the nearest class that `makeError` knows. */
export function classOfError(error: Error): number {
  if (Object.prototype.toString.call(error) === '[object DOMException]') return DOM_EXCEPTION;
  for (let prototype: unknown = Object.getPrototypeOf(error); prototype; prototype = Object.getPrototypeOf(prototype)) {
    // Built-in classes are matched by name, since the error may come from another realm.
    const name = Object.getOwnPropertyDescriptor(prototype, 'name')?.value as unknown;
    const index = classes.findIndex(
      (known, i) => known.prototype === prototype || (i < BUILT_IN_CLASSES && known.name === name),
    );
    if (index >= 0) return index;
  }
  return 0;
}

/** Recording a stack, only to replace it, would be most of the cost of a failure that climbs a tree of tasks. */
function blankError(): Error {
  const { stackTraceLimit } = Error;
  Reflect.set(Error, 'stackTraceLimit', 0);
  const error = new Error();
  Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
  return error;
}

/** An error of that class, with that name and message and no other property of its own. */
export function makeError(errorClass: number, name: string, message: string): Error {
  const error =
    errorClass === DOM_EXCEPTION
      ? new DOMException(message, name)
      : (Object.setPrototypeOf(blankError(), classes[errorClass].prototype) as Error);
  delete error.stack;
  for (const [key, value] of [['name', name] as const, ['message', message] as const]) {
    if (error[key] !== value) Object.defineProperty(error, key, { value, writable: true, configurable: true });
  }
  return error;
}
