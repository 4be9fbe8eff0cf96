// Walks a value and writes its primitives, plain objects and arrays. instances.ts has all other objects.
import { types } from 'node:util';
import { arrayBehind } from '../host/top-level';
import { Cargo } from './cargo';
import { classOf, type Class } from './classes';
import { Tag } from './format';
import { checkInstance, writeInstance } from './instances';
import { Path, type Step } from './path';
import { SeenObjects } from './seen-objects';
import type { Shape } from './shape';
import { NO_KEYS, layoutOf, layoutOfPlain, type Layout } from './shape-tree';
import { TextWriter } from './text';
import type { Writer } from './writer';

/** What lies deeper is written later, from an empty stack. Few real values have so many levels. */
const LEVELS_AT_ONCE = 200;
/** Up to this length it is cheaper to list an array's keys than its values. */
const SHORT_ARRAY = 8;
const INDEX_KEYS = Object.keys(Array.from({ length: SHORT_ARRAY }));

const { isProxy } = types;

/** The elements of an array that has no holes and no named properties. */
function elementsOf(array: unknown[]): unknown[] | undefined {
  const { length } = array;
  if (length <= SHORT_ARRAY) {
    const keys = Object.keys(array);
    return keys.length === length && (length === 0 || keys[length - 1] === INDEX_KEYS[length - 1]) ? array : undefined;
  }
  for (let i = 0; i < length; i++) if (!(i in array)) return undefined;
  const elements = Object.values(array);
  return elements.length === length ? elements : undefined;
}

export class ValueWriter {
  readonly path = new Path();
  readonly cargo: Cargo;
  private readonly text: TextWriter;
  private readonly seen = new SeenObjects();
  /** Stands for the shapes that have been defined, and is replaced to forget them. */
  private message: object | undefined = undefined;
  private shapes = 0;
  private mostDepth = LEVELS_AT_ONCE;
  private later: [value: object, steps: Step[]][] | undefined = undefined;

  constructor(readonly writer: Writer) {
    this.cargo = new Cargo(writer, this.path);
    this.text = new TextWriter(writer);
  }

  /** A value that is in no object. Native tasks can read such strings. */
  outermost(value: unknown, depth: number): void {
    if (typeof value === 'number') {
      this.writer.number(value);
    } else if (typeof value === 'string') {
      this.writer.string(value);
    } else {
      this.other(value, depth);
      if (this.later) this.writeLater(this.later);
    }
  }

  private writeLater(queue: [value: object, steps: Step[]][]): void {
    for (const [value, steps] of queue) {
      this.path.steps = steps;
      this.object(value, steps.length);
    }
    this.later = undefined;
  }

  /** A value inside the object at `depth`. */
  child(step: Step, value: unknown, depth: number): void {
    if (typeof value === 'number') {
      this.writer.number(value);
    } else if (typeof value === 'string') {
      this.text.add(value);
    } else {
      this.path.steps[depth] = step;
      this.other(value, depth + 1);
    }
  }

  /** A value that the reader needs at once, so its first levels are never left for later. */
  detail(value: unknown, depth: number): void {
    if (typeof value === 'number') this.writer.number(value);
    else if (typeof value === 'string') this.writer.string(value);
    else this.otherAtOnce(value, depth);
  }

  private otherAtOnce(value: unknown, depth: number): void {
    this.mostDepth += LEVELS_AT_ONCE;
    try {
      this.other(value, depth);
    } finally {
      this.mostDepth -= LEVELS_AT_ONCE;
    }
  }

  /** A value that is neither a number nor a string. */
  other(value: unknown, depth: number): void {
    const { writer } = this;
    if (value === null) writer.byte(Tag.Null);
    else if (typeof value === 'object') this.object(value, depth);
    else if (typeof value === 'boolean') writer.byte(value ? Tag.True : Tag.False);
    else if (value === undefined) writer.byte(Tag.Undefined);
    else if (typeof value === 'bigint') writer.bigint(value);
    else if (typeof value === 'symbol') throw this.path.refuse('a symbol', 'Send a string instead', depth);
    else throw this.path.refuse('a function', 'Send data, or a task declared with task()', depth);
  }

  private object(value: object, depth: number): void {
    if (depth > this.mostDepth) {
      this.writer.byte(Tag.Later);
      (this.later ??= []).push([value, this.path.beginning()]);
      return;
    }
    const number = this.seen.numberOrAdd(value);
    if (number >= 0) {
      this.writer.taggedInt(Tag.Seen, number);
      return;
    }
    if (isProxy(value)) this.proxy(value, depth);
    else if (Array.isArray(value) && value.constructor === Array) this.array(value, depth);
    else this.byPrototype(value, Object.getPrototypeOf(value) as object | null, depth);
  }

  private proxy(value: object, depth: number): void {
    const array = arrayBehind(value);
    if (!array) throw this.path.refuse('a Proxy', 'Send a plain copy of its data', depth);
    this.cargo.addView(array, depth);
  }

  private byPrototype(value: object, prototype: object | null, depth: number): void {
    if (prototype === Object.prototype || prototype === null) {
      const layout = layoutOfPlain(value);
      if (layout === NO_KEYS && Symbol.toStringTag in value) {
        throw this.path.refuse(`the object ${String(value[Symbol.toStringTag])}`, 'Send the data that it holds', depth);
      }
      this.fields(value, layout, depth);
      return;
    }
    const type = classOf(prototype);
    if (type.isOrdinary && !type.copyable && !Array.isArray(value)) {
      this.asPlainData(value, type, depth);
    } else {
      writeInstance(this, value, type, depth);
    }
  }

  /** Throws if that would lose more than methods. */
  asPlainData(instance: object, type: Class, depth: number): void {
    const layout = type.hasEnumerableMembers ? layoutOf(instance) : layoutOfPlain(instance);
    checkInstance(this.path, instance, type, layout !== NO_KEYS, depth);
    this.fields(instance, layout, depth, !type.hasEnumerableMembers);
  }

  /** As a plain object. */
  fields(value: object, layout: Layout, depth: number, inheritsNoKey = true): void {
    if (Array.isArray(layout)) {
      this.writer.byte(Tag.Object);
      this.properties(value, layout, depth);
    } else {
      this.shaped(value, layout, depth, inheritsNoKey);
    }
  }

  private shaped(value: object, shape: Shape, depth: number, inheritsNoKey: boolean): void {
    const { writer } = this;
    if (shape.message === (this.message ??= {})) {
      writer.taggedInt(Tag.Shaped, shape.number);
    } else {
      shape.message = this.message;
      shape.number = this.shapes++;
      writer.byte(Tag.NewShape);
      shape.writeDefinition(writer);
    }
    const { keys } = shape;
    const fields = value as Record<string, unknown>;
    let index = 0;
    // In such a loop V8 reads a field by its position. A getter may change the keys, and the shape's then stand.
    if (inheritsNoKey) {
      for (const key in fields) {
        if (key !== keys[index]) break;
        index++;
        this.child(key, fields[key], depth);
      }
    }
    for (; index < keys.length; index++) this.child(keys[index], fields[keys[index]], depth);
  }

  private properties(value: object, keys: string[], depth: number): void {
    for (const key of keys) {
      this.writer.string(key);
      this.child(key, (value as Record<string, unknown>)[key], depth);
    }
    this.writer.byte(Tag.End);
  }

  array(value: unknown[], depth: number): void {
    const elements = elementsOf(value);
    if (elements) {
      const { length } = elements;
      this.writer.taggedInt(Tag.Array, length);
      for (let i = 0; i < length; i++) this.child(i, elements[i], depth);
    } else {
      this.writer.byte(Tag.SparseArray);
      this.writer.number(value.length);
      this.properties(value, Object.keys(value), depth);
    }
  }

  /** If `write` throws, the message is left as it was before. */
  attempt(write: () => void): void {
    const { writer, text, shapes } = this;
    const { position } = writer;
    const { count } = this.seen;
    const queued = this.later?.length ?? 0;
    const forgetText = text.mark();
    const forgetCargo = this.cargo.mark();
    try {
      write();
    } catch {
      writer.position = position;
      writer.longStrings.truncate(position);
      this.seen.truncate(count);
      this.later?.splice(queued);
      this.message = undefined;
      this.shapes = shapes;
      forgetText();
      forgetCargo();
    }
  }

  /** Writes the last of the text. What follows shares nothing with the values so far. */
  conclude(): void {
    if (this.seen.count === 0) return;
    this.text.endRun();
    this.reset();
  }

  reset(): void {
    if (this.seen.count === 0) return;
    this.seen.truncate(0);
    this.text.reset();
    this.message = this.later = undefined;
    this.shapes = 0;
  }
}
