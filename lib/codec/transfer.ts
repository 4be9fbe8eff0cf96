import { types } from 'node:util';
import { wrongType } from '../errors/checks';
import { markedToMove } from './memory';
import { isTransferable } from './platform';

/**
 * Moves these buffers, ports and web streams instead of copying them, in the arguments or result that `value` becomes part of.
 * Node's Buffer pool is never moved.
 */
export function transfer<T>(value: T, list: readonly object[]): T {
  if (!Array.isArray(list)) throw wrongType('The list of transfer()', 'an array', list);
  list.forEach((item: unknown, index) => {
    if (types.isArrayBuffer(item) || (typeof item === 'object' && item && isTransferable(item))) return;
    const expected = ArrayBuffer.isView(item)
      ? 'an ArrayBuffer (list the .buffer of a view)'
      : 'an ArrayBuffer, a MessagePort, a FileHandle or a web stream';
    throw wrongType(`Item ${index} in the list of transfer()`, expected, item);
  });
  for (const item of list) markedToMove.add(item as object);
  return value;
}
