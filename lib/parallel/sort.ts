import { types } from 'node:util';
import { typedArrayName } from '../codec/memory';
import type { TypedArray } from '../codec/shared-copy';
import { wrongType } from '../errors/checks';
import type { Future } from '../future/future';
import { functionById } from '../loading/task-function';
import { NO_HANDLE } from '../native/addon';
import { native } from '../native/connection';
import { Destination } from '../native/protocol';
import { startTask } from '../task/spawn';
import { TaskDefinition } from '../task/task';

/** Sorts a shared array in place, in the order of TypedArray.prototype.sort. */
export function parallelSort(array: TypedArray): Future<void> {
  const id = native.nativeSort(typedArrayName(array) ?? '');
  if (id < 0 || !types.isSharedArrayBuffer(array.buffer)) {
    const expected = 'a shared array of integers, or of 32- or 64-bit floats, such as sharedCopy() returns';
    throw wrongType('The argument of parallelSort()', expected, array);
  }
  return startTask<undefined>(new TaskDefinition(functionById(id), {}), [array], Destination.Arena, NO_HANDLE);
}
