import { types } from 'node:util';
import { typedArrayName } from '../codec/memory';
import type { TypedArray } from '../codec/shared-copy';
import { wrongType } from '../errors/checks';
import { withCode } from '../errors/classes';
import type { Future } from '../future/future';
import { functionById } from '../loading/task-function';
import { NO_HANDLE } from '../native/addon';
import { native } from '../native/connection';
import { Destination } from '../native/protocol';
import { startTask } from '../task/spawn';
import { TaskDefinition } from '../task/task';

function typeOf(what: string, array: TypedArray): string {
  const type = typedArrayName(array) ?? '';
  if (native.nativeSort(type) >= 0 && types.isSharedArrayBuffer(array.buffer)) return type;
  const expected = 'a shared array of integers, or of 32- or 64-bit floats, such as sharedCopy() returns';
  throw wrongType(`The ${what} of parallelSort()`, expected, array);
}

function checkCarried(keys: TypedArray, carried: TypedArray): void {
  const endOf = (array: TypedArray): number => array.byteOffset + array.byteLength;
  const overlaps =
    keys.buffer === carried.buffer && keys.byteOffset < endOf(carried) && carried.byteOffset < endOf(keys);
  if (keys.length === carried.length && !overlaps) return;
  const message = overlaps
    ? 'The arrays of parallelSort() overlap. Give each memory of its own'
    : `parallelSort() has ${keys.length} keys, but ${carried.length} elements to carry. Give it one for each key`;
  throw withCode(new RangeError(message), 'ERR_OUT_OF_RANGE');
}

/**
 * Sorts a shared array in place, in the order of TypedArray.prototype.sort. With `carried` the sort is stable, and moves
 * its elements as the keys move: the way to sort records by a key.
 */
export function parallelSort(keys: TypedArray, carried?: TypedArray): Future<void> {
  const arrays = carried === undefined ? [keys] : [keys, carried];
  const id = native.nativeSort(...arrays.map((array, i) => typeOf(i === 0 ? 'keys' : 'carried array', array)));
  if (carried) checkCarried(keys, carried);
  return startTask<undefined>(new TaskDefinition(functionById(id), {}), arrays, Destination.Arena, NO_HANDLE);
}
