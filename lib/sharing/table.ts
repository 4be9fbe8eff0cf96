// What SharedMap and SharedSet have in common: a native table, its keys, and a scan of it.
import { inspect, type InspectOptionsStylized } from 'node:util';
import { wrongType } from '../errors/checks';
import { LimitError } from '../errors/classes';
import { memoryLimit } from '../host/container';
import { NO_HANDLE, type Handle } from '../native/addon';
import { native } from '../native/connection';
import { Cell, KeyType, Stored } from '../native/protocol';
import { lastStored, setKey } from '../native/tables';

/** What a SharedMap or a SharedSet can have for a key. */
export type Key = string | number | bigint;

/** The rest is for JavaScript's heaps. A system that is asked for all it has kills the process instead of refusing. */
const SHARE_OF_MEMORY = 3 / 4;
const HEX = 16;
let mostBytes: number | undefined;

function noMemory(): LimitError {
  return new LimitError(
    `There is no memory for this shared map or set, which may take up to ${Math.round((mostBytes ?? 0) / 2 ** 20)} MiB ` +
      'with all the others. Delete entries, or give the process more memory',
  );
}

/** @internal */
export function makeTable(): Handle {
  const handle = native.makeTable((mostBytes ??= SHARE_OF_MEMORY * memoryLimit()));
  if (handle === NO_HANDLE) throw noMemory();
  return handle;
}

/** @internal Just before a call for one key. Returns what that takes. */
export function aim(table: Handle, key: unknown): string | number {
  if (typeof key === 'string') {
    setKey(table, KeyType.String, key.length);
    return key;
  }
  if (typeof key === 'number') {
    setKey(table, KeyType.Number, 0);
    return key;
  }
  if (typeof key !== 'bigint') throw wrongType('A key of a shared map or set', 'a string, a number or a bigint', key);
  const digits = key.toString(HEX);
  setKey(table, KeyType.BigInt, digits.length);
  return digits;
}

/** @internal Just after it. */
export function answer(): Stored {
  const stored = lastStored();
  if (stored === Stored.NoMemory) throw noMemory();
  return stored;
}

/** @internal */
export function checkIterable(what: string, value: unknown): void {
  if (!(Symbol.iterator in Object(value))) throw wrongType(what, 'iterable', value);
}

const parseBigInt = (digits: string): bigint =>
  digits.startsWith('-') ? -BigInt(`0x${digits.slice(1)}`) : BigInt(`0x${digits}`);

/** @internal For an entry that has gone since the scan came by. */
export const GONE = Symbol('gone');

/** @internal It keeps `owner`, and so the table, alive. `pick` is given the entry's value if that is a number. */
export class Scan<T> implements IterableIterator<T> {
  private cells: Float64Array = new Float64Array();
  private cell = 0;
  private runs: string[] = [];
  private run = 0;
  private used = 0;
  private from = 0;

  constructor(
    private readonly owner: { readonly handle: Handle },
    private readonly pick: (key: never, number: number | undefined) => T | typeof GONE,
  ) {}

  [Symbol.iterator](): this {
    return this;
  }

  next(): IteratorResult<T, undefined> {
    while (this.cell < this.cells.length || this.fetch()) {
      const { cells, cell } = this;
      this.cell += Cell.Count;
      const key = this.keyOf(cells[cell + Cell.KeyType], cells[cell + Cell.Key]);
      const isNumber = (cells[cell + Cell.Stored] as Stored) === Stored.Number;
      const value = this.pick(key as never, isNumber ? cells[cell + Cell.Number] : undefined);
      if (value !== GONE) return { done: false, value };
    }
    return { done: true, value: undefined };
  }

  private fetch(): boolean {
    if (this.from < 0) return false;
    const batch = native.scanTable(this.owner.handle, this.from);
    if (!batch) throw noMemory();
    ({ cells: this.cells, runs: this.runs, next: this.from } = batch);
    this.cell = this.run = this.used = 0;
    return this.cells.length > 0;
  }

  private keyOf(type: KeyType, numberOrLength: number): Key {
    if (type === KeyType.Number) return numberOrLength;
    if (numberOrLength === 0) return '';
    if (this.used === this.runs[this.run].length) [this.run, this.used] = [this.run + 1, 0];
    const text = this.runs[this.run].slice(this.used, (this.used += numberOrLength));
    return type === KeyType.String ? text : parseBigInt(text);
  }
}
// So it has the helpers of iterators, where Node has them.
Object.setPrototypeOf(Scan.prototype, Object.getPrototypeOf(Object.getPrototypeOf([].keys())) as object);

const beingShown = new Set<object>();

/** @internal As Node shows a Map or a Set. `collect` makes one of the first items. */
export function showTable<T>(
  table: Iterable<T> & { readonly size: number; readonly [Symbol.toStringTag]: string },
  collect: (items: T[]) => object,
  depth: number | null,
  options: InspectOptionsStylized,
): string {
  const name = table[Symbol.toStringTag];
  if (beingShown.has(table)) return options.stylize('[Circular]', 'special');
  if (depth !== null && depth < 0) return options.stylize(`[${name}]`, 'special');
  const { size } = table;
  const items: T[] = [];
  for (const item of table) {
    if (items.length >= (options.maxArrayLength ?? Infinity)) break;
    items.push(item);
  }
  beingShown.add(table);
  try {
    const shown = inspect(collect(items), { ...options, depth }).replace(/^\w+\(\d+\)/, `${name}(${size})`);
    return size > items.length ? `${shown} ... ${size - items.length} more items` : shown;
  } finally {
    beingShown.delete(table);
  }
}
