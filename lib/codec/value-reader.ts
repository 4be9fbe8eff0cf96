// Reads values from one message. It runs none of the user's code, so the mailbox cannot change under it.
import { NO_HANDLE } from '../native/addon';
import { native } from '../native/connection';
import { AttachmentKind } from '../native/protocol';
import { makeError } from './error-classes';
import { Tag, damaged } from './format';
import { Gap, closeGaps, definedKeys } from './gaps';
import { MadeObjects } from './made-objects';
import { readMemory } from './memory';
import { Reader } from './reader';
import { revivers } from './references';
import { fetchParcel } from './relay';
import { Shape, defineField } from './shape';
import { TextReader } from './text';
import { Saved, Unfinished } from './unfinished';
import { makeWebObject } from './web-objects';

const MOST_ALLOCATED_HOLES = 1024;
const LONGEST_ARRAY = 2 ** 32 - 1;
const ZEROS: unknown[] = Array.from('0'.repeat(16), Number);

/** An object that the message names and has not made, so that it has no gaps. */
class Borrowed {
  value: unknown = undefined;
}

/** V8 allocates every hole of a new array, up to 256 MiB of them, unless the array has once been longer than that. */
function holes(length: number): unknown[] {
  if (length <= MOST_ALLOCATED_HOLES) return new Array<unknown>(length);
  const result = new Array<unknown>(LONGEST_ARRAY);
  result.length = length;
  return result;
}

/** What the readers of a message, and of the shelves that it names, have in common. */
export const decoding = {
  unfinished: undefined as Unfinished | undefined,
  /** How many references are being revived. */
  references: 0,
};

export class ValueReader {
  readonly reader = new Reader();
  private readonly text = new TextReader(this.reader);
  private readonly made = new MadeObjects();
  private shapes: Shape[] | undefined = undefined;
  private later: Gap[] | undefined = undefined;
  private regions: Map<number, ArrayBufferLike> | undefined = undefined;
  private parcel: object[] | undefined = undefined;

  /** A value that is in no object, with all that was left for later. */
  outermost(): unknown {
    const first = this.made.count;
    const value = this.value();
    if (this.later) this.readLater(this.later, first);
    return value;
  }

  private readLater(queue: Gap[], firstObject: number): void {
    for (const gap of queue) gap.fill(this.value());
    this.later = undefined;
    for (const object of this.objectsFrom(firstObject)) {
      closeGaps(object instanceof Saved ? object.parts : object);
    }
  }

  private objectsFrom(first: number): object[] {
    return this.made.from(first).filter((object) => !(object instanceof Borrowed));
  }

  /** What follows shares nothing with the values so far. */
  conclude(): void {
    if (decoding.unfinished) this.handOverObjects(decoding.unfinished);
    this.reset();
  }

  reset(): void {
    this.made.clear();
    this.shapes = this.later = this.regions = this.parcel = undefined;
    this.text.reset();
  }

  private handOverObjects(unfinished: Unfinished): void {
    unfinished.addObjects(() => this.objectsFrom(0));
  }

  remember<T extends object>(object: T): T {
    this.made.add(object);
    return object;
  }

  /** It is too large for V8 to copy into the reader of each shape, which keeps those quick to compile. */
  value(): unknown {
    const { reader } = this;
    const tag = reader.byte() as Tag;
    switch (tag) {
      case Tag.Int32:
        return reader.int();
      case Tag.Text:
        return this.text.next();
      case Tag.SameText:
        return this.text.kept();
      case Tag.KeptText:
        return this.text.nextToKeep();
      case Tag.Shaped:
        return (this.shapes as Shape[])[reader.int()].read(this);
      case Tag.Array:
        return this.array();
      case Tag.Float64:
        return reader.float();
      case Tag.Undefined:
        return undefined;
      case Tag.Null:
        return null;
      case Tag.False:
        return false;
      case Tag.True:
        return true;
      case Tag.NewText:
        return this.text.firstOfRun();
      case Tag.NewShape:
        return this.firstOfShape();
      case Tag.Latin1:
        return reader.latin1();
      case Tag.Utf16:
        return reader.utf16();
      case Tag.Utf8:
        return reader.utf8();
      case Tag.Int64:
        return reader.int64();
      case Tag.BigInt:
        return (reader.byte() ? -1n : 1n) * BigInt(`0x${reader.string()}`);
      case Tag.Seen:
        return this.seenAgain();
      case Tag.Object:
        return this.properties(this.remember({}));
      case Tag.Later:
        return this.gapForLater();
      case Tag.SparseArray:
        return this.properties(this.remember(holes(reader.number())));
      case Tag.Map:
        return this.map();
      case Tag.Set:
        return this.set();
      case Tag.Date:
        return this.remember(new Date(reader.number()));
      case Tag.RegExp:
        return this.remember(new RegExp(reader.string(), reader.string()));
      case Tag.Boxed:
        return this.remember(Object(this.value()) as object);
      case Tag.Error:
        return this.definedFields(this.remember(makeError(reader.int(), reader.string(), reader.string())));
      case Tag.Memory:
        return this.remember(readMemory(reader, (this.regions ??= new Map<number, ArrayBufferLike>())));
      case Tag.Web:
        return this.remember(makeWebObject(reader.byte(), reader.string()));
      case Tag.Instance:
        return this.instance();
      case Tag.Saved:
        return this.saved();
      case Tag.Reference:
        return this.reference();
      case Tag.Platform:
        return this.platformObject();
      default:
        throw damaged(`the unknown tag ${tag}`);
    }
  }

  private seenAgain(): unknown {
    const object = this.made.at(this.reader.int());
    return object instanceof Borrowed ? object.value : object;
  }

  private gapForLater(): Gap {
    const gap = new Gap();
    (this.later ??= []).push(gap);
    return gap;
  }

  private firstOfShape(): object {
    const shape = Shape.readDefinition(this.reader);
    if (this.shapes === undefined) this.shapes = [shape];
    else this.shapes.push(shape);
    return shape.read(this);
  }

  /** Not `new Array`, which V8 takes to have holes. And a short one that is pushed to would get room for 17. */
  private array(): unknown[] {
    const length = this.reader.length();
    if (length > ZEROS.length) return this.longArray(length);
    const result = this.remember(ZEROS.slice(0, length));
    for (let i = 0; i < length; i++) result[i] = this.value();
    return result;
  }

  private longArray(length: number): unknown[] {
    const result = this.remember<unknown[]>([]);
    while (result.length < length) result.push(this.value());
    return result;
  }

  private properties(object: object): object {
    const { reader } = this;
    while (!reader.atEnd()) {
      const key = reader.key();
      if (key === '__proto__') defineField(object, key, this.value(), true);
      else (object as Record<string, unknown>)[key] = this.value();
    }
    return object;
  }

  private definedFields(object: object): object {
    const { reader } = this;
    if (reader.atEnd()) return object;
    const keys: string[] = [];
    definedKeys.set(object, keys);
    do {
      const key = reader.key();
      const isEnumerable = reader.byte() === 1;
      defineField(object, key, this.value(), isEnumerable);
      keys.push(key);
    } while (!reader.atEnd());
    return object;
  }

  private map(): Map<unknown, unknown> {
    const result = this.remember(new Map<unknown, unknown>());
    while (!this.reader.atEnd()) result.set(this.value(), this.value());
    return result;
  }

  private set(): Set<unknown> {
    const result = this.remember(new Set<unknown>());
    while (!this.reader.atEnd()) result.add(this.value());
    return result;
  }

  private instance(): object {
    const classId = this.reader.int();
    const object = this.definedFields(this.value() as object);
    (decoding.unfinished ??= new Unfinished()).addInstance(object, classId);
    return object;
  }

  private saved(): Saved {
    const saved = this.remember(new Saved(this.reader.int()));
    (decoding.unfinished ??= new Unfinished()).addSaved(saved);
    saved.parts.push(this.value(), this.value());
    return saved;
  }

  private platformObject(): object {
    const index = this.reader.int();
    const id = this.reader.number();
    return (this.remember(new Borrowed()).value = (this.parcel ??= fetchParcel(id))[index]);
  }

  private reference(): unknown {
    const { reader } = this;
    const revive = revivers[reader.int()];
    const index = reader.number();
    const handle = index < 0 ? NO_HANDLE : native.takeAttachment(AttachmentKind.Object, reader.firstAttachment + index);
    // Its number comes before those of the objects in its data.
    const borrowed = this.remember(new Borrowed());
    const data = this.value();
    decoding.references++;
    try {
      return (borrowed.value = revive(handle, data));
    } finally {
      decoding.references--;
    }
  }
}
