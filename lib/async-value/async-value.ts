import { ReferenceKind, revivers, toReference, type Reference } from '../codec/references';
import { send } from '../codec/send';
import type { Future } from '../future/future';
import type { Handle } from '../native/addon';
import { native } from '../native/connection';
import { Access } from '../native/protocol';
import { Wrappers } from '../native/wrappers';
import { currentRunning } from '../running/running';
import { TurnRequest } from './turn';

const wrappers = new Wrappers<AsyncValue<unknown>>();

function makeAsyncValue(initial: unknown): Handle {
  send({ name: 'new AsyncValue()' }, 'value', initial);
  return native.makeAsyncValue();
}

/**
 * A value whose readers and writers take turns in the order they asked: readers of one epoch share
 * it, a writer has it alone. Pass `read()` or `write()` to a task, and the task starts on its turn and
 * releases it at its end, so code written in sequence runs in parallel wherever the data allows.
 * A writer that fails passes its error to every turn after it, also under `using`. Turns passed to one call take their
 * places together, and are given up if the call throws. A turn that could never come, as it conflicts
 * with another in the same call or with an ancestor's, is a DeadlockError.
 */
export class AsyncValue<T> {
  readonly #handle: Handle;
  /** By the task that has asked, or by this for code outside tasks. */
  readonly #open = new WeakMap<object, Set<TurnRequest>>();

  /** Starts with a copy of `initial`. */
  constructor(initial: T) {
    this.#handle = wrappers.takeReceived(this) ?? makeAsyncValue(initial);
    wrappers.own(this, this.#handle);
  }

  /** Asks for a turn that other readers may share. Pass it to a task, or await it and dispose of it. */
  read(): Future<{ readonly value: T } & Disposable> {
    return this.#ask(Access.Read);
  }

  /** Asks for a turn alone. What `value` holds when the turn is released is the new value. */
  write(): Future<{ value: T } & Disposable> {
    return this.#ask(Access.Write);
  }

  /** The value once every earlier writer is done. */
  get(): Future<T> {
    return this.#ask(Access.Peek);
  }

  #ask<R>(access: Access): Future<R> {
    const requester = currentRunning() ?? this;
    let open = this.#open.get(requester);
    if (!open) this.#open.set(requester, (open = new Set()));
    return new TurnRequest(this.#handle, access, open) as Future<R>;
  }

  /** @internal */
  [toReference](): Reference {
    return wrappers.refer(ReferenceKind.AsyncValue, this, this.#handle);
  }
}

revivers[ReferenceKind.AsyncValue] = (handle) => wrappers.find(handle, () => new AsyncValue(undefined));
