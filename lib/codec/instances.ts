// Writes the objects that are neither plain nor arrays, or refuses those of which a copy would lose something.
import { structuredClone } from '../host/sandbox';
import type { Handle } from '../native/addon';
import { AttachmentKind } from '../native/protocol';
import { builtInWriterFor, keysAddedTo, tagOf, writeError, writeField } from './built-ins';
import type { Class, Copyable } from './classes';
import { isError } from './error-classes';
import { Tag } from './format';
import { CallStep, type Path } from './path';
import { isCloneable, isTransferable } from './platform';
import { toReference, type Referable } from './references';
import { defineField } from './shape';
import { layoutOf } from './shape-tree';
import type { ValueWriter } from './value-writer';

const BOUND_TO_THREAD = ['Future', 'TaskHandle', 'DebugScheduler', 'Stream'];
const SAVE = new CallStep('save');
const UNDER_SYMBOLS = 'its fields under symbols';

const hasSymbolKeys = (value: object): boolean => Object.getOwnPropertySymbols(value).length > 0;

function wouldLose(
  path: Path,
  { name, privateMembers }: Class,
  lost: string,
  needsHow: boolean,
  depth: number,
): TypeError {
  const how = needsHow || privateMembers.methods ? ', { save: (value) => …, load: (saved) => … }' : '';
  const fix =
    `A plain copy would lose ${lost}. Send its data, or add this at the top level of a module that the sender imports:\n` +
    `  copyable(import.meta, ${name}${how}); // \`module\` in CommonJS`;
  return path.refuse(`an instance of ${name}`, fix, depth);
}

/** Throws if a copy that is not of its class would lose more than methods. */
export function checkInstance(path: Path, value: object, type: Class, hasContents: boolean, depth: number): void {
  if (!type.isDerived) return;
  const isOpaque = !hasContents && type.hasMethods;
  const hasSymbols = hasSymbolKeys(value);
  if (type.hiddenState === undefined && !isOpaque && !hasSymbols) return;
  const lost =
    type.hiddenState ?? (hasSymbols ? UNDER_SYMBOLS : 'all that it holds, since it has methods and no fields');
  throw wouldLose(path, type, lost, type.privateMembers.fields || hasSymbols || !hasContents, depth);
}

export function writeInstance(out: ValueWriter, value: object, type: Class, depth: number): void {
  if (type.copyable) {
    writeCopyable(out, value, type, type.copyable, depth);
  } else if (toReference in value) {
    writeReference(out, value as Referable, depth);
  } else if (Array.isArray(value)) {
    checkInstance(out.path, value, type, true, depth);
    out.array(value, depth);
  } else {
    writeOther(out, value, type, depth);
  }
}

function writeOther(out: ValueWriter, value: object, type: Class, depth: number): void {
  const write = builtInWriterFor(value, type);
  if (write) {
    checkInstance(out.path, value, type, true, depth);
    if (type.isDerived && keysAddedTo(value).length > 0) throw wouldLose(out.path, type, 'its fields', false, depth);
    write(out, value as never, depth, type);
  } else if (isError(value)) {
    writeError(out, value, type.getters, depth);
  } else if (isForNode(out.path, value, type, depth)) {
    out.cargo.addPlatformObject(value, depth);
  } else {
    out.asPlainData(value, type, depth);
  }
}

/** Whether only Node can copy it. Throws if nothing can. */
function isForNode(path: Path, value: object, type: Class, depth: number): boolean {
  if (isCloneable(value) || isTransferable(value)) {
    if (type.hiddenState !== undefined) throw wouldLose(path, type, type.hiddenState, true, depth);
    if (type.isDerived && Object.keys(value).length > 0) throw wouldLose(path, type, 'its fields', true, depth);
    return true;
  }
  const tag = tagOf(value);
  if (!BOUND_TO_THREAD.includes(tag)) {
    const hasFields = Object.keys(value).length > 0;
    if (hasFields && !type.hasBuiltInBase) return false;
    try {
      if (tagOf(structuredClone(value)) !== 'Object') return true;
      if (hasFields || !type.hasBuiltInBase) return false;
    } catch {
      // It has something inside that cannot be copied.
    }
  }
  const fix =
    'then' in value ? 'Await it first, or pass a Future as an argument of its own' : 'Send the data that it holds';
  throw path.refuse(`an instance of ${tag === 'Object' ? type.name : tag}`, fix, depth);
}

function writeReference(out: ValueWriter, value: Referable, depth: number): void {
  const { writer } = out;
  const { kind, handle, handsOver, data } = value[toReference]();
  if (handsOver) out.cargo.releaseAtEnd(handle as Handle);
  writer.taggedInt(Tag.Reference, kind);
  writer.number(handle === undefined ? -1 : writer.attach(AttachmentKind.Object, handle));
  out.detail(data, depth);
}

/** So that it keeps its stack, its cause and its other fields, whatever `save` gives. */
function plainErrorLike(error: Error): Error {
  const plain = new Error();
  for (const [key, { enumerable = false }] of Object.entries(Object.getOwnPropertyDescriptors(error))) {
    defineField(plain, key, Reflect.get(error, key), enumerable);
  }
  return plain;
}

function writeCopyable(out: ValueWriter, value: object, type: Class, copyable: Copyable, depth: number): void {
  const { writer, path } = out;
  writer.taggedInt(copyable.how ? Tag.Saved : Tag.Instance, copyable.ensureId());
  if (copyable.how) {
    const saved = copyable.how.save(value);
    if (Object(saved) === saved && Object.getPrototypeOf(saved) === type.prototype) {
      throw path.refuse(
        `an instance of ${type.name}`,
        'Its save() has to return its data, not another instance',
        depth,
      );
    }
    out.child(SAVE, saved, depth);
    out.other(isError(value) ? plainErrorLike(value) : undefined, depth);
    return;
  }
  if (!type.isOrdinary && isError(value)) writeError(out, value, [], depth);
  else if (hasSymbolKeys(value)) throw wouldLose(path, type, UNDER_SYMBOLS, true, depth);
  else for (const key of writeContents(out, value, type, depth)) writeField(out, value, key, depth);
  writer.byte(Tag.End);
}

/** Writes it as its built-in ancestor would be written, and returns the own keys that this leaves out. */
function writeContents(out: ValueWriter, value: object, type: Class, depth: number): string[] {
  const write = type.isOrdinary ? undefined : builtInWriterFor(value, type);
  if (write) {
    write(out, value as never, depth, type);
    return keysAddedTo(value);
  }
  const isArray = Array.isArray(value);
  if (isArray) out.array(value, depth);
  else if (type.hasBuiltInBase) throw wouldLose(out.path, type, 'what is inside it', true, depth);
  else out.fields(value, layoutOf(value), depth);
  return Object.getOwnPropertyNames(value).filter(
    (key) => !Object.prototype.propertyIsEnumerable.call(value, key) && !(isArray && key === 'length'),
  );
}
