// Running a closure inside a scheduler, on the calling thread.
import { types } from 'node:util';
import { LimitError } from './errors';
import { starterHandle } from './lane/running';
import { addon, type Handle } from './native/addon';
import { awaitTermination, native, words } from './native/connection';
import { Wake, Word } from './native/protocol';
import { enterObservers } from './observer';
import { wrongType } from './options';
import { ensureStarted } from './runtime';
import { arenaClosed } from './spawn';

export function isInside(scheduler: Handle): boolean {
  words[Word.Starter] = starterHandle();
  return native.isInside(scheduler);
}

export function executeIn<R>(scheduler: Handle, fn: () => R): R {
  if (typeof fn !== 'function' || types.isAsyncFunction(fn)) {
    // What it started after its first await would silently go to another scheduler.
    throw wrongType('The argument of execute()', 'a synchronous function (start a task for async work)', fn);
  }
  ensureStarted();
  const wasInside = isInside(scheduler);
  const wake = native.enter(scheduler);
  if (wake === Wake.Closed) throw arenaClosed('execute()');
  if (wake === Wake.Limit)
    throw new LimitError(`${addon.mostSuspensions} calls of execute() are inside one arena. Nest them less deeply`);
  if (wake === Wake.Stopping) awaitTermination();
  let exitObservers: (() => void) | undefined;
  try {
    if (!wasInside) exitObservers = enterObservers(scheduler);
    return fn();
  } finally {
    exitObservers?.();
    if (native.leave() === Wake.Stopping) awaitTermination();
  }
}
