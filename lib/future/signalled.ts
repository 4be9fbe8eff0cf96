// Futures of tasks that have the option `signal`. A signal gets one listener, and only while it has such tasks.
import { addAbortListener } from 'node:events';
import type { Handle } from '../native/addon';
import { native } from '../native/connection';
import type { Outcome } from '../native/protocol';
import { NativeFuture, State } from './future';

interface Watch {
  futures: Set<SignalledFuture<unknown>>;
  listener: Disposable;
}

const watches = new WeakMap<AbortSignal, Watch>();
const ids = new WeakMap<AbortSignal, number>();

/** Tasks whose signals have the same number are stopped together, and so may share a lane. */
export function idOfSignal(signal: AbortSignal): number {
  let id = ids.get(signal);
  if (id === undefined) ids.set(signal, (id = native.newId()));
  return id;
}

function watch(signal: AbortSignal): Watch {
  const futures = new Set<SignalledFuture<unknown>>();
  // Newest first, so that no queued task starts in the place of one that has stopped.
  const cancelAll = (): void => [...futures].reverse().forEach((future) => future.abort());
  const made = { futures, listener: addAbortListener(signal, cancelAll) };
  watches.set(signal, made);
  return made;
}

export class SignalledFuture<T> extends NativeFuture<T> {
  constructor(
    handle: Handle,
    subject: { readonly name: string },
    private readonly signal: AbortSignal,
  ) {
    super(handle, subject);
    if (signal.aborted) this.abort();
    else (watches.get(signal) ?? watch(signal)).futures.add(this);
  }

  abort(): void {
    if (this.status !== State.Pending) return;
    this.cancelReason ??= this.signal.reason;
    native.abort(this.handle);
  }

  private unwatch(): void {
    const known = watches.get(this.signal);
    if (!known?.futures.delete(this) || known.futures.size > 0) return;
    watches.delete(this.signal);
    known.listener[Symbol.dispose]();
  }

  override onValue(value: unknown): void {
    this.unwatch();
    super.onValue(value);
  }

  override onError(error: unknown, outcome: Outcome): void {
    this.unwatch();
    super.onError(error, outcome);
  }
}
