import { LimitError } from '../errors/classes';
import type { Handle } from '../native/addon';
import type { AttachmentKind } from '../native/protocol';
import { SHORT_STRING, Tag } from './format';
import { LongStrings, encodingOf } from './long-strings';

const MOST_BYTES = 2 ** 31 - 1;
const NOT_LATIN1 = /[^\0-\xff]/;

type Attachment = [kind: AttachmentKind, value: ArrayBufferLike | Uint8Array | Handle];

const viewOf = (bytes: Buffer): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** Writes the bytes of a message into `home`, and into a buffer of its own once that is too small. */
export class Writer {
  bytes: Buffer;
  view: DataView;
  position = 0;
  /** The length of `bytes`, which V8 keeps as a double. */
  private room: number;
  attachments: Attachment[] = [];
  readonly longStrings = new LongStrings();
  private readonly homeView: DataView;

  constructor(private readonly home: Buffer) {
    this.bytes = home;
    this.room = home.length;
    this.view = this.homeView = viewOf(home);
  }

  reset(): void {
    this.position = 0;
    if (this.bytes !== this.home) {
      this.bytes = this.home;
      this.room = this.home.length;
      this.view = this.homeView;
      this.longStrings.truncate(0);
    }
    if (this.attachments.length > 0) this.attachments = [];
  }

  /** Returns where the next `count` bytes go. It may replace `bytes` and `view`. */
  claim(count: number): number {
    const start = this.position;
    if (start + count > this.room) this.grow(start + count);
    this.position = start + count;
    return start;
  }

  private grow(needed: number): void {
    if (needed > MOST_BYTES) {
      throw new LimitError(
        'A value may take 2 GiB to copy, not counting its buffers. Send it in parts, or in typed arrays',
      );
    }
    const slack = Math.min(needed, 4096);
    const larger = Buffer.allocUnsafeSlow(Math.min(Math.max(needed + slack, 2 * this.bytes.length), MOST_BYTES));
    this.longStrings.copyAround(this.bytes, larger, this.position);
    this.bytes = larger;
    this.room = larger.length;
    this.view = viewOf(larger);
  }

  byte(value: number): void {
    const at = this.claim(1);
    this.bytes[at] = value;
  }

  taggedByte(tag: number, value: number): void {
    const at = this.claim(2);
    this.bytes[at] = tag;
    this.bytes[at + 1] = value;
  }

  taggedInt(tag: number, value: number): void {
    const at = this.claim(5);
    this.bytes[at] = tag;
    this.view.setInt32(at + 1, value, true);
  }

  number(value: number): void {
    if ((value | 0) === value && (value !== 0 || 1 / value > 0)) {
      this.taggedInt(Tag.Int32, value | 0);
      return;
    }
    const at = this.claim(9);
    this.bytes[at] = Tag.Float64;
    this.view.setFloat64(at + 1, value, true);
  }

  bigint(value: bigint): void {
    if (BigInt.asIntN(64, value) === value) {
      this.byte(Tag.Int64);
      const at = this.claim(8);
      this.view.setBigInt64(at, value, true);
    } else {
      this.taggedByte(Tag.BigInt, value < 0n ? 1 : 0);
      this.string((value < 0n ? -value : value).toString(16));
    }
  }

  /** `blank` is four bytes that were claimed earlier. */
  fillWithPosition(blank: number): void {
    this.view.setInt32(blank, this.position, true);
  }

  /** As Latin-1 or UTF-16, V8's own forms: UTF-8 would be slower, and lose lone surrogates. */
  string(value: string): void {
    const { length } = value;
    if (length <= SHORT_STRING && this.shortString(value)) return;
    const wide = NOT_LATIN1.test(value);
    this.taggedInt(wide ? Tag.Utf16 : Tag.Latin1, length);
    const size = wide ? 2 * length : length;
    const at = this.claim(size);
    if (!this.longStrings.defer(at, size, value)) this.bytes.write(value, at, size, encodingOf(value, size));
  }

  private shortString(value: string): boolean {
    const { length } = value;
    const start = this.position;
    this.taggedInt(Tag.Latin1, length);
    const at = this.claim(length);
    const { bytes } = this;
    let allBits = 0;
    for (let i = 0; i < length; i++) {
      const code = value.charCodeAt(i);
      allBits |= code;
      bytes[at + i] = code;
    }
    if (allBits <= 0xff) return true;
    this.position = start;
    return false;
  }

  raw(source: Uint8Array): void {
    this.number(source.length);
    const at = this.claim(source.length);
    this.bytes.set(source, at);
  }

  /** Returns the attachment's index. */
  attach(kind: AttachmentKind, value: ArrayBufferLike | Uint8Array | Handle): number {
    return this.attachments.push([kind, value]) - 1;
  }
}
