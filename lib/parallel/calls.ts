// What a piece of a loop does with one chunk. Each step may give a value, or something to wait for.
import { types } from 'node:util';
import { decodeShelved } from '../codec/decode';
import { ListWriter } from '../codec/lists';
import { isThenable } from '../future/thenable';
import { defineDerived } from '../loading/derived';
import type { AnyFunction } from '../loading/task-function';
import { NO_HANDLE, type Handle } from '../native/addon';
import { TaskFlag } from '../native/protocol';
import { Bound } from '../task/bound';
import { startTask } from '../task/spawn';
import { TaskDefinition } from '../task/task';
import { isCopied, watchCopies, type Signature } from './copies';
import { atItem } from './item-error';
import { FIRST_ITEM, firstResult, isCalledInPlace, type Job, type Share } from './job';

export function callerOf(task: TaskDefinition): AnyFunction {
  if (!isCalledInPlace(task)) {
    const call = new TaskDefinition(task.source, task.options, task.leading, TaskFlag.Call);
    return (...args) => startTask(call, args, NO_HANDLE, NO_HANDLE);
  }
  const fn = task.source.fn as AnyFunction;
  return task.leading.length === 0 ? fn : fn.bind(undefined, ...task.leading.map((bound) => (bound as Bound).value));
}

/** For a call that is a task of its own, and so has copies of its own. It takes a Signature last. */
const deriveWatched = defineDerived('watched call', (fn) => {
  const call = (...args: unknown[]): unknown => {
    const check = watchCopies(args.pop() as Signature, fn, args);
    const checked = (value: unknown): unknown => (check?.(), value);
    const result = fn(...args);
    return isThenable(result) ? result.then(checked) : checked(result);
  };
  return types.isAsyncFunction(fn) ? async (...args) => await call(...args) : call;
});

const copiesArrays = (value: unknown): boolean => value instanceof Bound && value.copiedBytes > 0;

export function bodyOf({ body, args, isMap, text }: Job): Pick<Share, 'body' | 'checkCopies'> {
  const { source, options, leading, name } = body;
  if (isMap || source.isNative || !(args.some(isCopied) || leading.some(copiesArrays)))
    return { body: callerOf(body), checkCopies: undefined };
  const signature = { name, leading: leading.map(copiesArrays), given: text ? 1 : 2 };
  if (isCalledInPlace(body)) {
    const all = [...leading.map((bound) => (bound as Bound).value), ...Array<unknown>(signature.given), ...args];
    return { body: callerOf(body), checkCopies: watchCopies(signature, source.fn as AnyFunction, all) };
  }
  const watched = deriveWatched([source], () => source.name);
  const call = callerOf(new TaskDefinition(watched, options, leading));
  return { body: (...given) => call(...given, signature), checkCopies: undefined };
}

/** Yields what has to be waited for, and is given its value or thrown its error. */
export type Steps<R> = Generator<PromiseLike<unknown>, R, unknown>;

export function* mapChunk(job: Job, shelf: Handle, call: AnyFunction, begin: number, end: number): Steps<void> {
  const items = decodeShelved(shelf, FIRST_ITEM + begin, FIRST_ITEM + end, true);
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
