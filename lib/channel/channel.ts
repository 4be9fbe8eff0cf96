import { placeTurns } from '../async-value/turn';
import { Encoder } from '../codec/encode';
import { ReferenceKind, revivers, toReference, type Reference } from '../codec/references';
import { sendError } from '../codec/send';
import { integer } from '../errors/checks';
import { State, type Future } from '../future/future';
import { Request } from '../future/request';
import { NO_HANDLE, type Handle } from '../native/addon';
import { native } from '../native/connection';
import { lastHandle, setMessageSize, setStarter, setTarget } from '../native/fields';
import { Outcome } from '../native/protocol';
import { Wrappers } from '../native/wrappers';
import { readValue } from '../results/results';
import { currentRunning, starterHandle } from '../running/running';
import { wait } from '../waiting/wait';
import { resolveFairly } from './fairness';

const wrappers = new Wrappers<Channel<unknown>>();
const SEND = { name: 'Channel.send()' };
const RECEIVE = { name: 'Channel.recv()' };
const CLOSE = { name: 'Channel.close()' };
const checkCapacity = integer(0, Number.MAX_SAFE_INTEGER, 'or Infinity');

/** @internal The future of a send, a receive or a select. */
export class Exchange<T> extends Request<T> {
  override get endsOnFailure(): boolean {
    return true;
  }

  override get isOpenEnded(): boolean {
    return true;
  }
}

/** Puts the value in the mailbox. A closed channel leaves the caller its buffers. */
function stageValue(channel: Handle, value: unknown): void {
  if (Encoder.sendNumber(value)) return;
  const encoder = Encoder.begin(SEND, 'value');
  try {
    encoder.value(value, 0);
    if (encoder.moves && native.isClosed(channel)) setMessageSize(0);
    else encoder.commit();
  } finally {
    encoder.end();
  }
}

const DONE: IteratorReturnResult<undefined> = Object.freeze({ done: true, value: undefined });

/** A queue between threads: many senders, many receivers, first in first out. No value is lost or delivered twice. */
export class Channel<T> implements Iterable<T>, AsyncIterable<T> {
  /** @internal */
  readonly handle: Handle;

  /** Buffers `capacity` values. With 0, the default, it hands each value straight to a receiver. */
  constructor(capacity = 0) {
    if (capacity !== Infinity) checkCapacity(capacity, 'The capacity of a Channel');
    setStarter(starterHandle());
    this.handle = wrappers.takeReceived(this) ?? native.makeChannel(Math.min(capacity, Number.MAX_SAFE_INTEGER));
    wrappers.own(this, this.handle);
  }

  /** Settles when a receiver or the buffer has the value. Rejects with ChannelClosedError if neither will. */
  send(value: T): Future<void> {
    stageValue(this.handle, value);
    this.#address();
    native.send();
    const future = new Exchange<undefined>(lastHandle(), SEND);
    if (future.handle === NO_HANDLE) future.onValue(undefined);
    return future;
  }

  /** Gives the next value. Rejects with ChannelClosedError once the channel is closed and empty. */
  recv(): Future<T> {
    return this.#receive();
  }

  #receive(): Exchange<T> {
    this.#address();
    native.receive();
    const future = new Exchange<T>(lastHandle(), RECEIVE);
    if (future.handle === NO_HANDLE) future.onValue(readValue(0));
    return future;
  }

  #address(): void {
    placeTurns();
    setStarter(starterHandle());
    setTarget(this.handle);
  }

  /** Receivers get the values already sent, then `error` if there is one. Only the first call counts. */
  close(error?: unknown): void {
    if (native.isClosed(this.handle)) return;
    placeTurns();
    if (error !== undefined) sendError(CLOSE, error);
    native.closeChannel(this.handle, error !== undefined);
  }

  /** Blocks for each value, until the channel is closed. Leaving the loop leaves the channel open. */
  [Symbol.iterator](): IterableIterator<T> {
    const next = (): IteratorResult<T> => {
      currentRunning()?.checkMayWait();
      const future = this.#receive();
      try {
        return { done: false, value: future.status === State.Fulfilled ? future.unwrap() : wait(future) };
      } catch (error) {
        if (future.failure === Outcome.Closed) return DONE;
        throw error;
      }
    };
    const iterator = { next, [Symbol.iterator]: (): IterableIterator<T> => iterator };
    return iterator;
  }

  /** The same for `for await`, without blocking. */
  [Symbol.asyncIterator](): AsyncIterableIterator<T> {
    const pending = new Set<Exchange<T>>();
    let left = false;
    const next = (): Promise<IteratorResult<T>> => {
      if (left) return Promise.resolve(DONE);
      const future = this.#receive();
      if (future.status === State.Fulfilled) return resolveFairly({ done: false, value: future.unwrap() });
      pending.add(future);
      return future.then(
        (value) => {
          pending.delete(future);
          return { done: false, value };
        },
        (error: unknown) => {
          pending.delete(future);
          if (left || future.failure === Outcome.Closed) return DONE;
          throw error;
        },
      );
    };
    const leave = (): Promise<IteratorResult<T>> => {
      left = true;
      for (const future of pending) future.cancel();
      return Promise.resolve(DONE);
    };
    const iterator = { next, return: leave, [Symbol.asyncIterator]: (): AsyncIterableIterator<T> => iterator };
    return iterator;
  }

  /** @internal */
  [toReference](): Reference {
    return wrappers.refer(ReferenceKind.Channel, this, this.handle);
  }
}

revivers[ReferenceKind.Channel] = (handle) => wrappers.find(handle, () => new Channel());
