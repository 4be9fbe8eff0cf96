// Writes the built-in objects that the codec copies by itself.
import { types } from 'node:util';
import type { Class } from './classes';
import { classOfError } from './error-classes';
import { Tag } from './format';
import { typedArrayName } from './memory';
import { CallStep } from './path';
import type { ValueWriter } from './value-writer';
import { contentsOfWebObject } from './web-objects';

type Write = (out: ValueWriter, value: never, depth: number, type: Class) => void;

export const tagOf = (value: object): string => Object.prototype.toString.call(value).slice('[object '.length, -1);

const writeView: Write = (out, view: ArrayBufferView, depth) => out.cargo.addView(view, depth);
const writeBuffer: Write = (out, buffer: ArrayBufferLike, depth) => out.cargo.addBuffer(buffer, depth);

function writeDate({ writer }: ValueWriter, date: Date): void {
  writer.byte(Tag.Date);
  writer.number(Date.prototype.getTime.call(date));
}

function writeMap(out: ValueWriter, map: Map<unknown, unknown>, depth: number): void {
  out.writer.byte(Tag.Map);
  let index = 0;
  for (const [key, entry] of [...Map.prototype.entries.call(map)]) {
    out.child(new CallStep('keys', index), key, depth);
    out.child(new CallStep('values', index++), entry, depth);
  }
  out.writer.byte(Tag.End);
}

function writeSet(out: ValueWriter, set: Set<unknown>, depth: number): void {
  out.writer.byte(Tag.Set);
  let index = 0;
  for (const member of [...Set.prototype.values.call(set)]) out.child(new CallStep('values', index++), member, depth);
  out.writer.byte(Tag.End);
}

function writeRegExp({ writer }: ValueWriter, pattern: RegExp): void {
  writer.byte(Tag.RegExp);
  writer.string(pattern.source);
  writer.string(pattern.flags);
}

function unbox(value: object): unknown {
  if (types.isNumberObject(value)) return Number.prototype.valueOf.call(value);
  if (types.isStringObject(value)) return String.prototype.valueOf.call(value);
  if (types.isBooleanObject(value)) return Boolean.prototype.valueOf.call(value);
  return types.isSymbolObject(value) ? value.valueOf() : BigInt.prototype.valueOf.call(value);
}

function writeBoxed(out: ValueWriter, box: object, depth: number): void {
  out.writer.byte(Tag.Boxed);
  out.detail(unbox(box), depth);
}

function writeWebObject({ writer }: ValueWriter, value: object, _: number, { webKind }: Class): void {
  writer.taggedByte(Tag.Web, webKind);
  writer.string(contentsOfWebObject(webKind, value));
}

/** Undefined for an error, an array, and all that is not built in. */
export function builtInWriterFor(value: object, type: Class): Write | undefined {
  if (ArrayBuffer.isView(value)) return writeView;
  if (types.isDate(value)) return writeDate;
  if (types.isMap(value)) return writeMap;
  if (types.isSet(value)) return writeSet;
  if (types.isAnyArrayBuffer(value)) return writeBuffer;
  if (types.isRegExp(value)) return writeRegExp;
  if (types.isBoxedPrimitive(value)) return writeBoxed;
  return type.webKind < 0 ? undefined : writeWebObject;
}

/** The own keys of such an object, other than those that it is born with. */
export function keysAddedTo(value: object): string[] {
  const keys = Object.getOwnPropertyNames(value);
  if (typedArrayName(value)) return keys.slice((value as Uint8Array).length);
  if (types.isStringObject(value)) return keys.slice(value.length).filter((key) => key !== 'length');
  return types.isRegExp(value) ? keys.filter((key) => key !== 'lastIndex') : keys;
}

/** With its key, and whether it is enumerable. */
export function writeField(out: ValueWriter, object: object, key: string, depth: number): void {
  out.writer.string(key);
  out.writer.byte(Object.prototype.propertyIsEnumerable.call(object, key) ? 1 : 0);
  out.child(key, Reflect.get(object, key), depth);
}

/** What its `getters` give arrives as fields. */
export function writeError(out: ValueWriter, error: Error, getters: string[], depth: number): void {
  const { writer } = out;
  const { name, message } = error as { name: unknown; message: unknown };
  writer.taggedInt(Tag.Error, classOfError(error));
  writer.string(typeof name === 'string' ? name : 'Error');
  writer.string(typeof message === 'string' ? message : '');
  // The error matters more than one of its fields.
  for (const key of new Set([...Object.getOwnPropertyNames(error), ...getters])) {
    out.attempt(() => writeField(out, error, key, depth));
  }
  writer.byte(Tag.End);
}
