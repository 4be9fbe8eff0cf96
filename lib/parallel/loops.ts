import { withCode } from '../errors/classes';
import { NativeFuture, type Future } from '../future/future';
import { defineDerived } from '../loading/derived';
import { functionById } from '../loading/task-function';
import { NO_HANDLE } from '../native/addon';
import { native } from '../native/connection';
import { setStarter } from '../native/fields';
import { Destination } from '../native/protocol';
import { starterHandle } from '../running/running';
import { hasFutures } from '../task/dependencies';
import { startTask } from '../task/spawn';
import { TaskDefinition, definitionOf, type Args, type Task, type TaskOptions } from '../task/task';
import { checkLeadingShared, checkRange, checkTakesRange, type Range } from './checks';
import type { Job } from './job';
import { divideOptions, nameOfLoop, startLoop } from './start';

/** A debug scheduler has no oneTBB under it, and oneTBB's pieces have no timeouts. */
function isForOneTbb({ body, combine }: Job): boolean {
  const fits = (task: TaskDefinition): boolean => task.source.isNative && task.options.timeout === undefined;
  if (!fits(body) || (combine && (!fits(combine) || combine.leading.length > 0))) return false;
  setStarter(starterHandle());
  return !native.isDirected();
}

function startNative(
  kind: string,
  { body, combine, args, begin, end, grain }: Job,
  options: TaskOptions,
): NativeFuture {
  const count = native.countParameters(body.source.id);
  const given = [...body.leading, begin, end, ...args];
  const name = nameOfLoop(kind, body);
  // A further future only gives an order.
  if (given.length < count || given.slice(count).some((extra) => !(extra instanceof NativeFuture))) {
    const message = `The native "${body.name}" takes ${count} arguments with its begin and end, but ${kind}() would give it ${given.length}`;
    throw withCode(new TypeError(message), 'ERR_INVALID_ARG_TYPE');
  }
  given.splice(count, 0, begin, end, grain ?? 0, body.leading.length);
  const source = functionById(native.nativeLoop(name, body.source.id, combine?.source.id));
  const root = new TaskDefinition(source, name === source.name ? options : { ...options, name });
  return startTask(Object.assign(root, { needsSharedArrays: true }), given, Destination.Arena, NO_HANDLE);
}

/** A task that has the futures among the arguments for its dependencies, and then starts the loop. */
const deriveLater = defineDerived(
  'later loop',
  () =>
    (kind, job, ...args) =>
      startLoop(kind as string, { ...(job as Job), args }, {}),
);

function start(kind: string, range: Range, given: unknown, combining: unknown[], args: unknown[]): NativeFuture {
  const { begin, end, grain } = checkRange(`${kind}()`, range);
  const [body, options] = divideOptions(definitionOf(given));
  const combine = combining.map((task) => divideOptions(definitionOf(task))[0]).at(0);
  checkTakesRange(body, args.length);
  checkLeadingShared(body);
  const job: Job = { body, combine, args, begin, end, grain };
  if (isForOneTbb(job)) return startNative(kind, job, options);
  if (!hasFutures(args)) return startLoop(kind, job, options);
  const later = new TaskDefinition(
    deriveLater([], () => kind),
    { ...options, name: nameOfLoop(kind, body) },
  );
  const laterArgs = [kind, { ...job, args: [] }, ...args];
  return startTask(Object.assign(later, { needsSharedArrays: true }), laterArgs, Destination.Arena, NO_HANDLE);
}

/**
 * Calls `body` for parts of the range, in the current arena or else the default one. Arguments reach each lane
 * once. Two mistakes that would give wrong results are TypeErrors: a typed array, at any depth, that is not
 * shared, and a body that takes one index instead of a range.
 */
export function parallelFor<A extends unknown[]>(
  range: Range,
  body: Task<[begin: number, end: number, ...A]>,
  ...args: Args<A>
): Future<void> {
  return start('parallelFor', range, body, [], args) as NativeFuture<undefined>;
}

/**
 * Like `parallelFor`, and combines the results in index order; an empty range gives `body(begin, begin)`. With a
 * `grain`, floating-point results are the same on every run.
 */
export function parallelReduce<A extends unknown[], R>(
  range: Range,
  body: Task<[begin: number, end: number, ...A], R>,
  combine: Task<[left: Awaited<R>, right: Awaited<R>], Awaited<R>>,
  ...args: Args<A>
): Future<Awaited<R>> {
  return start('parallelReduce', range, body, [combine], args) as NativeFuture<Awaited<R>>;
}
