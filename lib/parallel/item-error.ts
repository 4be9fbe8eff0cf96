import { types } from 'node:util';
import { errorLike } from '../codec/error-classes';
import { show } from '../errors/checks';

/** Says which item an error is of. It makes a copy, since a task may throw the same object again. */
export function atItem(thrown: unknown, itemIndex: number): Error {
  if (!(thrown instanceof Error) && !types.isNativeError(thrown)) {
    const message = `The task threw ${show(thrown)} (item at index ${itemIndex})`;
    return Object.assign(new Error(message, { cause: thrown }), { itemIndex });
  }
  const message = `${thrown.message} (item at index ${itemIndex})`;
  const fields = Object.getOwnPropertyDescriptors(thrown) as PropertyDescriptorMap;
  const hidden = (value: unknown): PropertyDescriptor => ({ value, writable: true, configurable: true });
  return Object.defineProperties(errorLike(thrown), {
    ...fields,
    message: hidden(message),
    stack: hidden(thrown.message ? thrown.stack?.replace(thrown.message, () => message) : thrown.stack),
    itemIndex: { ...hidden(itemIndex), enumerable: true },
  });
}
