// Cuts a text that can be read only once into batches. Where it cuts depends on the bytes alone, not on how they arrive.
import { wrongType } from '../errors/checks';
import { setTimeout } from '../host/timers';
import { LEAST_BATCH_BYTES, MOST_BATCH_BYTES } from './line-batches';
import { afterEnding, afterLastEnding, checkLineLength } from './line-endings';

/** One that is short of its size is not to wait for more. */
export type Batch = [offset: number, bytes: Buffer, isFull: boolean];

/** Its length is not known, so batches grow with what has been read. */
const BATCHES_TO_DOUBLE = 32;
const PROMPT_MS = 20;
const ENDS_IN_HALF_A_PAIR = /[\ud800-\udbff]$/;

class Cutter {
  offset = 0;
  private room = Buffer.alloc(0);
  private start = 0;
  private end = 0;
  /** No ending lies between a batch's least size and this one. */
  private searched = 0;
  private half = '';

  get pending(): Buffer {
    return this.room.subarray(this.start, this.end);
  }

  private get batchBytes(): number {
    const usual = Math.min(Math.floor(this.offset / BATCHES_TO_DOUBLE), MOST_BATCH_BYTES);
    return Math.max(usual, LEAST_BATCH_BYTES);
  }

  private reserve(bytes: number): void {
    if (this.end + bytes <= this.room.length) return;
    const { pending } = this;
    const wanted = 2 * (pending.length + bytes);
    if (wanted > this.room.length) this.room = Buffer.allocUnsafe(wanted);
    this.end = pending.copy(this.room, (this.start = 0));
  }

  /** It is copied, since a source may fill the same buffer again. */
  add(chunk: unknown): void {
    if (typeof chunk === 'string') {
      const text = this.half + chunk;
      this.half = ENDS_IN_HALF_A_PAIR.test(text.slice(-1)) ? text.slice(-1) : '';
      this.write(this.half ? text.slice(0, -1) : text);
      return;
    }
    if (!ArrayBuffer.isView(chunk)) throw wrongType('A chunk of the source of parallelLines()', 'bytes or text', chunk);
    this.endText();
    this.reserve(chunk.byteLength);
    this.room.set(new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength), this.end);
    this.end += chunk.byteLength;
  }

  endText(): void {
    if (this.half) this.write(this.half);
    this.half = '';
  }

  private write(text: string): void {
    this.reserve(Buffer.byteLength(text));
    this.end += this.room.write(text, this.end);
  }

  /** The length of the next batch, or -1 if that is not all there. */
  findFull(): number {
    const { batchBytes } = this;
    while (this.end - this.start > Math.max(batchBytes - 1, this.searched + 1)) {
      const from = Math.max(batchBytes - 1, this.searched);
      const bytes = this.pending.subarray(0, from + MOST_BATCH_BYTES);
      const length = afterEnding(bytes, from);
      if (length >= 0) return length;
      this.searched = bytes.length - 1;
      checkLineLength(bytes.length - batchBytes);
    }
    return -1;
  }

  /** The bytes last until the next `add`. */
  take(length: number, isFull: boolean): Batch {
    const batch: Batch = [this.offset, this.pending.subarray(0, length), isFull];
    this.start += length;
    this.offset += length;
    this.searched = 0;
    return batch;
  }
}

/**
 * Each batch has to be copied before the next is asked for. An empty text has one. `isPrompt` says that no result depends
 * on the cuts, so the lines of a slow source need not wait for a full batch.
 */
export async function* batchesOf(chunks: AsyncIterator<unknown>, isPrompt: boolean): AsyncGenerator<Batch> {
  const cutter = new Cutter();
  let due: Promise<void> | undefined;
  for (let next = chunks.next(); ;) {
    const read = await (due ? Promise.race([due, next]) : next);
    if (!read) {
      due = undefined;
      const length = afterLastEnding(cutter.pending);
      if (cutter.offset > 0 || length > 0) yield cutter.take(Math.max(length, 0), false);
      continue;
    }
    if (read.done) break;
    cutter.add(read.value);
    for (let length; (length = cutter.findFull()) > 0;) yield cutter.take(length, true);
    if (isPrompt) due ??= new Promise((resolve) => setTimeout(resolve, PROMPT_MS));
    next = chunks.next();
  }
  cutter.endText();
  if (cutter.pending.length > 0 || cutter.offset === 0) yield cutter.take(cutter.pending.length, false);
}

/** Joins neighbours that are full until they have `leastBytes`. Only that of an empty text is empty. */
export async function* joined(batches: AsyncIterable<Batch>, leastBytes: number): AsyncGenerator<[number, Buffer]> {
  const held: Buffer[] = [];
  let start = 0;
  for await (const [offset, bytes, isFull] of batches) {
    const end = offset + bytes.length;
    if (isFull && end - start < leastBytes) {
      held.push(Buffer.from(bytes));
    } else if (end > start || end === 0) {
      yield [start, held.length > 0 ? Buffer.concat([...held.splice(0), bytes]) : bytes];
      start = end;
    }
  }
  if (held.length > 0) yield [start, Buffer.concat(held)];
}
