// native/core/format.h describes a message.
export { Region, Tag } from '../native/protocol';

/** Up to this length a loop copies a string faster than a call into Node. */
export const SHORT_STRING = 24;

export function damaged(what: string): Error {
  return new Error(`green-arena: a message holds ${what}. Please report this`);
}
