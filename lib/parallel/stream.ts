import { addAbortListener } from 'node:events';
import { Arena } from '../arena/arena';
import { abortSignal, checkOptions, ofType, wrongType } from '../errors/checks';
import { AbortError } from '../errors/classes';
import { State, type NativeFuture } from '../future/future';
import { NO_HANDLE } from '../native/addon';
import { Destination, TaskFlag } from '../native/protocol';
import { currentRunning } from '../running/running';
import { defaultSlots } from '../runtime/runtime';
import { startTask } from '../task/spawn';
import { TaskDefinition, definitionOf, type Task } from '../task/task';
import { positive } from './checks';
import { atItem } from './item-error';
import { abandonSource, windowFor, type Source } from './source';

/** The options of `parallelStream`. */
export interface StreamOptions {
  /** Most items that have been read and whose results have not been taken. Default 16, or 4 for each slot. */
  window?: number;
  /** Cancels the stream when it aborts. */
  signal?: AbortSignal;
  /** False gives each result as soon as it is there. Default true. */
  ordered?: boolean;
}

/** The items between a source and a consumer. */
class Window {
  /** By their indexes. */
  private readonly flying = new Map<number, NativeFuture>();
  /** Those of them that have ended, in the order that they did. */
  private readonly landed = new Set<number>();
  private readonly iterator: Iterator<unknown> | AsyncIterator<unknown>;
  private readonly isAsync: boolean;
  private read = 0;
  private hasBegun = false;
  private isReading = false;
  private isStopped = false;
  private isExhausted = false;
  /** Of the source, or of an item that could not be sent. It comes after the results before it. */
  private failure: { error: unknown } | undefined = undefined;
  private wake: (() => void) | undefined = undefined;

  constructor(
    private readonly source: Source,
    private readonly start: (item: unknown) => NativeFuture,
    private readonly size: number,
    private readonly ordered: boolean,
  ) {
    const iterator = source[Symbol.asyncIterator]?.();
    this.isAsync = iterator !== undefined;
    this.iterator = iterator ?? (source as Iterable<unknown>)[Symbol.iterator]();
  }

  open(signal: AbortSignal | undefined): AsyncGenerator {
    const results = this.results(signal);
    const end = results.return.bind(results);
    results.return = (value: unknown) => {
      const endCleanUp = currentRunning()?.beginCleanUp();
      return (this.hasBegun ? end(value) : this.close().then(() => end(value))).finally(endCleanUp);
    };
    return results;
  }

  private async *results(signal: AbortSignal | undefined): AsyncGenerator {
    this.hasBegun = true;
    const listener = signal && addAbortListener(signal, () => this.stopFrom(0));
    try {
      for (let taken = 0; ;) {
        if (signal?.aborted) throw new AbortError('parallelStream() was cancelled', { cause: signal.reason });
        this.fill();
        const index = this.ordered ? taken : (this.landed.values().next().value ?? -1);
        const future = this.landed.delete(index) ? this.flying.get(index) : undefined;
        if (future) {
          if (future.status === State.Rejected) throw atItem(future.value, index);
          yield future.value;
          this.flying.delete(index);
          taken++;
        } else if (this.flying.size > 0 || !this.isStopped) {
          await new Promise<void>((resolve) => (this.wake = resolve));
        } else if (this.failure) {
          throw this.failure.error;
        } else {
          return;
        }
      }
    } finally {
      listener?.[Symbol.dispose]();
      await this.close();
    }
  }

  private fill(): void {
    while (!this.isStopped && !this.isReading && this.flying.size < this.size) {
      try {
        const next = this.iterator.next();
        if (this.isAsync) this.awaitItem(Promise.resolve(next));
        else this.accept(next as IteratorResult<unknown>);
      } catch (error) {
        this.end({ error });
      }
    }
  }

  private awaitItem(next: Promise<IteratorResult<unknown>>): void {
    this.isReading = true;
    next.then(
      (result) => {
        this.isReading = false;
        this.accept(result);
        this.fill();
      },
      (error: unknown) => this.end({ error }),
    );
  }

  private accept({ done, value }: IteratorResult<unknown, unknown>): void {
    if (done) this.end(undefined);
    if (this.isStopped) return;
    const index = this.read++;
    try {
      const future = this.start(value);
      this.flying.set(index, future);
      const land = (): void => {
        this.landed.add(index);
        // Results before a failure are still wanted, if they come in order.
        if (future.status === State.Rejected) this.stopFrom(this.ordered ? index : 0);
        this.wake?.();
      };
      future.then(land, land);
    } catch (error) {
      this.failure = { error: atItem(error, index) };
      this.stopFrom(index);
    }
  }

  /** The source has no more. */
  private end(failure: { error: unknown } | undefined): void {
    this.isExhausted = this.isStopped = true;
    this.failure ??= failure;
    this.wake?.();
  }

  private stopFrom(first: number): void {
    this.isStopped = true;
    // Newest first, so that no queued task starts in the place of one that has stopped.
    for (const [index, future] of [...this.flying].reverse()) if (index >= first) future.cancel();
    this.wake?.();
  }

  private async close(): Promise<void> {
    this.stopFrom(0);
    await Promise.allSettled(this.flying.values());
    if (this.isExhausted) return;
    if (!this.isReading && this.read > 0) {
      await this.iterator.return?.();
      return;
    }
    abandonSource(this.source, this.iterator);
  }
}

/**
 * Maps a source of any length with at most `window` items in flight, in the current arena or else the default
 * one. It closes the source when the consumer stops. Fits `stream.pipeline`.
 */
export function parallelStream<T, R>(
  source: Iterable<T> | AsyncIterable<T>,
  task: Task<[item: T], R>,
  options: StreamOptions = {},
): AsyncIterable<Awaited<R>> {
  checkOptions('parallelStream()', options, { window: positive, signal: abortSignal, ordered: ofType('boolean') });
  const given = source as Source | null | undefined;
  if (!given?.[Symbol.asyncIterator] && !given?.[Symbol.iterator]) {
    throw wrongType('The source of parallelStream()', 'iterable or async iterable', source);
  }
  const body = definitionOf(task);
  const definition = new TaskDefinition(body.source, body.options, body.leading, TaskFlag.Item);
  // Items are read later, when the caller may have left `execute`.
  const arena = body.options.arena ?? Arena.current();
  const start = (item: unknown): NativeFuture =>
    startTask(definition, [item], arena?.handle ?? Destination.Arena, NO_HANDLE);
  const { window = windowFor(arena?.maxConcurrency ?? defaultSlots()), ordered = true } = options;
  return new Window(given, start, window, ordered).open(options.signal) as AsyncIterable<Awaited<R>>;
}
