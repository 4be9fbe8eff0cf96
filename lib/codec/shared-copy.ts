import { wrongType } from '../errors/checks';
import { arrayBehind, keepArrayToTopLevel } from '../host/top-level';
import { native } from '../native/connection';
import { makeView, typedArrayName, viewName } from './memory';

export type TypedArray =
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | Float32Array
  | Float64Array
  | BigInt64Array
  | BigUint64Array;

/**
 * Copies a typed array into memory that all threads see. A view on a SharedArrayBuffer is shared already, and needs no
 * copy.
 */
export function sharedCopy<T extends TypedArray>(source: T): T {
  const array = (arrayBehind(source) ?? source) as T;
  if (!typedArrayName(array)) throw wrongType('The argument of sharedCopy()', 'a typed array', array);
  const memory = new SharedArrayBuffer(array.byteLength);
  native.weighShared(memory);
  new Uint8Array(memory).set(new Uint8Array(array.buffer, array.byteOffset, array.byteLength));
  return keepArrayToTopLevel(makeView(viewName(array), memory, 0, array.length) as T);
}
