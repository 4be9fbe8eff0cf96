// The inverse of encode.ts. Decoding runs none of the user's code, so the mailbox cannot change under it.
import { NO_HANDLE } from '../native/addon';
import { native } from '../native/connection';
import { AttachmentKind } from '../native/protocol';
import { makeError } from './error-classes';
import { Tag } from './format';
import { readMemory } from './memory';
import { Reader } from './reader';
import { revivers } from './references';

const reader = new Reader();
/** The message's objects, numbered as the encoder did. */
let seen: unknown[] | undefined;
let regions: Map<number, ArrayBufferLike> | undefined;

/** Decodes the incoming record whose header starts at this word. */
export function decodeValue(header: number): unknown {
  try {
    reader.open(header);
    return value();
  } finally {
    close();
  }
}

export function decodeArguments(header: number): unknown[] {
  try {
    reader.open(header);
    reader.byte();
    return elements(new Array<unknown>(reader.int()));
  } finally {
    close();
  }
}

function close(): void {
  reader.close();
  seen = regions = undefined;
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
      return properties(remember(new Array<unknown>(reader.number())));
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
    default:
      throw new Error(`green-arena: a message holds the unknown tag ${tag}. Please report this`);
  }
}

function elements(into: unknown[]): unknown[] {
  for (let i = 0; i < into.length; i++) into[i] = value();
  return into;
}

/** Pushed one by one, so that V8 does not take the array to have holes. */
function array(): unknown[] {
  const result = remember<unknown[]>([]);
  for (let left = reader.int(); left > 0; left--) result.push(value());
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

function reference(): object {
  const revive = revivers[reader.int()];
  const index = reader.number();
  const handle = index < 0 ? NO_HANDLE : native.takeAttachment(AttachmentKind.Object, reader.firstAttachment + index);
  // Its number comes before those of the objects in its data.
  const objects = (seen ??= []);
  const number = objects.push(undefined) - 1;
  return (objects[number] = revive(handle, value()));
}
