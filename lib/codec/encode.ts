// Copies values as structuredClone does. docs/values.md lists the differences.
import { types } from 'node:util';
import { LimitError, withCode } from '../errors/classes';
import { structuredClone } from '../host/sandbox';
import type { Handle } from '../native/addon';
import { native } from '../native/connection';
import { setMessageSize } from '../native/fields';
import { outgoing } from '../native/mailbox';
import { AttachmentKind } from '../native/protocol';
import { classOfError } from './error-classes';
import { MOST_DEPTH, Tag } from './format';
import { MemoryPlan, isDetached, markedToMove } from './memory';
import { EntryStep, showPath, type Step } from './path';
import { Parcel, isCloneable, isTransferable } from './platform';
import { toReference, type Referable } from './references';
import { SeenObjects } from './seen-objects';
import { Writer } from './writer';

/** Says what a message is, for errors. */
export interface Subject {
  readonly name: string;
  /** Its readers write their results into its arrays, so a copy would lose them. */
  readonly needsSharedArrays?: boolean;
}

const BOUND_TO_THREAD = ['Future', 'TaskHandle', 'DebugScheduler', 'Stream'];

const NO_BYTES = Buffer.alloc(0);

const tagOf = (value: object): string => Object.prototype.toString.call(value).slice('[object '.length, -1);

/** Object.getPrototypeOf would be a call into V8's runtime. Iterators have this constructor too, but also a tag. */
const isPlain = (value: object): boolean => value.constructor === Object && !(Symbol.toStringTag in value);

function unbox(value: object): unknown {
  if (types.isNumberObject(value)) return Number.prototype.valueOf.call(value);
  if (types.isStringObject(value)) return String.prototype.valueOf.call(value);
  if (types.isBooleanObject(value)) return Boolean.prototype.valueOf.call(value);
  return types.isSymbolObject(value) ? value.valueOf() : BigInt.prototype.valueOf.call(value);
}

/** For an object with a Symbol.toStringTag. An ordinary one is a user's, with nothing hidden inside. */
function classify(value: object): 'ordinary' | 'platform' | 'refused' {
  try {
    return tagOf(structuredClone(value)) === 'Object' ? 'ordinary' : 'platform';
  } catch (error) {
    // If only a property is at fault, encoding the properties finds out which.
    const { message } = error as Error;
    const hasBadProperty =
      !types.isPromise(value) && Object.keys(value).length > 0 && !/transfer|unsupported type/i.test(message);
    return hasBadProperty ? 'ordinary' : 'refused';
  }
}

export function notShared(where: string): TypeError {
  const message = `${where} is an array that is not shared, so what a body writes to it would be lost. Pass sharedCopy(array)`;
  return withCode(new TypeError(message), 'ERR_NOT_SHARED');
}

/** One outgoing message at a time: `begin`, write, `commit`, and in any case `end`. */
export class Encoder {
  /** Of the buffers and views that are not shared. Undefined if there is none. */
  copiedBytes: number | undefined = undefined;
  private readonly writer: Writer;
  private readonly seen = new SeenObjects();
  private readonly path: Step[] = [];
  private memory: MemoryPlan | undefined = undefined;
  private parcel: Parcel | undefined = undefined;
  private toRelease: Handle[] | undefined = undefined;
  /** Where the position of the end of the latest value in a series goes, or -1. */
  private apartAt = -1;
  private subject: Subject = { name: '' };
  private root = '';
  private busy = false;

  private static readonly usual = new Encoder(outgoing);

  private constructor(home: Buffer) {
    this.writer = new Writer(home);
  }

  static begin(subject: Subject, root: string): Encoder {
    // A getter that starts a task comes here while the mailbox holds half a message.
    const encoder = Encoder.usual.busy ? new Encoder(NO_BYTES) : Encoder.usual;
    encoder.busy = true;
    encoder.subject = subject;
    encoder.root = root;
    return encoder;
  }

  /** For a message that stays open while other code runs. */
  static beginAside(subject: Subject, root: string): Encoder {
    return Object.assign(new Encoder(NO_BYTES), { subject, root });
  }

  /** Committing will take buffers or ports away from the caller. */
  get moves(): boolean {
    return this.memory?.moves === true || this.parcel?.moves === true;
  }

  /** The message may refer to something that other threads see too. */
  get shares(): boolean {
    return this.memory !== undefined || this.writer.attachments.length > 0;
  }

  /** Of the message so far, without its attachments. */
  get size(): number {
    return this.writer.position;
  }

  /** Puts the message in the mailbox, for the next call to the addon. */
  commit(): void {
    const { writer } = this;
    if (this.shares) this.pack();
    const fits = writer.bytes === outgoing;
    if (!fits) writer.longStrings.write(writer.bytes);
    if (!fits) writer.attach(AttachmentKind.Body, writer.bytes.buffer);
    setMessageSize(fits ? writer.position : 0);
    const { attachments } = writer;
    for (let i = 0; i < attachments.length; i++) native.attach(attachments[i][0], attachments[i][1]);
  }

  /** Writes what the values so far have left for later. The parcel is first, since Node may yet refuse it. */
  private pack(): void {
    this.parcel?.post();
    this.memory?.write();
    this.parcel = this.memory = undefined;
    if (this.apartAt >= 0) this.writer.view.setInt32(this.apartAt, this.writer.position, true);
    this.apartAt = -1;
  }

  end(): void {
    this.writer.reset();
    if (this.seen.count > 0) this.seen.truncate(0);
    if (this.toRelease) for (const handle of this.toRelease) native.release(handle);
    this.memory = this.parcel = this.toRelease = undefined;
    this.apartAt = -1;
    this.copiedBytes = undefined;
    this.busy = false;
  }

  /** The elements of a list of arguments, or of any array known to be dense. `extra` more are to follow. */
  list(values: readonly unknown[], depth: number, extra = 0): void {
    this.writer.taggedInt(Tag.Array, values.length + extra);
    for (let i = 0; i < values.length; i++) this.child(i, values[i], depth);
  }

  /** A value that errors call by another name. */
  named(root: string, value: unknown): void {
    this.root = root;
    this.value(value, 0);
  }

  /** One of a series of values, each copied as if it were a message of its own. One that `moves` has to be the last. */
  apart(value: unknown, index?: number): void {
    if (index !== undefined) this.path[0] = index;
    const depth = index === undefined ? 0 : 1;
    if (typeof value !== 'object' || value === null) {
      this.value(value, depth);
      return;
    }
    this.writer.byte(Tag.Apart);
    this.apartAt = this.writer.claim(Int32Array.BYTES_PER_ELEMENT);
    this.object(value, depth);
    this.seen.truncate(0);
    if (!this.moves) this.pack();
  }

  commitSeries(): void {
    this.pack();
    this.writer.byte(Tag.End);
    this.commit();
  }

  value(value: unknown, depth: number): void {
    const { writer } = this;
    if (typeof value === 'number') writer.number(value);
    else if (typeof value === 'string') writer.string(value);
    else if (typeof value === 'boolean') writer.byte(value ? Tag.True : Tag.False);
    else if (value === undefined) writer.byte(Tag.Undefined);
    else if (value === null) writer.byte(Tag.Null);
    else if (typeof value === 'object') this.object(value, depth);
    else if (typeof value === 'bigint') this.bigint(value);
    else if (typeof value === 'symbol') throw this.refuse('a symbol', 'Send a string instead', depth);
    else throw this.refuse('a function', 'Send data, or a task declared with task()', depth);
  }

  private child(step: Step, value: unknown, depth: number): void {
    if (typeof value === 'number') {
      this.writer.number(value);
      return;
    }
    this.path[depth] = step;
    this.value(value, depth + 1);
  }

  private bigint(value: bigint): void {
    if (BigInt.asIntN(64, value) === value) {
      this.writer.byte(Tag.Int64);
      const at = this.writer.claim(8);
      this.writer.view.setBigInt64(at, value, true);
      return;
    }
    this.writer.byte(Tag.BigInt);
    this.writer.byte(value < 0n ? 1 : 0);
    this.writer.string((value < 0n ? -value : value).toString(16));
  }

  private object(value: object, depth: number): void {
    const number = this.seen.numberOrAdd(value);
    if (number >= 0) {
      this.writer.taggedInt(Tag.Seen, number);
      return;
    }
    if (depth > MOST_DEPTH) {
      throw new LimitError(`${this.where(depth)} is nested more than ${MOST_DEPTH} deep. Flatten it into an array`);
    }
    if (types.isProxy(value)) throw this.refuse('a Proxy', 'Send a plain copy of its data', depth);
    if (Array.isArray(value)) this.array(value, depth);
    else if (isPlain(value)) this.plainObject(value, depth);
    else this.instance(value, depth);
  }

  private plainObject(value: object, depth: number): void {
    this.writer.byte(Tag.Object);
    this.properties(value, depth);
  }

  private properties(value: object, depth: number): void {
    // V8 compiles this form to a walk over the fields, with no list of keys and no look-up.
    for (const key in value) {
      if (!Object.prototype.hasOwnProperty.call(value, key)) continue;
      this.writer.string(key);
      this.child(key, (value as Record<string, unknown>)[key], depth);
    }
    this.writer.byte(Tag.End);
  }

  private array(value: unknown[], depth: number): void {
    const { length } = value;
    let dense = true;
    for (let i = 0; dense && i < length; i++) dense = i in value;
    // Object.keys would make a string of every index.
    const elements = dense ? Object.values(value) : undefined;
    if (elements?.length === length) {
      this.list(elements, depth);
      return;
    }
    this.writer.byte(Tag.SparseArray);
    this.writer.number(length);
    this.properties(value, depth);
  }

  private instance(value: object, depth: number): void {
    if (ArrayBuffer.isView(value)) this.memoryOf(value, value.buffer, depth).addView(value);
    else if (toReference in value) this.reference(value as Referable, depth);
    else if (Object.getPrototypeOf(value) === Object.prototype) this.plainObject(value, depth);
    else if (value instanceof Error) this.error(value, depth);
    else if (isCloneable(value) || isTransferable(value)) this.platformObject(value, depth);
    else if (tagOf(value) === 'Object') this.plainObject(value, depth);
    else this.builtIn(value, depth);
  }

  private builtIn(value: object, depth: number): void {
    const { writer } = this;
    if (types.isAnyArrayBuffer(value)) {
      this.memoryOf(value, value, depth).addBuffer(value);
    } else if (types.isDate(value)) {
      writer.byte(Tag.Date);
      writer.number(Date.prototype.getTime.call(value));
    } else if (types.isMap(value)) {
      this.map(value, depth);
    } else if (types.isSet(value)) {
      this.set(value, depth);
    } else if (types.isRegExp(value)) {
      writer.byte(Tag.RegExp);
      writer.string(value.source);
      writer.string(value.flags);
    } else if (types.isNativeError(value) || tagOf(value) === 'DOMException') {
      this.error(value as Error, depth);
    } else if (types.isBoxedPrimitive(value)) {
      writer.byte(Tag.Boxed);
      this.value(unbox(value), depth);
    } else {
      this.taggedObject(value, depth);
    }
  }

  private taggedObject(value: object, depth: number): void {
    const kind = BOUND_TO_THREAD.includes(tagOf(value)) ? 'refused' : classify(value);
    if (kind === 'refused') {
      const fix =
        'then' in value ? 'Await it first, or pass a Future as an argument of its own' : 'Send the data that it holds';
      throw this.refuse(`an instance of ${tagOf(value)}`, fix, depth);
    }
    if (kind === 'ordinary') this.plainObject(value, depth);
    else this.platformObject(value, depth);
  }

  private platformObject(value: object, depth: number): void {
    if (isTransferable(value) && !markedToMove.has(value)) {
      throw this.refuse(`a ${value.constructor.name}`, 'Move it, by listing it in transfer()', depth);
    }
    if (!this.parcel) (this.toRelease ??= []).push((this.parcel = new Parcel(this.writer)).ticket);
    this.parcel.add(value);
  }

  private map(value: Map<unknown, unknown>, depth: number): void {
    this.writer.byte(Tag.Map);
    let index = 0;
    for (const [key, entry] of [...Map.prototype.entries.call(value)]) {
      this.child(new EntryStep('keys', index), key, depth);
      this.child(new EntryStep('values', index++), entry, depth);
    }
    this.writer.byte(Tag.End);
  }

  private set(value: Set<unknown>, depth: number): void {
    this.writer.byte(Tag.Set);
    let index = 0;
    for (const member of [...Set.prototype.values.call(value)])
      this.child(new EntryStep('values', index++), member, depth);
    this.writer.byte(Tag.End);
  }

  private error(error: Error, depth: number): void {
    const { writer } = this;
    const { name, message } = error as { name: unknown; message: unknown };
    writer.taggedInt(Tag.Error, classOfError(error));
    writer.string(typeof name === 'string' ? name : 'Error');
    writer.string(typeof message === 'string' ? message : '');
    for (const key of Object.getOwnPropertyNames(error)) {
      const { position } = writer;
      const seen = this.seen.count;
      const inParcel = this.parcel?.objects.length ?? 0;
      try {
        writer.string(key);
        writer.byte(Object.prototype.propertyIsEnumerable.call(error, key) ? 1 : 0);
        this.child(key, Reflect.get(error, key), depth);
      } catch {
        // The error matters more than one of its fields.
        writer.position = position;
        writer.longStrings.truncate(position);
        this.seen.truncate(seen);
        this.memory?.truncate(position);
        this.parcel?.objects.splice(inParcel);
      }
    }
    writer.byte(Tag.End);
  }

  private memoryOf({ byteLength }: { byteLength: number }, buffer: ArrayBufferLike, depth: number): MemoryPlan {
    if (isDetached(buffer)) throw this.refuse('memory that has been transferred', 'Transfer a buffer only once', depth);
    if (!types.isSharedArrayBuffer(buffer)) {
      if (this.subject.needsSharedArrays) throw notShared(this.where(depth));
      this.copiedBytes = (this.copiedBytes ?? 0) + byteLength;
    }
    this.writer.byte(Tag.Memory);
    return (this.memory ??= new MemoryPlan(this.writer));
  }

  private reference(value: Referable, depth: number): void {
    const { kind, handle, handsOver, data } = value[toReference]();
    if (handsOver) (this.toRelease ??= []).push(handle as Handle);
    this.writer.taggedInt(Tag.Reference, kind);
    this.writer.number(handle === undefined ? -1 : this.writer.attach(AttachmentKind.Object, handle));
    this.value(data, depth);
  }

  private where(depth: number): string {
    return `${this.root}${showPath(this.path.slice(0, depth))} of "${this.subject.name}"`;
  }

  private refuse(what: string, fix: string, depth: number): TypeError {
    const message = `${this.where(depth)} is ${what}, which cannot be copied to another thread. ${fix}`;
    return withCode(new TypeError(message), 'ERR_NOT_COPYABLE');
  }
}
