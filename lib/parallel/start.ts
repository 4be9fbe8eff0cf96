// Starts the root of a loop whose splitting is done in JavaScript, and is the function of its pieces.
import { types } from 'node:util';
import { NativeFuture } from '../future/future';
import { now } from '../host/timers';
import { defineDerived } from '../loading/derived';
import type { TaskFunction } from '../loading/task-function';
import { NO_HANDLE } from '../native/addon';
import { Destination, TaskFlag } from '../native/protocol';
import { currentRunning, type Running } from '../running/running';
import { Bound } from '../task/bound';
import { hasFutures } from '../task/dependencies';
import { startTask } from '../task/spawn';
import { TaskDefinition, definitionOf, type TaskOptions } from '../task/task';
import { wait } from '../waiting/wait';
import type { Steps } from './calls';
import { isCalledInPlace, pack, type Job } from './job';
import { Piece, type Part } from './piece';

type Step = IteratorResult<PromiseLike<unknown>, unknown>;

function resume(steps: Steps<unknown>, future: NativeFuture): Step {
  let value: unknown;
  try {
    value = wait(future);
  } catch (error) {
    return steps.throw(error);
  }
  return steps.next(value);
}

export async function awaitSteps(steps: Steps<unknown>, step: Step = steps.next()): Promise<unknown> {
  while (!step.done) {
    step = await Promise.resolve(step.value).then(
      (value) => steps.next(value),
      (error: unknown) => steps.throw(error),
    );
  }
  return step.value;
}

function finishAsync(piece: Piece, steps: Steps<unknown>, first: Step): Promise<unknown> {
  piece.isAsync = true;
  return awaitSteps(steps, first).finally(() => piece.close());
}

/** It blocks for futures while it may, and turns async at the first promise. */
function runPiece(isAsync: boolean, [bound, ...range]: unknown[]): unknown {
  const running = currentRunning() as Running;
  let piece: Piece;
  try {
    piece = new Piece(running, bound as Bound, range as Part, isAsync);
  } catch (error) {
    (bound as Bound).release();
    throw error;
  }
  const steps = piece.steps();
  let step: Step | undefined;
  try {
    let next = steps.next();
    while (!next.done && next.value instanceof NativeFuture && running.mayBlock) next = resume(steps, next.value);
    step = next;
  } finally {
    if (!step || step.done) piece.close();
  }
  return step.done ? step.value : finishAsync(piece, steps, step);
}

const synchronous = (...args: unknown[]): unknown => runPiece(false, args);
// eslint-disable-next-line @typescript-eslint/require-await -- the scheduler goes by the declaration
const async = async (...args: unknown[]): Promise<unknown> => runPiece(true, args);

/** For each kind of loop, since the scheduler learns from a function's calls where to run it. */
const derivePiece = (kind: string): ReturnType<typeof defineDerived> =>
  defineDerived(kind, (...parts) => (parts.some(types.isAsyncFunction) ? async : synchronous));

const PIECES = { loop: derivePiece('loop'), map: derivePiece('map') };
/** Calls that are tasks of their own are awaited, and so tie up no second lane. */
const deriveAwaiting = defineDerived('loop of tasks', () => async);
/** It says nothing about what the body returns. */
const deriveEmpty = defineDerived('empty loop', () => synchronous);

export function pieceFunctionOf(job: Job, name: string): TaskFunction {
  if (job.begin === job.end && !job.combine && !job.text) return deriveEmpty([], () => 'an empty loop');
  const calls = job.combine ? [job.body, job.combine] : [job.body];
  const inPlace = calls.filter(isCalledInPlace).map(({ source }) => source);
  if (inPlace.length < calls.length) return deriveAwaiting(inPlace, () => 'a loop of tasks');
  return PIECES[job.isMap ? 'map' : 'loop'](inPlace, () => name);
}

/** A loop that ends sooner than this is small, if it has enough indexes to be cut into chunks. */
const SMALL_MS = 4;
const LEAST_SMALL_LENGTH = 256;

/** Each function's latest loop. */
const latestLoops = new WeakMap<TaskFunction, { length: number; ms: number }>();

/** The options of a body that apply to each call of it, and those that apply to the loop. */
export function divideOptions(task: TaskDefinition): [ofCalls: TaskDefinition, ofLoop: TaskOptions] {
  if (task.flags === 0 && !task.hasDetails) return [task, {}];
  const { signal, detached, grace, arena, ...ofCalls } = task.options;
  return [new TaskDefinition(task.source, { ...ofCalls, grace }, task.leading), { signal, detached, grace, arena }];
}

/** It is called where the loop runs, unless it has an arena of its own. */
export function combineFor(ofLoop: TaskOptions, task: unknown): TaskDefinition {
  const [combine, { arena }] = divideOptions(definitionOf(task));
  return arena && arena !== ofLoop.arena ? combine.with({ arena }) : combine;
}

export const nameOfLoop = (kind: string, body: TaskDefinition): string => `${kind}(${body.name})`;

/** `fill` may add to the job's shelf. It is called last, just before the root starts. */
export function startLoop(kind: string, job: Job, options: TaskOptions, fill?: (bound: Bound) => void): NativeFuture {
  const name = nameOfLoop(kind, job.body);
  const source = pieceFunctionOf(job, name);
  const root = new TaskDefinition(source, name === source.name ? options : { ...options, name }, [], TaskFlag.Loop);
  const length = job.end - job.begin;
  const latest = latestLoops.get(source);
  if (
    latest &&
    latest.ms < SMALL_MS &&
    length <= 2 * latest.length &&
    length >= LEAST_SMALL_LENGTH * (job.grain ?? 1)
  ) {
    job.lastMs = latest.ms;
  }
  const bound = Bound.of({ name }, 'args', pack(job));
  try {
    fill?.(bound);
    const start = now();
    const future = startTask(root, [bound.unopened], Destination.Arena, NO_HANDLE);
    future.whenSettled = () => latestLoops.set(source, { length, ms: now() - start });
    return future;
  } finally {
    bound.release();
  }
}

type Start = (kind: string, job: Job, options: TaskOptions) => NativeFuture;

/** At the top level of a module. Futures among the arguments are the dependencies of a task, which then calls `start`. */
export function afterDependencies(name: string, start: Start): Start {
  const derive = defineDerived(
    name,
    () =>
      (kind, job, ...args) =>
        start(kind as string, { ...(job as Job), args }, {}),
  );
  return (kind, job, options) => {
    if (!hasFutures(job.args)) return start(kind, job, options);
    const later = new TaskDefinition(
      derive([], () => kind),
      { ...options, name: nameOfLoop(kind, job.body) },
    );
    return startTask(later, [kind, { ...job, args: [] }, ...job.args], Destination.Arena, NO_HANDLE);
  };
}
