// Buffers and views. A view costs only its own bytes, yet views that overlap must still overlap when
// they arrive. So each leaves a blank in the message, and the memory is laid out once all are known.
import { types } from 'node:util';
import { naturalise, structuredClone } from '../host/sandbox';
import { native } from '../native/connection';
import { AttachmentKind } from '../native/protocol';
import { Region } from './format';
import type { Reader } from './reader';
import type { Writer } from './writer';

/** Above this, memory travels as an attachment, which is copied once instead of four times. */
const MOST_INLINE_BYTES = 4096;
/** The position of a region, and the offset into it. */
const BLANK_BYTES = 4 + 8;
const WHOLE_BUFFER = 'ArrayBuffer';

type ViewClass = new (buffer: ArrayBufferLike, offset: number, length: number) => ArrayBufferView;

/** The buffers and ports that `transfer` has marked, until a message takes them. */
export const markedToMove = new WeakSet<object>();

const typedArrayPrototype = Object.getPrototypeOf(Uint8Array.prototype) as object;

/** The name of a typed array's built-in class, whatever its subclass or realm. */
export function typedArrayName(value: unknown): string | undefined {
  return Reflect.get(typedArrayPrototype, Symbol.toStringTag, value) as string | undefined;
}

/** A view of the same class as one named by `viewName`. */
export function makeView(name: string, buffer: ArrayBufferLike, offset: number, length: number): ArrayBufferView {
  if (name === 'Buffer') return Buffer.from(buffer, offset, length);
  return new (globalThis as unknown as Record<string, ViewClass>)[name](buffer, offset, length);
}

export function viewName(view: ArrayBufferView): string {
  return Buffer.isBuffer(view) ? 'Buffer' : (typedArrayName(view) ?? 'DataView');
}

export function isDetached(buffer: ArrayBufferLike): boolean {
  if (buffer.byteLength > 0) return false;
  try {
    new Uint8Array(buffer);
    return false;
  } catch {
    return true;
  }
}

/** Its buffer has shrunk from under it. A typed array then says only that it is empty. */
export function isOutOfBounds(view: ArrayBufferView): boolean {
  try {
    if (view.byteLength === 0 && typedArrayName(view)) Uint8Array.prototype.keys.call(view);
    return false;
  } catch {
    return true;
  }
}

interface Use {
  blank: number;
  start: number;
  end: number;
  alignment: number;
}

/** Undefined if Node does not let this buffer be moved, as with its Buffer pool. */
function detach(buffer: ArrayBuffer): ArrayBuffer | undefined {
  try {
    const moved = structuredClone(buffer, { transfer: [buffer] });
    return buffer.byteLength === 0 ? moved : undefined;
  } catch {
    return undefined;
  }
}

/** The buffers of one outgoing message. */
export class MemoryPlan {
  private readonly uses = new Map<ArrayBufferLike, Use[]>();
  private readonly toMove = new Set<ArrayBufferLike>();

  constructor(private readonly writer: Writer) {}

  get moves(): boolean {
    return this.toMove.size > 0;
  }

  addBuffer(buffer: ArrayBufferLike): void {
    this.writer.string(WHOLE_BUFFER);
    this.addUse(buffer, 0, buffer.byteLength, 1);
  }

  /** V8 is slow to give a view's `buffer`. */
  addView(view: ArrayBufferView, buffer: ArrayBufferLike): void {
    const elementSize = (view as Partial<Uint8Array>).BYTES_PER_ELEMENT ?? 1;
    this.writer.string(viewName(view));
    this.addUse(buffer, view.byteOffset, view.byteOffset + view.byteLength, elementSize);
    this.writer.number(view.byteLength / elementSize);
  }

  private addUse(buffer: ArrayBufferLike, start: number, end: number, alignment: number): void {
    const use = { blank: this.writer.claim(BLANK_BYTES), start, end, alignment };
    const earlier = this.uses.get(buffer);
    if (earlier) earlier.push(use);
    else this.uses.set(buffer, [use]);
    if (markedToMove.delete(buffer)) this.toMove.add(buffer);
  }

  /** Forgets what was written from `position` on. */
  truncate(position: number): void {
    for (const [buffer, uses] of this.uses) {
      while (uses.length > 0 && uses[uses.length - 1].blank >= position) uses.pop();
      if (uses.length === 0) this.uses.delete(buffer);
    }
  }

  /** Writes the regions and fills in the blanks. This is where marked buffers are detached. */
  write(): void {
    for (const [buffer, uses] of this.uses) {
      if (types.isSharedArrayBuffer(buffer)) {
        this.attachRegion(uses, 0, AttachmentKind.Shared, buffer);
        continue;
      }
      const moved = this.toMove.has(buffer) ? detach(buffer) : undefined;
      if ((moved ?? buffer).resizable) this.copyResizable(moved ?? buffer, uses);
      else if (moved) this.attachRegion(uses, 0, AttachmentKind.Moved, moved);
      else this.copyUsedParts(buffer, uses);
    }
  }

  private copyResizable(buffer: ArrayBuffer, uses: Use[]): void {
    this.beginRegion(Region.Resizable, uses, 0);
    this.writer.number(buffer.maxByteLength);
    this.writer.raw(new Uint8Array(buffer));
  }

  private copyUsedParts(buffer: ArrayBuffer, uses: Use[]): void {
    // An empty view at either end of a range belongs to it, as one on a whole buffer must.
    const joins = (use: Use, first: Use, end: number): boolean =>
      use.start < end || (use.start === end && (use.end === end || first.start === end));
    uses.sort((a, b) => a.start - b.start || a.end - b.end);
    for (let first = 0, next = 1; first < uses.length; first = next++) {
      let { end, alignment } = uses[first];
      for (; next < uses.length && joins(uses[next], uses[first], end); next++) {
        end = Math.max(end, uses[next].end);
        alignment = Math.max(alignment, uses[next].alignment);
      }
      const start = uses[first].start - (uses[first].start % alignment);
      this.copyRegion(uses.slice(first, next), start, new Uint8Array(buffer, start, end - start));
    }
  }

  private copyRegion(uses: Use[], start: number, bytes: Uint8Array): void {
    if (bytes.length <= MOST_INLINE_BYTES) {
      this.beginRegion(Region.Inline, uses, start);
      this.writer.raw(bytes);
      return;
    }
    this.attachRegion(uses, start, AttachmentKind.Copied, bytes);
  }

  private attachRegion(uses: Use[], start: number, kind: AttachmentKind, memory: ArrayBufferLike | Uint8Array): void {
    this.beginRegion(kind === AttachmentKind.Shared ? Region.Shared : Region.Moved, uses, start);
    this.writer.number(this.writer.attach(kind, memory));
  }

  private beginRegion(region: Region, uses: Use[], start: number): void {
    const { view, position } = this.writer;
    for (const use of uses) {
      view.setInt32(use.blank, position, true);
      view.setFloat64(use.blank + 4, use.start - start, true);
    }
    this.writer.byte(region);
  }
}

function readRegion(reader: Reader): ArrayBufferLike {
  const region = reader.byte() as Region;
  if (region === Region.Inline) return reader.raw().slice().buffer;
  if (region === Region.Resizable) {
    const maxByteLength = reader.number();
    const bytes = reader.raw();
    const buffer = new ArrayBuffer(bytes.length, { maxByteLength });
    new Uint8Array(buffer).set(bytes);
    return buffer;
  }
  const kind = region === Region.Shared ? AttachmentKind.Shared : AttachmentKind.Moved;
  return naturalise(native.takeAttachment(kind, reader.firstAttachment + reader.number()), region === Region.Shared);
}

/** `regions` holds the message's buffers that have been read, by position. */
export function readMemory(reader: Reader, regions: Map<number, ArrayBufferLike>): object {
  const name = reader.key();
  const position = reader.int();
  const offset = reader.float();
  let buffer = regions.get(position);
  if (!buffer) {
    const resume = reader.position;
    reader.position = reader.start + position;
    regions.set(position, (buffer = readRegion(reader)));
    reader.position = resume;
  }
  return name === WHOLE_BUFFER ? buffer : makeView(name, buffer, offset, reader.number());
}
