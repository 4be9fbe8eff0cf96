// When a lane makes way for a new one.
import { createRequire } from 'node:module';
import { setTimeout } from '../host/timers';
import { hasFailedToLoad } from '../loading/modules';
import { Notice, board } from '../native/board';
import { native } from '../native/connection';
import { isResident, terms } from '../native/terms';

/** The lanes of an arena are there to keep their state. */
const limit = isResident ? Infinity : (terms?.recycleAbove ?? Infinity);
const v8 = limit === Infinity ? undefined : (createRequire(__filename)('node:v8') as typeof import('node:v8'));

/** After a task. */
export function checkHeap(): void {
  if (v8 && v8.getHeapStatistics().used_heap_size > limit) native.wearOut();
}

/** This many lanes are replaced at once for failing to load, and after that one a second. */
const REPLACEMENTS_AT_ONCE = 4;
const SECOND_MS = 1000;

let hasLoaded = false;
let isDue = false;

export function noteLoad(): void {
  hasLoaded = true;
}

function replaceUnlessStateful(): void {
  if (hasLoaded && native.isSingleLane()) return;
  native.forgetState();
  native.wearOut();
}

/** A thread remembers for good that an ES module has failed, so only a new one can try again. */
export function forgetFailedLoad(): void {
  if (isDue || !hasFailedToLoad()) return;
  isDue = true;
  const now = Math.floor(Number(process.hrtime.bigint()) / 1e9);
  const turn = Math.max(Atomics.load(board, Notice.Replacements), now) + 1;
  Atomics.store(board, Notice.Replacements, turn);
  const seconds = turn - now - REPLACEMENTS_AT_ONCE;
  if (seconds <= 0) replaceUnlessStateful();
  else setTimeout(replaceUnlessStateful, seconds * SECOND_MS).unref();
}
