import { types } from 'node:util';
import { errorLike } from '../codec/error-classes';
import { show } from '../errors/checks';

/** Says where an error is from, in its message and in a field. It makes a copy, since a task may throw the same object again. */
export function located(thrown: unknown, place: string, field: string, value: number): Error {
  if (!(thrown instanceof Error) && !types.isNativeError(thrown)) {
    const message = `The task threw ${show(thrown)} (${place})`;
    return Object.assign(new Error(message, { cause: thrown }), { [field]: value });
  }
  const message = `${thrown.message} (${place})`;
  const fields = Object.getOwnPropertyDescriptors(thrown) as PropertyDescriptorMap;
  const hidden = (value: unknown): PropertyDescriptor => ({ value, writable: true, configurable: true });
  return Object.defineProperties(errorLike(thrown), {
    ...fields,
    message: hidden(message),
    stack: hidden(thrown.message ? thrown.stack?.replace(thrown.message, () => message) : thrown.stack),
    [field]: { ...hidden(value), enumerable: true },
  });
}

export const atItem = (thrown: unknown, index: number): Error =>
  located(thrown, `item at index ${index}`, 'itemIndex', index);
