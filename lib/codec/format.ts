// native/core/format.h describes a message.
export { Region, Tag } from '../native/protocol';

/** How deep a value may nest. Copying that much takes about half of the main thread's stack. */
export const MOST_DEPTH = 1000;

/** Up to this length a loop copies a string faster than a call into Node. */
export const SHORT_STRING = 24;
