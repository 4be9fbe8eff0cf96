// A message is a series of values, each a tag and what the tag calls for, and after them the regions
// of memory that its buffers and views refer to. It never leaves the process, so it has no version.

export const enum Tag {
  Undefined,
  Null,
  False,
  True,
  Int32,
  Float64,
  Latin1,
  Utf16,
  BigInt,
  /** An object that came earlier in the message, by its number. */
  Seen,
  Object,
  Array,
  /** An array with holes or named properties. */
  SparseArray,
  Map,
  Set,
  Date,
  RegExp,
  Boxed,
  Error,
  /** An ArrayBuffer, a SharedArrayBuffer or a view. */
  Memory,
  Reference,
  End,
}

export const enum Region {
  Inline,
  Resizable,
  Moved,
  Shared,
}

/** How deep a value may nest. Copying that much takes about half of the main thread's stack. */
export const MOST_DEPTH = 1000;

/** Up to this length a loop copies a string faster than a call into Node. */
export const SHORT_STRING = 24;
