// Running a closure inside a scheduler, on the calling thread.
import { types } from 'node:util';
import { wrongType } from '../errors/checks';
import { LimitError } from '../errors/classes';
import type { Handle } from '../native/addon';
import { awaitTermination, native } from '../native/connection';
import { setStarter } from '../native/fields';
import { Wake } from '../native/protocol';
import { starterHandle } from '../running/running';
import { ensureStarted } from '../runtime/runtime';
import { arenaClosed } from '../task/spawn';
import { enterObservers } from './observer';

export function isInside(scheduler: Handle): boolean {
  setStarter(starterHandle());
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
  if (wake === Wake.Limit) throw new LimitError(`Cannot execute(): ${native.refusal()}`);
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
