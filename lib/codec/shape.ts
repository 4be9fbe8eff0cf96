// A list of keys that many objects have. A message defines it once, and then gives only each object's values.
// Threads agree on nothing: a reader knows a definition again by its bytes.
import { compileReader, type FieldSource, type ReadObject } from './compile';
import { damaged } from './format';
import type { Reader } from './reader';
import type { Writer } from './writer';

/** Compiling costs about as much as the general path does for so many objects. */
const USES_BEFORE_COMPILING = 1000;
/** With more, the thread forgets them all and learns anew. */
export const MOST_SHAPES = 1024;
const WORD = Int32Array.BYTES_PER_ELEMENT;

/** By their hashes. Of two with one hash, the later stays. */
const known = new Map<number, Shape>();

export function defineField(object: object, key: string, value: unknown, enumerable: boolean): void {
  Object.defineProperty(object, key, { value, enumerable, writable: true, configurable: true });
}

/** Assigning to it might call a setter, or fail where the prototype is frozen. */
const isInherited = (key: string): boolean => key in Object.prototype;

/** The keys as JSON, padded to whole words. */
function definitionOf(keys: string[]): Int32Array {
  const json = JSON.stringify(keys);
  const words = new Int32Array(Math.ceil(Buffer.byteLength(json) / WORD));
  Buffer.from(words.buffer).fill(' ').write(json);
  return words;
}

/** Small enough for V8 to keep it as an integer. */
const hashOf = (words: Int32Array): number =>
  words.reduce((hash, word) => Math.imul(hash ^ word, 0x01000193) ^ (hash >>> 15), 0) >> 1;

export class Shape {
  /** The message that has last defined it, and its number there. */
  message: object | undefined = undefined;
  number = 0;
  private reads = 0;
  private readObject: ReadObject | undefined = undefined;
  private readonly isAssignable: boolean;

  private constructor(
    readonly keys: string[],
    private readonly definition: Int32Array,
    private readonly hash: number,
  ) {
    this.isAssignable = !keys.some(isInherited);
  }

  static of(keys: string[]): Shape {
    const definition = definitionOf(keys);
    const hash = hashOf(definition);
    let shape = known.get(hash);
    if (!shape?.isDefinedBy(new DataView(definition.buffer), 0, definition.length)) {
      if (known.size >= MOST_SHAPES) known.clear();
      known.set(hash, (shape = new Shape(keys, definition, hash)));
    }
    return shape;
  }

  writeDefinition(writer: Writer): void {
    const { definition } = this;
    const at = writer.claim((2 + definition.length) * WORD);
    const { view } = writer;
    view.setInt32(at, this.hash, true);
    view.setInt32(at + WORD, definition.length, true);
    for (let i = 0; i < definition.length; i++) view.setInt32(at + (2 + i) * WORD, definition[i], true);
  }

  static readDefinition(reader: Reader): Shape {
    const shape = known.get(reader.int());
    const words = reader.length();
    const start = reader.position;
    reader.position += words * WORD;
    if (shape?.isDefinedBy(reader.view, start, words)) return shape;
    const keys: unknown = JSON.parse(reader.bytes.toString('utf8', start, reader.position));
    if (!Array.isArray(keys) || keys.some((key) => typeof key !== 'string')) throw damaged('a shape without keys');
    // As keys of an object they become V8's own copies, which it need not look up at each use.
    return Shape.of(Object.keys(Object.fromEntries(keys.map((key: string) => [key, 0]))));
  }

  private isDefinedBy(view: DataView, start: number, words: number): boolean {
    const { definition } = this;
    if (words !== definition.length) return false;
    for (let i = 0; i < words; i++) if (view.getInt32(start + i * WORD, true) !== definition[i]) return false;
    return true;
  }

  read(source: FieldSource): object {
    return this.readObject ? this.readObject(source) : this.readGenerally(source);
  }

  private readGenerally(source: FieldSource): object {
    const { keys, isAssignable } = this;
    if (++this.reads === USES_BEFORE_COMPILING && isAssignable) this.readObject = compileReader(keys);
    const object = source.remember<Record<string, unknown>>({});
    for (const key of keys) {
      if (isAssignable) object[key] = source.value();
      else defineField(object, key, source.value(), true);
    }
    return object;
  }
}
