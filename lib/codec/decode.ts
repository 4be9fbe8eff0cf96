// The inverse of encode.ts. Decoding runs none of the user's code, so the mailbox cannot change under it.
import { NO_HANDLE, type Handle } from '../native/addon';
import { native } from '../native/connection';
import { blockFirstAttachment, blockFirstIndex } from '../native/fields';
import { AttachmentKind } from '../native/protocol';
import { makeError } from './error-classes';
import { Tag } from './format';
import { readMemory } from './memory';
import { Reader, blockRoom } from './reader';
import { revivers } from './references';
import { fetchParcel } from './relay';

const MOST_ALLOCATED_HOLES = 1024;
const LONGEST_ARRAY = 2 ** 32 - 1;
const ZEROS: unknown[] = Array.from('0'.repeat(16), Number);

const reader = new Reader();
/** The message's objects, numbered as the encoder did. */
let seen: unknown[] | undefined;
let regions: Map<number, ArrayBufferLike> | undefined;
let parcel: object[] | undefined;
let shelvesOpen = 0;

/** Decodes the message of an incoming record. */
export function decodeValue(record: number): unknown {
  try {
    reader.open(record);
    return value();
  } finally {
    close();
  }
}

export function decodeArguments(record: number): unknown[] {
  try {
    reader.open(record);
    // Those of a chore have been on a shelf.
    if ((reader.byte() as Tag) === Tag.Apart) {
      reader.int();
      return value() as unknown[];
    }
    const count = reader.length();
    if (count > reader.bytes.length) throw damaged(`${count} arguments`);
    return elements(new Array<unknown>(count));
  } finally {
    close();
  }
}

/**
 * Appends the values of a shelf from index `from` up to `to`. With `forGood`, nobody else will read them.
 * It may be called in the middle of another message.
 */
export function decodeShelved(shelf: Handle, from: number, to: number, forGood: boolean, into: unknown[]): unknown[] {
  const { bytes, view, position, start, firstAttachment } = reader;
  const outer = { seen, regions, parcel };
  const room = shelvesOpen++ === 0 ? blockRoom : undefined;
  try {
    for (let index = from; index < to;) {
      const body = native.unshelve(shelf, index, forGood ? to : 0, room);
      reader.firstAttachment = blockFirstAttachment();
      reader.openBody(body);
      const reached = series(blockFirstIndex(), index, to, into);
      if (reached <= index) throw damaged('too few values');
      index = reached;
    }
    return into;
  } finally {
    shelvesOpen--;
    reader.bytes = bytes;
    reader.view = view;
    reader.position = position;
    reader.start = start;
    reader.firstAttachment = firstAttachment;
    ({ seen, regions, parcel } = outer);
  }
}

/** Of a series that begins at index `first`. Returns the index that it has got to. */
function series(first: number, from: number, to: number, into: unknown[]): number {
  let index = first;
  for (; index < to && !reader.atEnd(); index++) {
    if ((reader.bytes[reader.position] as Tag) !== Tag.Apart) {
      const primitive = value();
      if (index >= from) into.push(primitive);
      continue;
    }
    reader.byte();
    const end = reader.int();
    seen = regions = parcel = undefined;
    if (index >= from) into.push(value());
    reader.position = reader.start + end;
  }
  return index;
}

function close(): void {
  reader.close();
  seen = regions = parcel = undefined;
}

function remember<T>(object: T): T {
  (seen ??= []).push(object);
  return object;
}

function value(): unknown {
  const tag = reader.byte() as Tag;
  if (tag === Tag.Int32) return reader.int();
  if (tag === Tag.Float64) return reader.float();
  return other(tag);
}

function other(tag: Tag): unknown {
  switch (tag) {
    case Tag.Undefined:
      return undefined;
    case Tag.Null:
      return null;
    case Tag.False:
      return false;
    case Tag.True:
      return true;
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
      return seen?.[reader.int()];
    case Tag.Object:
      return properties(remember({}));
    case Tag.Array:
      return array();
    case Tag.SparseArray:
      return properties(remember(holes(reader.number())));
    case Tag.Map:
      return map();
    case Tag.Set:
      return set();
    case Tag.Date:
      return remember(new Date(reader.number()));
    case Tag.RegExp:
      return remember(new RegExp(reader.string(), reader.string()));
    case Tag.Boxed:
      return remember(Object(value()));
    case Tag.Error:
      return error();
    case Tag.Memory:
      return remember(readMemory(reader, (regions ??= new Map<number, ArrayBufferLike>())));
    case Tag.Reference:
      return reference();
    case Tag.Platform:
      return platformObject();
    default:
      throw damaged(`the unknown tag ${tag}`);
  }
}

function damaged(what: string): Error {
  return new Error(`green-arena: a message holds ${what}. Please report this`);
}

/** V8 allocates every hole of a new array, up to 256 MiB of them, unless the array has once been longer than that. */
function holes(length: number): unknown[] {
  if (length <= MOST_ALLOCATED_HOLES) return new Array<unknown>(length);
  const result = new Array<unknown>(LONGEST_ARRAY);
  result.length = length;
  return result;
}

function elements(into: unknown[]): unknown[] {
  for (let i = 0; i < into.length; i++) into[i] = value();
  return into;
}

/** Not `new Array`, which V8 takes to have holes. And a short one that is pushed to would get room for 17. */
function array(): unknown[] {
  const length = reader.length();
  if (length <= ZEROS.length) return elements(remember(ZEROS.slice(0, length)));
  const result = remember<unknown[]>([]);
  while (result.length < length) result.push(value());
  return result;
}

function define(object: object, key: string, enumerable: boolean): void {
  Object.defineProperty(object, key, { value: value(), enumerable, writable: true, configurable: true });
}

function properties(object: object): object {
  while (!reader.atEnd()) {
    const key = reader.key();
    if (key === '__proto__') define(object, key, true);
    else (object as Record<string, unknown>)[key] = value();
  }
  return object;
}

function map(): Map<unknown, unknown> {
  const result = remember(new Map<unknown, unknown>());
  while (!reader.atEnd()) result.set(value(), value());
  return result;
}

function set(): Set<unknown> {
  const result = remember(new Set<unknown>());
  while (!reader.atEnd()) result.add(value());
  return result;
}

function error(): Error {
  const result = remember(makeError(reader.int(), reader.string(), reader.string()));
  while (!reader.atEnd()) define(result, reader.key(), reader.byte() === 1);
  return result;
}

function platformObject(): object {
  const index = reader.int();
  const id = reader.number();
  return remember((parcel ??= fetchParcel(id))[index]);
}

function reference(): unknown {
  const revive = revivers[reader.int()];
  const index = reader.number();
  const handle = index < 0 ? NO_HANDLE : native.takeAttachment(AttachmentKind.Object, reader.firstAttachment + index);
  // Its number comes before those of the objects in its data.
  const objects = (seen ??= []);
  const number = objects.push(undefined) - 1;
  return (objects[number] = revive(handle, value()));
}
