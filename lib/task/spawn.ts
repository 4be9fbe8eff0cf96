import { placeTurns } from '../async-value/turn';
import { Encoder } from '../codec/encode';
import { LimitError, withCode } from '../errors/classes';
import { NativeFuture, type Future } from '../future/future';
import { SignalledFuture, idOfSignal } from '../future/signalled';
import { checkIsNotLoading } from '../loading/self-start';
import { NO_HANDLE, type Handle } from '../native/addon';
import { native } from '../native/connection';
import { lastHandle, lastTaskConnects, setDestination, setStarter, setTask } from '../native/fields';
import { Destination, TaskFlag } from '../native/protocol';
import { seat } from '../native/seat';
import { recordOrigin } from '../results/origin';
import { currentRunning, starterHandle, type Locals } from '../running/running';
import { currentLocals } from '../running/task-local';
import { publishProgram } from '../runtime/program';
import { ensureStarted } from '../runtime/runtime';
import { Dependencies, hasFutures } from './dependencies';
import { definitionOf, type Args, type Task, type TaskDefinition, type TaskOptions } from './task';

/** @internal */
export function arenaClosed(action: string): Error {
  return withCode(new Error(`Cannot ${action}: the arena is closed. Use a new Arena`), 'ERR_ARENA_CLOSED');
}

/** @internal For a task that the addon has just refused. */
export function refusal(name: string): Error {
  const limit = native.refusal();
  return limit ? new LimitError(`Cannot start "${name}": ${limit}`) : arenaClosed(`start "${name}"`);
}

/** @internal Tells the next call to the addon where a task is to go. */
export function place(scheduler: Handle, group: Handle): void {
  setStarter(starterHandle());
  setDestination(scheduler, group);
}

/** @internal Before a call gives anything away. If the task is not started after all, call `native.forgoAdmission`. */
export function checkAdmission(name: string, scheduler: Handle, group: Handle): void {
  place(scheduler, group);
  if (!native.admits()) throw refusal(name);
}

type Ban = (name: string) => Error;
let ban: Ban | undefined;

/** @internal From now on this thread starts no task, or does again. Returns the former ban. */
export function banTasks(next: Ban | undefined): Ban | undefined {
  const former = ban;
  ban = next;
  return former;
}

/** @internal Where a task goes that would otherwise go to `scheduler`. */
export function destinationOf({ options }: TaskDefinition, scheduler: Handle): Handle {
  return options.arena?.handleForTask() ?? scheduler;
}

function stageDetails({ name, timeout, grace, signal }: TaskOptions, aborted: boolean): void {
  if (name !== undefined) native.nameNextTask(name);
  if ((timeout ?? grace ?? signal) !== undefined) native.limitNextTask(timeout, grace, signal && idOfSignal(signal));
  if (aborted) native.cancelNextTask();
}

function sendArguments(
  task: TaskDefinition,
  args: unknown[],
  scheduler: Handle,
  group: Handle,
  locals: Locals | undefined,
  dependencies: Dependencies | undefined,
): void {
  const encoder = Encoder.begin(task, 'arguments');
  try {
    encoder.list(args, 0, locals ? 1 : 0);
    if (locals) encoder.named('TaskLocal', locals);
    // A refused call must leave the caller its buffers, and its futures unobserved.
    if (encoder.moves || dependencies) checkAdmission(task.name, scheduler, group);
    dependencies?.stage(task);
    // A task that shares nothing with its caller cannot notice a turn, which may be an argument of an outer call.
    if (encoder.shares) placeTurns();
    encoder.commit();
  } catch (error) {
    native.forgoAdmission();
    throw error;
  } finally {
    encoder.end();
  }
}

function submit<R>(
  task: TaskDefinition,
  args: unknown[],
  usual: Handle,
  group: Handle,
  dependencies?: Dependencies,
): NativeFuture<R> {
  const functionId = task.source.ensureId();
  if (ban) throw ban(task.name);
  if (seat) checkIsNotLoading(task.source);
  else publishProgram();
  ensureStarted();
  const deferred = usual === (Destination.Deferred as Handle);
  const scheduler = task.hasDetails && !deferred ? destinationOf(task, usual) : usual;
  const inherited = currentLocals();
  const locals = inherited && !task.source.isNative ? inherited : undefined;

  const aborted = task.hasDetails && task.options.signal?.aborted === true;
  const flags = task.flags | (dependencies ? TaskFlag.HasDependencies : 0) | (locals ? TaskFlag.HasLocals : 0);
  if (locals || dependencies || !Encoder.sendNumbers(args))
    sendArguments(task, args, scheduler, group, locals, dependencies);
  place(scheduler, group);
  setTask(functionId, flags);
  if (task.hasDetails) stageDetails(task.options, aborted);
  if (deferred) native.defer();
  else native.spawn();
  const handle = lastHandle();
  if (handle === NO_HANDLE) throw refusal(task.name);
  const signal = task.hasDetails && task.options.signal;
  const future = signal ? new SignalledFuture<R>(handle, task, signal) : new NativeFuture<R>(handle, task);
  const starter = currentRunning();
  if (starter) starter.hasStarted = true;
  if (group === NO_HANDLE && !task.options.detached) future.parent = starter;
  future.waitsForOthers = lastTaskConnects();
  if (!(task.flags & TaskFlag.Piece)) future.origin = recordOrigin(startTask);
  return future;
}

/** @internal The one way in which tasks are made. */
export function startTask<R>(task: unknown, given: unknown[], scheduler: Handle, group: Handle): NativeFuture<R> {
  const leading = (task as Partial<TaskDefinition> | null | undefined)?.leading;
  const args = leading?.length ? [...leading, ...given] : given;
  if (!hasFutures(args)) return submit(definitionOf(task), args, scheduler, group);
  const dependencies = new Dependencies(args);
  try {
    const future = submit<R>(definitionOf(task), dependencies.makeArguments(), scheduler, group, dependencies);
    dependencies.accept(future);
    return future;
  } catch (error) {
    dependencies.giveUp();
    throw error;
  }
}

/**
 * Starts a task on the current scheduler: the enclosing arena or DebugScheduler, else green threads.
 * A Future among the arguments is a dependency: the task starts once it has the value.
 */
export function spawn<A extends unknown[], R>(task: Task<A, R>, ...args: Args<A>): Future<Awaited<R>> {
  return startTask<Awaited<R>>(task, args, NO_HANDLE, NO_HANDLE);
}
