// The inverse of encode.ts.
import { functionById } from '../loading/task-function';
import type { Handle } from '../native/addon';
import { native } from '../native/connection';
import { begunFunctionId, blockFirstAttachment, blockFirstIndex } from '../native/fields';
import { Tag, damaged } from './format';
import { filled } from './gaps';
import { blockRoom } from './reader';
import type { Unfinished } from './unfinished';
import { ValueReader, decoding } from './value-reader';

const ofRecords = new ValueReader();
const ofShelves = new ValueReader();
let shelvesOpen = 0;

/** What the latest decoding has left to do, if anything. The caller has to finish it. */
export function takeUnfinished(): Unfinished | undefined {
  const { unfinished } = decoding;
  if (unfinished) decoding.unfinished = undefined;
  return unfinished;
}

/** For an object of the caller's, into which it has put what it has just decoded. */
export function holding<T extends object>(container: T): T {
  decoding.unfinished?.addObjects(() => [container]);
  return container;
}

/** `use` is called when the value that has just been decoded is finished. */
export function whenFinished(value: unknown, use: (value: unknown) => void): void {
  if (decoding.unfinished) decoding.unfinished.afterwards(() => use(filled(value)));
  else use(value);
}

function read<T>(record: number, how: (values: ValueReader) => T): T {
  try {
    ofRecords.reader.open(record);
    return how(ofRecords);
  } catch (error) {
    takeUnfinished();
    ofRecords.reset();
    throw error;
  } finally {
    ofRecords.conclude();
    ofRecords.reader.close();
  }
}

const oneValue = (values: ValueReader): unknown => values.outermost();

/** Decodes the message of an incoming record, and runs none of the user's code. Call `finish` or `takeUnfinished` next. */
export function beginDecoding(record: number): unknown {
  const { reader } = ofRecords;
  return reader.openInMailbox(record) && reader.atNumber() ? reader.number() : read(record, oneValue);
}

/** The value that has just been decoded, with its instances made. That may change the mailbox. */
export function finish(value: unknown): unknown {
  if (!decoding.unfinished) return value;
  takeUnfinished()?.finish();
  return filled(value);
}

function argumentList(values: ValueReader): unknown[] {
  const { reader } = values;
  // Those of a chore have been on a shelf.
  if ((reader.byte() as Tag) === Tag.Apart) {
    reader.int();
    return values.outermost() as unknown[];
  }
  const count = reader.length();
  if (count > reader.bytes.length) throw damaged(`${count} arguments`);
  const args = new Array<unknown>(count);
  for (let i = 0; i < count; i++) args[i] = values.outermost();
  return args;
}

/** The commonest arguments need nothing but the reader. Undefined for any others. */
function numbersOf(record: number): unknown[] | undefined {
  const { reader } = ofRecords;
  if (!reader.openInMailbox(record) || (reader.byte() as Tag) !== Tag.Array) return undefined;
  const numbers: unknown[] = [];
  for (let left = reader.length(); left > 0; left--) {
    if (!reader.atNumber()) return undefined;
    numbers.push(reader.number());
  }
  return numbers;
}

/** Of the task that has just begun. They are finished once its function is ready to be called. */
export function decodeArguments(record: number): unknown[] {
  return numbersOf(record) ?? anyArguments(record);
}

function anyArguments(record: number): unknown[] {
  const args = read(record, argumentList);
  if (decoding.unfinished) finishBeforeCall(args);
  return args;
}

function finishBeforeCall(args: unknown[]): void {
  holding(args);
  functionById(begunFunctionId()).prepareCall(takeUnfinished() as Unfinished);
}

/**
 * The values of a shelf from index `from` up to `to`. With `forGood`, nobody else will read them.
 * A reviver may call it in the middle of another message, and the values are then finished with that.
 */
export function decodeShelved(shelf: Handle, from: number, to: number, forGood: boolean): unknown[] {
  const into = new Array<unknown>(to - from);
  const isOutermost = shelvesOpen++ === 0;
  const values = isOutermost ? ofShelves : new ValueReader();
  try {
    for (let index = from; index < to;) {
      const body = native.unshelve(shelf, index, forGood ? to : 0, isOutermost ? blockRoom : undefined);
      values.reader.firstAttachment = blockFirstAttachment();
      values.reader.openBody(body);
      const reached = series(values, blockFirstIndex(), index, into, from);
      if (reached <= index) throw damaged('too few values');
      index = reached;
    }
  } catch (error) {
    takeUnfinished();
    throw error;
  } finally {
    shelvesOpen--;
    values.reset();
    values.reader.close();
  }
  if (decoding.unfinished) finishList(into);
  return into;
}

function finishList(list: unknown[]): void {
  holding(list);
  if (decoding.references === 0) takeUnfinished()?.finish();
}

/** Of a series that begins at index `first`. `into` begins at `base`. Returns the index that it has got to. */
function series(values: ValueReader, first: number, from: number, into: unknown[], base: number): number {
  const { reader } = values;
  const to = base + into.length;
  let index = first;
  for (; index < to && !reader.atEnd(); index++) {
    if ((reader.bytes[reader.position] as Tag) !== Tag.Apart) {
      const primitive = values.value();
      if (index >= from) into[index - base] = primitive;
      continue;
    }
    reader.byte();
    const end = reader.int();
    if (index >= from) into[index - base] = values.outermost();
    values.conclude();
    reader.position = reader.start + end;
  }
  return index;
}
