// Code for one shape of object. It is the general loop over the keys, unrolled, so that V8 sees one key at each
// access. Only the number of keys decides what the code says: the keys themselves reach it as arguments.

export interface FieldSink {
  child(key: string, value: unknown, depth: number): void;
}

export interface FieldSource {
  remember<T extends object>(object: T): T;
  value(): unknown;
}

export type WriteFields = (sink: FieldSink, object: Record<string, unknown>, depth: number) => void;
export type ReadObject = (source: FieldSource) => object;

let isAllowed = true;
let compiled = 0;

/** `body` is given a function that repeats a statement for each key. Undefined where Node forbids making code. */
function compile(keys: string[], body: (each: (statement: (key: string) => string) => string) => string): unknown {
  if (!isAllowed) return undefined;
  const names = keys.map((_, index) => `key${index}`);
  // V8 would give equal sources one set of inline caches.
  const source = `'use strict'; // ${compiled++}\nconst [${names.join()}] = keys;\n${body((statement) => names.map(statement).join('\n'))}`;
  try {
    // eslint-disable-next-line @typescript-eslint/no-implied-eval -- see above
    return (new Function('keys', source) as (keys: string[]) => unknown)(keys);
  } catch (error) {
    if ((error as Error).name !== 'EvalError') throw error;
    isAllowed = false;
    return undefined;
  }
}

export const compileWriter = (keys: string[]): WriteFields | undefined =>
  compile(
    keys,
    (each) => `return function writeFields(sink, object, depth) {
      ${each((key) => `sink.child(${key}, object[${key}], depth);`)}
    };`,
  ) as WriteFields | undefined;

/**
 * For keys that may be assigned. The object exists before its fields are read, since they may refer to it. It has
 * them all from the start, since V8 sizes a constructor's objects by the first few.
 */
export const compileReader = (keys: string[]): ReadObject | undefined =>
  compile(
    keys,
    (each) => `const Blank = [function () { ${each((key) => `this[${key}] = 0;`)} }][0];
    Blank.prototype = Object.prototype;
    return function readObject(source) {
      const object = source.remember(new Blank());
      ${each((key) => `object[${key}] = source.value();`)}
      return object;
    };`,
  ) as ReadObject | undefined;
