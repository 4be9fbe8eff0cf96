import { Encoder } from './codec/encode';
import { withCode } from './errors';
import { NativeFuture, type Future } from './future';
import { starterHandle } from './lane/running';
import { NO_HANDLE, type Handle } from './native/addon';
import { native, words } from './native/connection';
import { Word } from './native/protocol';
import { ensureStarted } from './runtime';
import { TaskDefinition, notATask, type Args, type Task } from './task';

/** @internal */
export function arenaClosed(action: string): Error {
  return withCode(new Error(`Cannot ${action}: the arena is closed. Use a new Arena`), 'ERR_ARENA_CLOSED');
}

function place(scheduler: Handle, group: Handle): void {
  words[Word.Starter] = starterHandle();
  words[Word.Scheduler] = scheduler;
  words[Word.Group] = group;
}

/** @internal The one way in which tasks start. */
export function startTask<R>(task: unknown, args: unknown[], scheduler: Handle, group: Handle): Future<R> {
  if (!(task instanceof TaskDefinition)) throw notATask(task);
  const { source } = task;
  if (source.id < 0) source.register();
  ensureStarted();

  const encoder = Encoder.begin(task, 'arguments');
  try {
    encoder.list(args, 0);
    place(scheduler, group);
    // A refused call must leave the caller its buffers.
    if (encoder.moves && !native.admits()) throw arenaClosed(`start "${task.name}"`);
    encoder.commit();
  } finally {
    encoder.end();
  }
  words[Word.Function] = source.id;
  words[Word.Flags] = task.flags;
  if (task.options.name !== undefined) native.nameNextTask(task.options.name);
  native.spawn();
  const handle = words[Word.Handle];
  if (handle === NO_HANDLE) throw arenaClosed(`start "${task.name}"`);
  return new NativeFuture<R>(handle, task);
}

/** Starts a task on the current scheduler: the enclosing arena, else green threads. */
export function spawn<A extends unknown[], R>(task: Task<A, R>, ...args: Args<A>): Future<Awaited<R>> {
  return startTask(task, args, NO_HANDLE, NO_HANDLE);
}
