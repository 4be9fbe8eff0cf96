// What a piece of a loop does with one chunk. Each step may give a value, or something to wait for.
import { decodeShelved } from '../codec/decode';
import { ListWriter } from '../codec/lists';
import { isThenable } from '../future/thenable';
import type { AnyFunction } from '../loading/task-function';
import { NO_HANDLE, type Handle } from '../native/addon';
import { TaskFlag } from '../native/protocol';
import type { Bound } from '../task/bound';
import { startTask } from '../task/spawn';
import { TaskDefinition } from '../task/task';
import { atItem } from './item-error';
import { FIRST_ITEM, firstResult, isCalledInPlace, type Job } from './job';

export function callerOf(task: TaskDefinition): AnyFunction {
  if (!isCalledInPlace(task)) {
    const call = new TaskDefinition(task.source, task.options, task.leading, TaskFlag.Call);
    return (...args) => startTask(call, args, NO_HANDLE, NO_HANDLE);
  }
  const fn = task.source.fn as AnyFunction;
  return task.leading.length === 0 ? fn : fn.bind(undefined, ...task.leading.map((bound) => (bound as Bound).value));
}

/** Yields what has to be waited for, and is given its value or thrown its error. */
export type Steps<R> = Generator<PromiseLike<unknown>, R, unknown>;

export function* mapChunk(job: Job, shelf: Handle, call: AnyFunction, begin: number, end: number): Steps<void> {
  const items = decodeShelved(shelf, FIRST_ITEM + begin, FIRST_ITEM + end, true, []);
  const results = new ListWriter(shelf, firstResult(job), job.body, 'results', true);
  let index = begin;
  try {
    for (; index < end; index++) {
      const result = call(items[index - begin]);
      results.add(index, isThenable(result) ? yield result : result);
    }
    results.commit();
  } catch (error) {
    throw atItem(error, index);
  } finally {
    results.end();
  }
  void job.progress?.send(end - begin);
}
