// Where a task was started, for the stack of its error. Recording that costs several times what a short task
// does, so a thread may record a burst of them, and after that as many as take a hundredth of its time.
import { types } from 'node:util';
import type { Caller } from '../host/call-stack';
import { now } from '../host/timers';

export interface Origin {
  stack?: unknown;
}

const MOST_IN_BURST = 1000;
const STARTS_PER_LOOK_AT_CLOCK = 128;
/** A failure that climbs a deep tree of tasks would otherwise be copied with a longer stack at each. */
const MOST_STACK_LENGTH = 16_384;

const TIMES_COST_BETWEEN = 100;
/** A record that seems to cost more has been interrupted. */
const MOST_MS_BETWEEN = 10;

let msBetween = 1;
let credit = MOST_IN_BURST;
let lastRefill: number | undefined;

export function recordOrigin(above: Caller): Origin | undefined {
  if (--credit < 0) {
    if (credit === -STARTS_PER_LOOK_AT_CLOCK) refill();
    return undefined;
  }
  return record(above);
}

function record(above: Caller): Origin {
  const origin = {};
  const before = now();
  Error.captureStackTrace(origin, above);
  msBetween = Math.min(Math.max(TIMES_COST_BETWEEN * (now() - before), 1), MOST_MS_BETWEEN);
  return origin;
}

function refill(): void {
  const time = now();
  const earned = Math.floor((time - (lastRefill ??= time)) / msBetween);
  lastRefill += earned * msBetween;
  credit = Math.min(earned, MOST_IN_BURST);
}

export function appendOrigin(error: unknown, name: string, origin: Origin): void {
  if (!types.isNativeError(error) || typeof error.stack !== 'string' || error.stack.length > MOST_STACK_LENGTH) return;
  const [, ...frames] = String(origin.stack).split('\n');
  const first = frames.findIndex((frame) => !frame.includes(__filename));
  if (first < 0) return;
  const part = `\n    --- task ${JSON.stringify(name)} was started ---\n${frames.slice(first).join('\n')}`;
  // A recursion would say the same at each level.
  if (!error.stack.includes(part)) error.stack += part;
}
