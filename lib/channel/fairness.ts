// A `for await` over values that are all there runs on microtasks alone, and the event loop would never turn.
import { now, setImmediate } from '../host/timers';
import { native } from '../native/connection';
import { setStarter } from '../native/fields';
import { starterHandle } from '../running/running';

const SLICE_MS = 2;
/** Reading the clock costs a good part of a quick step, so it is read only once in this many of those. */
const QUICK_STEPS = 8;
const QUICK_MS = 0.05;

let sliceEnd = 0;
let lastLook = 0;
let stepsToLook = 0;

function isTurnDue(): boolean {
  if (--stepsToLook > 0) return false;
  const time = now();
  stepsToLook = time - lastLook < QUICK_MS ? QUICK_STEPS : 1;
  lastLook = time;
  if (time < sliceEnd) return false;
  // On a debug scheduler the order must not depend on the time.
  setStarter(starterHandle());
  return !native.isDirected();
}

/** Resolves with `step` at once, or after a turn of the event loop if such steps have kept that waiting. */
export function resolveFairly<T>(step: T): Promise<T> {
  if (!isTurnDue()) return Promise.resolve(step);
  return new Promise((resolve) => {
    setImmediate(() => {
      sliceEnd = now() + SLICE_MS;
      resolve(step);
    });
  });
}
