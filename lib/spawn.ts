import { Encoder } from './codec/encode';
import { Dependencies, hasFutures } from './dependencies';
import { withCode } from './errors';
import { NativeFuture, type Future } from './future';
import { currentRunning, starterHandle } from './lane/running';
import { NO_HANDLE, type Handle } from './native/addon';
import { native, words } from './native/connection';
import { TaskFlag, Word } from './native/protocol';
import { ensureStarted } from './runtime';
import { SignalledFuture } from './signalled';
import { TaskDefinition, notATask, type Args, type Task, type TaskOptions } from './task';
import { placeTurns } from './turn';

/** @internal */
export function arenaClosed(action: string): Error {
  return withCode(new Error(`Cannot ${action}: the arena is closed. Use a new Arena`), 'ERR_ARENA_CLOSED');
}

/** @internal Tells the next call to the addon where a task is to go. */
export function place(scheduler: Handle, group: Handle): void {
  words[Word.Starter] = starterHandle();
  words[Word.Scheduler] = scheduler;
  words[Word.Group] = group;
}

/** @internal In the place of a scheduler: the task is held until its handle is run. */
export const DEFERRED = -2;

function stageDetails({ name, timeout, grace }: TaskOptions, aborted: boolean): void {
  if (name !== undefined) native.nameNextTask(name);
  if ((timeout ?? grace) !== undefined) native.limitNextTask(timeout, grace);
  if (aborted) native.cancelNextTask();
}

function submit<R>(
  task: unknown,
  args: unknown[],
  scheduler: Handle,
  group: Handle,
  dependencies?: Dependencies,
): NativeFuture<R> {
  if (!(task instanceof TaskDefinition)) throw notATask(task);
  const functionId = task.source.ensureId();
  ensureStarted();
  const deferred = scheduler === DEFERRED;

  const aborted = task.hasDetails && task.options.signal?.aborted === true;
  const encoder = Encoder.begin(task, 'arguments');
  try {
    encoder.list(args, 0);
    // A refused call must leave the caller its buffers, and its futures unobserved.
    if (!deferred && (encoder.moves || dependencies)) {
      place(scheduler, group);
      if (!native.admits()) throw arenaClosed(`start "${task.name}"`);
    }
    dependencies?.stage(task);
    // A task that shares nothing with its caller cannot notice a turn, which may be an argument of an outer call.
    if (encoder.shares) placeTurns();
    encoder.commit();
  } finally {
    encoder.end();
  }
  place(deferred ? NO_HANDLE : scheduler, group);
  words[Word.Function] = functionId;
  words[Word.Flags] = dependencies ? task.flags | TaskFlag.HasDependencies : task.flags;
  if (task.hasDetails) stageDetails(task.options, aborted);
  if (deferred) native.defer();
  else native.spawn();
  const handle = words[Word.Handle];
  if (handle === NO_HANDLE) throw arenaClosed(`start "${task.name}"`);
  const signal = task.hasDetails && task.options.signal;
  const future = signal ? new SignalledFuture<R>(handle, task, signal) : new NativeFuture<R>(handle, task);
  if (group === NO_HANDLE && !task.options.detached) future.parent = currentRunning();
  return future;
}

/** @internal The one way in which tasks are made. */
export function startTask<R>(task: unknown, args: unknown[], scheduler: Handle, group: Handle): NativeFuture<R> {
  if (!hasFutures(args)) return submit(task, args, scheduler, group);
  const dependencies = new Dependencies(args);
  try {
    const future = submit<R>(task, dependencies.makeArguments(), scheduler, group, dependencies);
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
