import { native } from '../native/connection';
import { incoming, outgoing } from '../native/mailbox';
import { AttachmentKind } from '../native/protocol';
import { recordAttachments, recordFirstAttachment, recordSize, recordStart } from '../native/records';
import { SHORT_STRING, Tag } from './format';

const incomingView = new DataView(incoming.buffer);

/** For one block of a shelf at a time. Making a buffer for each would cost more than reading a small one. */
const blockBytes = Buffer.allocUnsafeSlow(outgoing.length);
export const blockRoom = blockBytes.buffer;
const blockView = new DataView(blockRoom);

/** Property names recur, and V8 has to look up each new string before it can be used as one. */
const KEY_CACHE_SIZE = 1024;
const keyCache = new Array<string>(KEY_CACHE_SIZE).fill('');

/** Reads the bytes of one incoming message at a time. */
export class Reader {
  bytes: Buffer = incoming;
  view: DataView = incomingView;
  position = 0;
  /** Where the message begins in `bytes`. */
  start = 0;
  firstAttachment = 0;

  open(record: number): void {
    this.firstAttachment = recordFirstAttachment(record);
    if (recordSize(record) > 0) {
      this.start = recordStart(record);
    } else {
      const last = this.firstAttachment + recordAttachments(record) - 1;
      this.openBody(last);
    }
    this.position = this.start;
  }

  /** For bytes outside the mailbox: in a buffer, or in the attachment with that number. */
  openBody(source: ArrayBuffer | number): void {
    const body = typeof source === 'number' ? native.takeAttachment(AttachmentKind.Body, source) : source;
    this.bytes = body === blockRoom ? blockBytes : Buffer.from(body);
    this.view = body === blockRoom ? blockView : new DataView(body);
    this.position = this.start = 0;
  }

  close(): void {
    if (this.bytes === incoming) return;
    this.bytes = incoming;
    this.view = incomingView;
  }

  byte(): number {
    return this.bytes[this.position++];
  }

  /** For a first look, which needs no `close`. False if the message is not in the mailbox. */
  openInMailbox(record: number): boolean {
    this.position = recordStart(record);
    return recordSize(record) > 0;
  }

  atNumber(): boolean {
    const tag = this.bytes[this.position] as Tag;
    return tag === Tag.Int32 || tag === Tag.Float64;
  }

  /** Consumes the next tag if it is End. */
  atEnd(): boolean {
    if ((this.bytes[this.position] as Tag) !== Tag.End) return false;
    this.position++;
    return true;
  }

  int(): number {
    const value = this.view.getInt32(this.position, true);
    this.position += 4;
    return value;
  }

  /** Unsigned, so that no length leads back to bytes that have been read. */
  length(): number {
    return this.int() >>> 0;
  }

  float(): number {
    const value = this.view.getFloat64(this.position, true);
    this.position += 8;
    return value;
  }

  number(): number {
    return (this.byte() as Tag) === Tag.Int32 ? this.int() : this.float();
  }

  string(): string {
    return (this.byte() as Tag) === Tag.Latin1 ? this.latin1() : this.utf16();
  }

  latin1(): string {
    const length = this.length();
    // Joined strings of 13 characters or more are ropes, which V8 would have to flatten later.
    if (length > 12) return this.text('latin1', length);
    const { bytes, position } = this;
    this.position += length;
    let text = '';
    let at = position;
    for (; at + 4 <= position + length; at += 4) {
      text += String.fromCharCode(bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]);
    }
    for (; at < position + length; at++) text += String.fromCharCode(bytes[at]);
    return text;
  }

  utf16(): string {
    return this.text('utf16le', 2 * this.length());
  }

  utf8(): string {
    return this.text('utf8', this.length());
  }

  private text(encoding: BufferEncoding, size: number): string {
    this.position += size;
    return this.bytes.toString(encoding, this.position - size, this.position);
  }

  int64(): bigint {
    this.position += 8;
    return this.view.getBigInt64(this.position - 8, true);
  }

  key(): string {
    if ((this.byte() as Tag) !== Tag.Latin1) return this.utf16();
    const { bytes } = this;
    const length = this.view.getUint32(this.position, true);
    if (length > SHORT_STRING) return this.latin1();
    const at = this.position + 4;
    let hash = length;
    for (let i = 0; i < length; i++) hash = (hash * 31 + bytes[at + i]) & (KEY_CACHE_SIZE - 1);
    const cached = keyCache[hash];
    let same = cached.length === length;
    for (let i = 0; same && i < length; i++) same = cached.charCodeAt(i) === bytes[at + i];
    if (!same) return (keyCache[hash] = this.latin1());
    this.position = at + length;
    return cached;
  }

  raw(): Uint8Array {
    const length = this.number();
    this.position += length;
    return new Uint8Array(this.bytes.buffer, this.position - length, length);
  }
}
