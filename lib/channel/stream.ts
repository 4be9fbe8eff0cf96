// A stream is a task that sends what its generator yields into a channel, which closes when the task ends.
import { types } from 'node:util';
import { wrongType } from '../errors/checks';
import type { NativeFuture } from '../future/future';
import { defineDerived } from '../loading/derived';
import { NO_HANDLE } from '../native/addon';
import { native } from '../native/connection';
import { TaskFlag } from '../native/protocol';
import { currentRunning } from '../running/running';
import { startTask } from '../task/spawn';
import { TaskDefinition, notJavaScript, type Args, type Task } from '../task/task';
import { wait } from '../waiting/wait';
import { Channel } from './channel';

/** How many values the generator may be ahead, besides the one that it is sending. */
const AHEAD = 16;

const has = (value: unknown, key: symbol): boolean => key in Object(value);

async function drain(made: unknown, into: Channel<unknown>): Promise<void> {
  const items = await made;
  if (!has(items, Symbol.asyncIterator) && !has(items, Symbol.iterator)) {
    throw wrongType('The result of a task in stream()', 'iterable: write the task as a generator', items);
  }
  for await (const item of items as AsyncIterable<unknown>) await into.send(item);
}

const deriveProducer = defineDerived('stream', (fn) => {
  if (types.isAsyncFunction(fn)) return async (...args) => drain(fn(...args.slice(0, -1)), args.at(-1) as never);
  return (...args) => {
    const into = args.pop() as Channel<unknown>;
    const items = fn(...args);
    if (!has(items, Symbol.iterator)) return drain(items, into);
    for (const item of items as Iterable<unknown>) wait(into.send(item));
    return undefined;
  };
});

function producerOf(task: TaskDefinition): TaskDefinition {
  const { source, options, leading } = task;
  if (source.isNative) throw notJavaScript(task, 'be a stream. Give it a Channel to send into');
  // A stream that nobody reads would otherwise keep the process alive for ever.
  return new TaskDefinition(
    deriveProducer([source], () => source.name),
    options,
    leading,
    TaskFlag.Background,
  );
}

const dropped = new FinalizationRegistry<NativeFuture>((producer) => producer.cancel());

class Stream<Y> implements Iterable<Y>, AsyncIterable<Y> {
  readonly #channel: Channel<Y>;
  readonly #producer: NativeFuture;
  readonly #forget: (() => void) | undefined;
  #over = false;

  constructor(channel: Channel<Y>, producer: NativeFuture) {
    this.#channel = channel;
    this.#producer = producer;
    // The task that reads it would otherwise wait for the producer, as for any child.
    this.#forget = producer.parent?.whenEnding(() => producer.cancel());
    // It is waited for only once it has been cancelled or has closed the channel.
    producer.waitsForOthers = false;
    dropped.register(this, producer);
  }

  get [Symbol.toStringTag](): string {
    return 'Stream';
  }

  /** From here on, a failure reaches the reader after the values that came before it. */
  #begin(): void {
    this.#producer.observe();
    if (this.#producer.handle !== NO_HANDLE) native.observe(this.#producer.handle);
  }

  #stop(): void {
    this.#over = true;
    this.#forget?.();
    this.#producer.cancel();
    native.discardChannel(this.#channel.handle);
  }

  /** Once it is cancelled or has closed the channel, the process has to stay for the producer. */
  #ending(): NativeFuture {
    if (this.#producer.handle !== NO_HANDLE) native.keepAliveFor(this.#producer.handle);
    return this.#producer;
  }

  *[Symbol.iterator](): Generator<Y, void> {
    if (this.#over) return;
    currentRunning()?.checkMayWait();
    this.#begin();
    try {
      yield* this.#channel;
      wait(this.#producer);
    } finally {
      const endCleanUp = currentRunning()?.beginCleanUp();
      this.#stop();
      try {
        wait(this.#producer);
      } catch {
        // It has been thrown above, or comes after the last value that the loop wanted.
      }
      endCleanUp?.();
    }
  }

  // Not a generator, which would keep `return` waiting behind a `next` that has no value yet.
  [Symbol.asyncIterator](): AsyncIterableIterator<Y> {
    this.#begin();
    const values = this.#channel[Symbol.asyncIterator]();
    const leave = async (): Promise<IteratorResult<Y>> => {
      const endCleanUp = currentRunning()?.beginCleanUp();
      this.#stop();
      await values.return?.();
      await this.#ending().catch(() => undefined);
      endCleanUp?.();
      return { done: true, value: undefined };
    };
    const next = async (): Promise<IteratorResult<Y>> => {
      if (this.#over) return { done: true, value: undefined };
      const result = await values.next();
      if (!result.done || (this.#over as boolean)) return result;
      this.#over = true;
      this.#forget?.();
      await this.#ending();
      return result;
    };
    const iterator = { next, return: leave, [Symbol.asyncIterator]: (): AsyncIterableIterator<Y> => iterator };
    return iterator;
  }
}

/** Runs a generator as a task. It stays a bounded distance ahead; leaving the loop cancels it. */
export function stream<A extends unknown[], Y>(
  task: Task<A, Iterable<Y> | AsyncIterable<Y>>,
  ...args: Args<A>
): Iterable<Y> & AsyncIterable<Y> {
  const channel = new Channel<Y>(AHEAD);
  const definition: unknown = task instanceof TaskDefinition ? producerOf(task) : task;
  const producer = startTask(definition, [...args, channel], NO_HANDLE, NO_HANDLE);
  native.closeAfter(channel.handle, producer.handle);
  return new Stream(channel, producer);
}
