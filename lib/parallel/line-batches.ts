// A regular file is cut into blocks of one size. A block's batch has the lines that begin in it, so any lane can find it.
import { closeSync, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { Passed, ReferenceKind, revivers } from '../codec/references';
import { isThenable } from '../future/thenable';
import { native } from '../native/connection';
import type { Steps } from './calls';
import { located } from './item-error';
import { afterEnding, checkLineLength, linesOf } from './line-endings';
import { NOTHING } from './parts';

interface File {
  descriptor: number;
  size: number;
  blockBytes: number;
}

export interface Text {
  /** For errors. */
  name: string;
  /** Without one, each piece is given a batch, whose offset is its index. */
  file?: File;
}

/** Larger batches have fewer results to combine, but their lists of lines are large objects, which V8 maps afresh. */
export const MOST_BATCH_BYTES = 128 * 1024;
/** A short text may take long for each line, so it is cut finely. */
export const LEAST_BATCH_BYTES = 16;
const LEAST_BLOCKS = 256;
/** Enough for the end of nearly any block's last line. */
const BYTES_BEYOND = 4096;

revivers[ReferenceKind.File] = (handle, descriptor) => {
  native.release(handle);
  return descriptor;
};

/** `use` is given the file, to put in a message. Undefined if it cannot be read in parts, for whatever reason. */
export function withFile<T>(path: string, use: (file: File) => T): T | undefined {
  let size: number;
  let kept: ReturnType<typeof native.keepOpen>;
  try {
    // Opening a pipe would wait for its writer, and the kernel's own files have no size.
    if (!statSync(path).isFile()) return undefined;
    const own = openSync(path, 'r');
    ({ size } = fstatSync(own));
    kept = size > 0 ? native.keepOpen(own) : undefined;
    closeSync(own);
  } catch {
    return undefined;
  }
  if (!kept) return undefined;
  const [handle, data] = kept;
  const blockBytes = Math.min(Math.max(Math.ceil(size / LEAST_BLOCKS), LEAST_BATCH_BYTES), MOST_BATCH_BYTES);
  try {
    return use({ descriptor: new Passed({ kind: ReferenceKind.File, handle, data }) as never, size, blockBytes });
  } finally {
    native.release(handle);
  }
}

let room: Buffer | undefined;

/** Fewer bytes at the file's end. They last until the next call. */
function read({ descriptor, size }: File, position: number, length: number): Buffer {
  const wanted = Math.min(length, size - position);
  room ??= Buffer.allocUnsafeSlow(MOST_BATCH_BYTES + BYTES_BEYOND);
  const bytes = wanted <= room.length ? room : Buffer.allocUnsafeSlow(wanted);
  let filled = 0;
  for (let count = 1; count > 0 && filled < wanted; filled += count) {
    count = readSync(descriptor, bytes, filled, wanted - filled, position + filled);
  }
  return bytes.subarray(0, filled);
}

/** Undefined if no line begins in the block. */
function readBatch(file: File, block: number): [offset: number, bytes: Buffer] | undefined {
  // The byte before a block says whether a line begins with its first.
  const start = Math.max(block * file.blockBytes - 1, 0);
  const last = (block + 1) * file.blockBytes - 1 - start;
  for (let length = last + BYTES_BEYOND; ; length *= 2) {
    const bytes = read(file, start, length);
    const from = block === 0 ? 0 : afterEnding(bytes, 0);
    if (from < 0 || from > last || (from === bytes.length && block > 0)) return undefined;
    const to = afterEnding(bytes, last);
    if (to >= 0 || bytes.length < length) return [start + from, bytes.subarray(from, to < 0 ? undefined : to)];
    checkLineLength(length - last - 1);
  }
}

/** Gives what `call` makes of the lines of one batch, or NOTHING. */
export function* linesChunk(
  { name, file }: Text,
  index: number,
  given: Buffer | undefined,
  call: (lines: string[]) => unknown,
): Steps<unknown> {
  const [offset, bytes] = (file ? readBatch(file, index) : undefined) ?? [index, given];
  if (!bytes) return NOTHING;
  try {
    const result = call(linesOf(bytes, offset === 0));
    return isThenable(result) ? yield result : result;
  } catch (error) {
    throw located(error, `in the lines from byte ${offset} of ${name}`, 'byteOffset', offset);
  }
}
