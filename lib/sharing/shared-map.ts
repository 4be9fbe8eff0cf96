import { inspect, type InspectOptionsStylized } from 'node:util';
import { ReferenceKind, revivers, toReference, type Reference } from '../codec/references';
import { send } from '../codec/send';
import { show, wrongType } from '../errors/checks';
import type { Handle } from '../native/addon';
import { native } from '../native/connection';
import { Stored } from '../native/protocol';
import { lastStoredNumber, setExpected, setStored } from '../native/tables';
import { Wrappers } from '../native/wrappers';
import { readValue } from '../results/results';
import { GONE, Scan, aim, answer, checkIterable, makeTable, showTable, type Key } from './table';

const wrappers = new Wrappers<object>();
const SUBJECT = { name: 'SharedMap' };

/** Puts the value in the mailbox. */
function stage(value: unknown): void {
  if (typeof value === 'number') {
    setStored(Stored.Number, value);
  } else {
    send(SUBJECT, 'value', value);
    setStored(Stored.Box, 0);
  }
}

const valueOf = (stored: Stored): unknown =>
  stored === Stored.Number ? lastStoredNumber() : stored === Stored.Box ? readValue(0) : undefined;

/**
 * A Map that all threads read and write at once. It travels by reference, and lives outside the JavaScript heaps.
 * Keys compare as a Map's do. Values are copied in and out. Each call is atomic, and none ever waits for a task.
 * Iteration is in no order, is safe beside writers, and gives each entry that was there throughout exactly once.
 */
export class SharedMap<K extends Key, V> implements Iterable<[K, V]> {
  /** @internal */
  readonly handle: Handle;

  /** Starts with copies of `entries`. */
  constructor(entries?: Iterable<readonly [K, V]> | null) {
    this.handle = wrappers.takeReceived(this) ?? makeTable();
    wrappers.own(this, this.handle);
    checkIterable('The argument of new SharedMap()', (entries ??= []));
    for (const entry of entries) {
      if (Object(entry) !== entry) throw wrongType('An entry of a SharedMap', 'a pair of a key and a value', entry);
      this.set(entry[0], entry[1]);
    }
  }

  get [Symbol.toStringTag](): string {
    return 'SharedMap';
  }

  /** How many entries it has. */
  get size(): number {
    return native.sizeOfTable(this.handle);
  }

  /** A copy of the key's value. */
  get(key: K): V | undefined {
    native.getKey(aim(this.handle, key));
    return valueOf(answer()) as V | undefined;
  }

  /** Whether the key has a value, which is not copied for that. */
  has(key: K): boolean {
    native.hasKey(aim(this.handle, key));
    return answer() !== Stored.Nothing;
  }

  /** Gives the key a copy of `value`. */
  set(key: K, value: V): this {
    aim(this.handle, key); // A wrong key must leave the caller its buffers.
    stage(value);
    native.setKey(aim(this.handle, key));
    answer();
    return this;
  }

  /** True for the one caller that took the key out. */
  delete(key: K): boolean {
    native.deleteKey(aim(this.handle, key));
    return answer() !== Stored.Nothing;
  }

  /** Deletes every entry, and gives the memory back. */
  clear(): void {
    native.clearTable(this.handle);
  }

  /** Adds to a number, which counts as 0 if it is missing, and gives the sum. */
  add(this: SharedMap<K, number>, key: K, amount: number): number {
    if (typeof amount !== 'number') throw wrongType('The amount of add()', 'a number', amount);
    setStored(Stored.Number, amount);
    native.addToKey(aim(this.handle, key));
    if (answer() === Stored.Number) return lastStoredNumber();
    throw wrongType(`For add(), the value of ${show(key)}`, 'a number', this.get(key));
  }

  /** Replaces the value by `change(value)`. That runs under no lock, and again if another writer came between. */
  update(key: K, change: (value: V | undefined) => V): V {
    if (typeof change !== 'function') throw wrongType('The second argument of update()', 'a function', change);
    for (;;) {
      native.holdKey(aim(this.handle, key));
      const stored = answer();
      const held = lastStoredNumber();
      try {
        const value = change(valueOf(stored) as V | undefined);
        stage(value);
        setExpected(stored, held);
        native.replaceKey(aim(this.handle, key));
        if (answer() !== Stored.Nothing) return value;
      } finally {
        if (stored === Stored.Box) native.release(held);
      }
    }
  }

  /** In no order, as the other two are. */
  keys(): IterableIterator<K> {
    return new Scan<K>(this, (key: K) => key);
  }

  /** Copies of the values. */
  values(): IterableIterator<V> {
    return new Scan<V>(this, (key: K, number) => this.#current(key, number));
  }

  /** The keys, with copies of their values. */
  entries(): IterableIterator<[K, V]> {
    return new Scan<[K, V]>(this, (key: K, number) => {
      const value = this.#current(key, number);
      return value === GONE ? GONE : [key, value];
    });
  }

  /** The same as `entries`. */
  [Symbol.iterator](): IterableIterator<[K, V]> {
    return this.entries();
  }

  /** A scan gives only numbers. Other values may be large, and are fetched one at a time. */
  #current(key: K, number: number | undefined): V | typeof GONE {
    if (number !== undefined) return number as V;
    native.getKey(aim(this.handle, key));
    const stored = answer();
    return stored === Stored.Nothing ? GONE : (valueOf(stored) as V);
  }

  /** @internal */
  [inspect.custom](depth: number | null, options: InspectOptionsStylized): string {
    return showTable(this, (entries) => new Map(entries), depth, options);
  }

  /** @internal */
  [toReference](): Reference {
    return wrappers.refer(ReferenceKind.Map, this, this.handle);
  }
}

revivers[ReferenceKind.Map] = (handle) => wrappers.find(handle, () => new SharedMap());
