// A wait normally blocks its thread. Where what it needs can only come from the lane's own event loop, that loop runs
// under it instead. A task begins between two phases of the loop and outside any microtask, which makes this safe.
import { awaitTermination, native } from '../native/connection';
import { hasFinished } from '../native/fields';
import { seat } from '../native/seat';
import { context, type Running } from '../running/running';

export const canNestLoop = (): boolean => seat !== undefined && native.canNestLoop();

/** Callbacks that belong to no other task belong to `exclusive`, if that is given. */
export function nestLoopUntil(isOver: () => boolean, exclusive?: Running): void {
  const outer = { onStack: context.onStack, exclusive: context.exclusive };
  const stored = context.storage?.getStore();
  context.onStack = undefined;
  context.exclusive = exclusive ?? outer.exclusive;
  if (hasFinished()) native.finish();
  let isAlive = native.bury();
  while (isAlive && !isOver()) isAlive = native.turnUnderWaiter();
  if (!isAlive) awaitTermination();
  native.unbury();
  Object.assign(context, outer);
  // After an uncaught error Node 20 forgets the async context of the whole stack.
  if (stored && context.storage?.getStore() !== stored) context.storage?.enterWith(stored);
}
