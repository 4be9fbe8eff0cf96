import { withCode } from '../errors/classes';
import { NativeFuture, type Future } from '../future/future';
import { functionById } from '../loading/task-function';
import { NO_HANDLE } from '../native/addon';
import { native } from '../native/connection';
import { setStarter } from '../native/fields';
import { Destination } from '../native/protocol';
import { starterHandle } from '../running/running';
import { startTask } from '../task/spawn';
import { TaskDefinition, definitionOf, type Args, type Task, type TaskOptions } from '../task/task';
import { checkRange, checkTakesRange, type Range } from './checks';
import type { Job } from './job';
import { afterDependencies, combineFor, divideOptions, nameOfLoop, startLoop } from './start';

/** A debug scheduler has no oneTBB under it, and oneTBB's pieces have no timeouts. */
function isForOneTbb({ body, combine, isSearch }: Job, { arena }: TaskOptions): boolean {
  const fits = (task: TaskDefinition): boolean =>
    task.source.isNative && (task.options.timeout ?? task.options.arena) === undefined;
  if (isSearch || !fits(body) || (combine && (!fits(combine) || combine.leading.length > 0))) return false;
  setStarter(starterHandle());
  return arena !== undefined || !native.isDirected();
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
  return startTask(root, given, Destination.Arena, NO_HANDLE);
}

const startWhenReady = afterDependencies('later loop', startLoop);

function start(kind: string, range: Range, given: unknown, combining: unknown[], args: unknown[]): NativeFuture {
  const { begin, end, grain } = checkRange(`${kind}()`, range);
  const [body, options] = divideOptions(definitionOf(given));
  const combine = combining.length > 0 ? combineFor(options, combining[0]) : undefined;
  checkTakesRange(body, args.length);
  const job: Job = { body, combine, args, begin, end, grain };
  if (kind === 'parallelFind') job.isSearch = true;
  return (isForOneTbb(job, options) ? startNative : startWhenReady)(kind, job, options);
}

/**
 * Calls `body` for parts of the range, in the current arena or else the default one. Arguments reach each lane
 * once. Two mistakes that would give wrong results are TypeErrors: a body that changes an argument which is not
 * shared, and one that takes one index instead of a range.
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

/**
 * What a serial search would find: the result, other than undefined, of the lowest part. Later parts are stopped, and
 * their failures do not count.
 */
export function parallelFind<A extends unknown[], R>(
  range: Range,
  body: Task<[begin: number, end: number, ...A], R | undefined>,
  ...args: Args<A>
): Future<Awaited<R> | undefined> {
  return start('parallelFind', range, body, [], args) as NativeFuture<Awaited<R> | undefined>;
}
