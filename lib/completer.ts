import { send, sendError } from './codec/encode';
import { ReferenceKind, revivers, toReference, type Reference } from './codec/references';
import { NativeFuture, type Future } from './future';
import type { Handle } from './native/addon';
import { native } from './native/connection';
import { Outcome } from './native/protocol';
import { Wrappers } from './native/wrappers';
import { placeTurns } from './turn';

const wrappers = new Wrappers<object>();
const SUBJECT = { name: 'Completer' };

/** A future that any thread may settle, once: how outside events reach a waiting task. */
export class Completer<T = void> {
  readonly #handle: Handle;
  #future: NativeFuture<T> | undefined;

  constructor() {
    this.#handle = wrappers.takeReceived() ?? native.makeCompleter();
    wrappers.own(this, this.#handle);
  }

  get future(): Future<T> {
    return (this.#future ??= new NativeFuture<T>(native.follow(this.#handle), SUBJECT));
  }

  /** Does nothing if the future has been settled. */
  resolve(value: T): void {
    if (native.isComplete(this.#handle)) return;
    placeTurns();
    send(SUBJECT, 'value', value);
    native.complete(this.#handle, Outcome.Value);
  }

  /** Does nothing if the future has been settled. */
  reject(error: unknown): void {
    if (native.isComplete(this.#handle)) return;
    placeTurns();
    sendError(SUBJECT, error);
    native.complete(this.#handle, Outcome.Thrown);
  }

  /** @internal */
  [toReference](): Reference {
    return wrappers.refer(ReferenceKind.Completer, this, this.#handle);
  }
}

revivers[ReferenceKind.Completer] = (handle) => wrappers.find(handle, () => new Completer());
