import { Channel } from '../channel/channel';
import { ListWriter } from '../codec/lists';
import { abortSignal, checkOptions, ofType, wrongType } from '../errors/checks';
import type { Future, NativeFuture } from '../future/future';
import { NO_HANDLE } from '../native/addon';
import { native } from '../native/connection';
import { Destination } from '../native/protocol';
import { ensureStarted } from '../runtime/runtime';
import { checkAdmission, destinationOf } from '../task/spawn';
import { definitionOf, type Task } from '../task/task';
import { positive } from './checks';
import { FIRST_ITEM, type Job } from './job';
import { reportProgress } from './progress';
import { divideOptions, nameOfLoop, startLoop } from './start';

/** The options of `parallelMap`. */
export interface MapOptions {
  /** Most items in flight. Default 128, or 4 for each slot if that is more. */
  window?: number;
  /** Cancels the map when it aborts. */
  signal?: AbortSignal;
  /** Is called on this thread as items end, and last with `done` at `total`. If it throws, the map is cancelled. */
  onProgress?: (done: number, total: number) => void;
}

const KIND = 'parallelMap';

/**
 * Calls `task` for each item, in the current arena or else the default one, and gives the results in the items'
 * order. Cheap items are batched. The first error stops the rest, and has its item's index as `itemIndex`.
 */
export function parallelMap<T, R>(
  items: Iterable<T>,
  task: Task<[item: T], R>,
  options: MapOptions = {},
): Future<Awaited<R>[]> {
  checkOptions('parallelMap()', options, { window: positive, signal: abortSignal, onProgress: ofType('function') });
  if (typeof (items as Partial<Iterable<T>> | null | undefined)?.[Symbol.iterator] !== 'function') {
    throw wrongType('The items of parallelMap()', 'iterable (parallelStream takes an async source)', items);
  }
  const [body, ofLoop] = divideOptions(definitionOf(task));
  const list: unknown[] = Array.isArray(items) ? items : Array.from(items);
  const { length } = list;
  const { window, signal, onProgress } = options;
  const progress = onProgress && new Channel<number>(Infinity);
  const job: Job = { body, args: [], begin: 0, end: length, window, isMap: true, progress };
  const signals = [signal, ofLoop.signal].filter((given) => given !== undefined);
  ofLoop.signal = signals.length > 1 ? AbortSignal.any(signals) : signals.at(0);

  const future = startLoop(KIND, job, ofLoop, ({ shelf }) => {
    const name = nameOfLoop(KIND, body);
    const writer = new ListWriter(shelf, FIRST_ITEM, { name }, 'items', false);
    try {
      for (let i = 0; i < length; i++) writer.add(i, list[i]);
      // A refused call must leave the caller its buffers.
      ensureStarted();
      if (writer.moves) checkAdmission(name, destinationOf(definitionOf(task), Destination.Arena), NO_HANDLE);
      writer.commit();
    } catch (error) {
      native.forgoAdmission();
      throw error;
    } finally {
      writer.end();
    }
  });
  if (progress) reportProgress(future, progress, length, onProgress);
  return future as NativeFuture<Awaited<R>[]>;
}
