// Code for reading one shape of object. It is the general loop over the keys, unrolled, so that V8 sees one key at each
// access. Only the number of keys decides what the code says: the keys themselves reach it as arguments.

export interface FieldSource {
  remember<T extends object>(object: T): T;
  value(): unknown;
}

export type ReadObject = (source: FieldSource) => object;

let isAllowed = true;
let compiled = 0;

/**
 * For keys that may be assigned. The object exists before its fields are read, since they may refer to it. It has
 * them all from the start, since V8 sizes a constructor's objects by the first few. Undefined where Node forbids
 * making code.
 */
export function compileReader(keys: string[]): ReadObject | undefined {
  if (!isAllowed) return undefined;
  const names = keys.map((_, index) => `key${index}`);
  const each = (statement: (key: string) => string): string => names.map(statement).join('\n');
  // The comment is for V8, which would give equal sources one set of inline caches.
  const source = `'use strict'; // ${compiled++}
    const [${names.join()}] = keys;
    const Blank = [function () { ${each((key) => `this[${key}] = 0;`)} }][0];
    Blank.prototype = Object.prototype;
    return function readObject(source) {
      const object = source.remember(new Blank());
      ${each((key) => `object[${key}] = source.value();`)}
      return object;
    };`;
  try {
    // eslint-disable-next-line @typescript-eslint/no-implied-eval -- see above
    return (new Function('keys', source) as (keys: string[]) => ReadObject)(keys);
  } catch (error) {
    if ((error as Error).name !== 'EvalError') throw error;
    isAllowed = false;
    return undefined;
  }
}
