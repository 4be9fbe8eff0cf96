// Futures of tasks that have the option `signal`. A signal gets one listener, and only while it has such tasks.
import { addAbortListener } from 'node:events';
import type { Handle } from '../native/addon';
import type { Outcome } from '../native/protocol';
import { NativeFuture } from './future';

interface Watch {
  futures: Set<NativeFuture>;
  listener: Disposable;
}

const watches = new WeakMap<AbortSignal, Watch>();

function watch(signal: AbortSignal): Watch {
  const futures = new Set<NativeFuture>();
  // Newest first, so that no queued task starts in the place of one that has stopped.
  const cancelAll = (): void => [...futures].reverse().forEach((future) => future.cancel(signal.reason));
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
    if (signal.aborted) this.cancel(signal.reason);
    else (watches.get(signal) ?? watch(signal)).futures.add(this);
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
