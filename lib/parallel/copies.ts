// A lane has one copy of a loop's arguments for all its calls of the body. What a call wrote there would be lost, or be
// seen by some later calls and not by others. Freezing is silent in sloppy mode and a Proxy is slow to read, so the
// lane notes what its copies hold, and compares that when it has run out of work.
import { types } from 'node:util';
import { toReference } from '../codec/references';
import { withCode } from '../errors/classes';
import { NativeFuture } from '../future/future';
import type { AnyFunction } from '../loading/task-function';

/** An object with no more values, none an object, costs less to note twice than to look up. */
const MOST_IN_LEAF = 16;

/** They take about as long to compare. */
export const BYTES_LIKE_A_VALUE = 256;

const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;
const isMemory = (value: object): boolean => ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value);

export function isCopied(value: unknown): value is object {
  if (!isObject(value)) return false;
  if (ArrayBuffer.isView(value)) return !types.isSharedArrayBuffer(value.buffer);
  return !(toReference in value || value instanceof NativeFuture || types.isSharedArrayBuffer(value));
}

function bytesOf(memory: object): Uint8Array {
  const { byteLength, buffer = memory, byteOffset } = memory as Partial<ArrayBufferView>;
  return byteLength ? new Uint8Array(buffer as ArrayBuffer, byteOffset, byteLength) : new Uint8Array();
}

function valuesOf(object: object): unknown[] {
  const values: unknown[] = Object.values(object);
  if (Object.getPrototypeOf(object) === Object.prototype) return values;
  if (Array.isArray(object)) values.push(object.length);
  else if (types.isMap(object)) for (const [key, value] of object) values.push(key, value);
  else if (types.isSet(object)) for (const value of object) values.push(value);
  else if (types.isDate(object)) values.push(object.getTime());
  else if (object instanceof URL || object instanceof URLSearchParams) values.push(object.toString());
  return values;
}

/** Calls `note` with each object that can be reached from `value`, and returns the buffers and views among them instead. */
function walk(value: object, note?: (object: object, values: unknown[]) => void): object[] {
  const [seen, memories, pending] = [new Set<object>(), new Set<object>(), [value]];
  for (let object; (object = pending.pop());) {
    if (seen.has(object)) continue;
    if (isMemory(object)) {
      memories.add(object);
      continue;
    }
    const values = valuesOf(object);
    const before = pending.length;
    note?.(object, values);
    for (const each of values) if (isCopied(each)) pending.push(each);
    if (pending.length > before || values.length > MOST_IN_LEAF) seen.add(object);
  }
  return [...memories];
}

/** Those that a value of `partial` had at its first loop. What the lane has added since is its own. */
const firstMemories = new WeakMap<object, object[]>();

/** All that can be reached from one value, as it is now. */
export class Contents {
  /** Each object, the number of its values, and those. */
  private readonly notes: unknown[] = [];
  private readonly memories: [memory: object, bytes: Uint8Array][];

  constructor(value: object, isFromPartial = false) {
    const { notes } = this;
    if (isFromPartial && !firstMemories.has(value)) firstMemories.set(value, walk(value));
    const memories =
      (isFromPartial ? firstMemories.get(value) : undefined) ??
      walk(value, (object, values) => {
        notes.push(object, values.length);
        for (const each of values) notes.push(each);
      });
    this.memories = memories.map((memory) => [memory, bytesOf(memory).slice()]);
  }

  /** In values. */
  get size(): number {
    return this.memories.reduce((size, [, bytes]) => size + bytes.length / BYTES_LIKE_A_VALUE, this.notes.length);
  }

  get hasChanged(): boolean {
    const { notes } = this;
    for (let at = 0; at < notes.length;) {
      const values = valuesOf(notes[at++] as object);
      if (values.length !== notes[at++]) return true;
      for (const value of values) if (!Object.is(value, notes[at++])) return true;
    }
    return this.memories.some(([memory, bytes]) => Buffer.compare(bytesOf(memory), bytes) !== 0);
  }
}

/** How the calls of a body are made. */
export interface Signature {
  name: string;
  /** For each value of `partial`, whether it has memory that is not shared. The rest of it is the lane's to keep. */
  leading: boolean[];
  /** How many parameters say what a call is to work on. */
  given: number;
}

function changed({ name, leading, given }: Signature, fn: AnyFunction, position: number): TypeError {
  const index = position - leading.length - given;
  const parameter = /^[^(]*\(([\p{ID_Continue}$\s,]*)\)/u.exec(fn.toString())?.[1].split(',').at(position)?.trim();
  const place = index < 0 ? 'from partial()' : `args[${index}] of the loop`;
  const message =
    `"${name}" changed its argument ${parameter ? `${parameter} (${place})` : place}. That is a copy, so the change would ` +
    'be lost, or reach only some calls. Write to a sharedCopy() or a SharedMap, or return a new value';
  return withCode(new TypeError(message), 'ERR_NOT_SHARED');
}

/** Returns what throws if any of the arguments for `fn` has changed since. Undefined if none could. */
export function watchCopies(signature: Signature, fn: AnyFunction, args: unknown[]): (() => void) | undefined {
  const { leading, given } = signature;
  const watched: [position: number, Contents][] = [];
  args.forEach((value, position) => {
    const isLeading = position < leading.length;
    if ((isLeading ? leading[position] : position >= leading.length + given) && isCopied(value))
      watched.push([position, new Contents(value, isLeading)]);
  });
  if (watched.length === 0) return undefined;
  return () => {
    for (const [position, contents] of watched) if (contents.hasChanged) throw changed(signature, fn, position);
  };
}
