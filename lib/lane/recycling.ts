import { createRequire } from 'node:module';
import { native } from '../native/connection';
import { isResident, terms } from '../native/terms';

/** The lanes of an arena are there to keep their state. */
const limit = isResident ? Infinity : (terms?.recycleAbove ?? Infinity);
const v8 = limit === Infinity ? undefined : (createRequire(__filename)('node:v8') as typeof import('node:v8'));

/** After a task. */
export function checkHeap(): void {
  if (v8 && v8.getHeapStatistics().used_heap_size > limit) native.wearOut();
}
