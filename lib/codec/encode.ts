// Copies values as structuredClone does. docs/values.md lists the differences.
import { native } from '../native/connection';
import { setMessageSize } from '../native/fields';
import { outgoing } from '../native/mailbox';
import { AttachmentKind } from '../native/protocol';
import type { Cargo } from './cargo';
import { Tag } from './format';
import type { Path, Subject } from './path';
import { ValueWriter } from './value-writer';
import { Writer } from './writer';

export type { Subject } from './path';

const NO_BYTES = Buffer.alloc(0);
/** The home of one message at a time that is written aside. Making a buffer for each costs more than a short one. */
const ASIDE = Buffer.allocUnsafeSlow(2 ** 15);
/** They always fit the mailbox. */
const MOST_NUMBERS = 64;

/** One outgoing message at a time: `begin`, write, `commit`, and in any case `end`. */
export class Encoder {
  private readonly writer: Writer;
  private readonly values: ValueWriter;
  private readonly cargo: Cargo;
  private readonly path: Path;
  /** Where the position of the end of the latest value in a series goes, or -1. */
  private apartAt = -1;
  private busy = false;

  private static readonly usual = new Encoder(outgoing);
  private static aside: Encoder | undefined;

  private constructor(home: Buffer) {
    this.writer = new Writer(home);
    this.values = new ValueWriter(this.writer);
    this.cargo = this.values.cargo;
    this.path = this.values.path;
  }

  static begin(subject: Subject, root: string): Encoder {
    // A getter that starts a task comes here while the mailbox holds half a message.
    return (Encoder.usual.busy ? new Encoder(NO_BYTES) : Encoder.usual).open(subject, root);
  }

  /** For a message that stays open while other code runs. */
  static beginAside(subject: Subject, root: string): Encoder {
    const aside = (Encoder.aside ??= new Encoder(ASIDE));
    return (aside.busy ? new Encoder(NO_BYTES) : aside).open(subject, root);
  }

  /** The commonest messages have only numbers, and need nothing but the writer. False if this is none. */
  static sendNumbers(list: readonly unknown[]): boolean {
    const { busy, writer } = Encoder.usual;
    if (busy || list.length > MOST_NUMBERS) return false;
    for (let i = 0; i < list.length; i++) if (typeof list[i] !== 'number') return false;
    writer.taggedInt(Tag.Array, list.length);
    for (let i = 0; i < list.length; i++) writer.number(list[i] as number);
    setMessageSize(writer.position);
    writer.position = 0;
    return true;
  }

  static sendNumber(value: unknown): boolean {
    const { busy, writer } = Encoder.usual;
    if (busy || typeof value !== 'number') return false;
    writer.number(value);
    setMessageSize(writer.position);
    writer.position = 0;
    return true;
  }

  private open(subject: Subject, root: string): this {
    this.busy = true;
    this.path.subject = subject;
    this.path.root = root;
    return this;
  }

  /** Committing will take buffers or ports away from the caller. */
  get moves(): boolean {
    return this.cargo.moves;
  }

  /** The message may refer to something that other threads see too. */
  get shares(): boolean {
    return this.cargo.shares;
  }

  /** Of the buffers and views that are not shared. */
  get copiedBytes(): number {
    return this.cargo.copiedBytes;
  }

  /** Of the message so far, without its attachments. */
  get size(): number {
    return this.writer.position;
  }

  /** Puts the message in the mailbox, for the next call to the addon. */
  commit(): void {
    const { writer } = this;
    this.values.conclude();
    if (this.shares) this.pack();
    let { bytes } = writer;
    if (bytes === ASIDE) {
      bytes = Encoder.usual.busy ? Buffer.allocUnsafeSlow(writer.position) : outgoing;
      ASIDE.copy(bytes, 0, 0, writer.position);
    }
    const fits = bytes === outgoing;
    if (!fits) writer.longStrings.write(bytes);
    if (!fits) writer.attach(AttachmentKind.Body, bytes.buffer);
    setMessageSize(fits ? writer.position : 0);
    const { attachments } = writer;
    for (let i = 0; i < attachments.length; i++) native.attach(attachments[i][0], attachments[i][1]);
  }

  /** Writes what the values so far have left for later. */
  private pack(): void {
    this.cargo.pack();
    if (this.apartAt >= 0) this.writer.fillWithPosition(this.apartAt);
    this.apartAt = -1;
  }

  end(): void {
    this.writer.reset();
    this.values.reset();
    this.cargo.end();
    this.apartAt = -1;
    this.busy = false;
  }

  /** A list of arguments. `extra` more are to follow. */
  list(values: readonly unknown[], depth: number, extra = 0): void {
    this.writer.taggedInt(Tag.Array, values.length + extra);
    for (let i = 0; i < values.length; i++) {
      this.path.steps[depth] = i;
      this.values.outermost(values[i], depth + 1);
    }
  }

  value(value: unknown, depth: number): void {
    this.values.outermost(value, depth);
  }

  /** A value that errors call by another name. */
  named(root: string, value: unknown): void {
    this.path.root = root;
    this.value(value, 0);
  }

  /** One of a series of values, each copied as if it were a message of its own. One that `moves` has to be the last. */
  apart(value: unknown, index?: number): void {
    if (index !== undefined) this.path.steps[0] = index;
    const depth = index === undefined ? 0 : 1;
    if (typeof value !== 'object' || value === null) {
      this.value(value, depth);
      return;
    }
    this.writer.byte(Tag.Apart);
    this.apartAt = this.writer.claim(Int32Array.BYTES_PER_ELEMENT);
    this.value(value, depth);
    this.values.conclude();
    if (!this.moves) this.pack();
  }

  commitSeries(): void {
    this.pack();
    this.writer.byte(Tag.End);
    this.commit();
  }
}
