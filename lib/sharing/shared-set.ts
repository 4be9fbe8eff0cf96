import { inspect, type InspectOptionsStylized } from 'node:util';
import { ReferenceKind, revivers, toReference, type Reference } from '../codec/references';
import type { Handle } from '../native/addon';
import { native } from '../native/connection';
import { Stored } from '../native/protocol';
import { setExpected, setStored } from '../native/tables';
import { Wrappers } from '../native/wrappers';
import { Scan, aim, answer, checkIterable, makeTable, showTable, type Key } from './table';

const wrappers = new Wrappers<object>();

/** A Set that all threads read and write at once, with the guarantees of `SharedMap`. */
export class SharedSet<K extends Key> implements Iterable<K> {
  /** @internal */
  readonly handle: Handle;

  /** Starts with `keys`. */
  constructor(keys?: Iterable<K> | null) {
    this.handle = wrappers.takeReceived(this) ?? makeTable();
    wrappers.own(this, this.handle);
    checkIterable('The argument of new SharedSet()', (keys ??= []));
    for (const key of keys) this.insert(key);
  }

  get [Symbol.toStringTag](): string {
    return 'SharedSet';
  }

  /** How many keys it has. */
  get size(): number {
    return native.sizeOfTable(this.handle);
  }

  /** True for the one caller that put the key in. */
  insert(key: K): boolean {
    setExpected(Stored.Nothing, 0);
    setStored(Stored.Number, 0);
    native.replaceKey(aim(this.handle, key));
    return answer() !== Stored.Nothing;
  }

  /** Whether the key is in it. */
  has(key: K): boolean {
    native.hasKey(aim(this.handle, key));
    return answer() !== Stored.Nothing;
  }

  /** True for the one caller that took the key out. */
  delete(key: K): boolean {
    native.deleteKey(aim(this.handle, key));
    return answer() !== Stored.Nothing;
  }

  /** Deletes every key, and gives the memory back. */
  clear(): void {
    native.clearTable(this.handle);
  }

  /** Gives the keys, in no order. */
  [Symbol.iterator](): IterableIterator<K> {
    return new Scan<K>(this, (key: K) => key);
  }

  /** @internal */
  [inspect.custom](depth: number | null, options: InspectOptionsStylized): string {
    return showTable(this, (keys) => new Set(keys), depth, options);
  }

  /** @internal */
  [toReference](): Reference {
    return wrappers.refer(ReferenceKind.Set, this, this.handle);
  }
}

revivers[ReferenceKind.Set] = (handle) => wrappers.find(handle, () => new SharedSet());
