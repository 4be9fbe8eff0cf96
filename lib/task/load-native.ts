import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ofType } from '../errors/checks';
import { withCode } from '../errors/classes';
import { functionById } from '../loading/task-function';
import { native } from '../native/connection';
import { TaskDefinition, type Task } from './task';

/** The folder of green_arena.h, for a compiler's -I. */
export const includeDir = join(dirname(__dirname), 'native', 'include');

/**
 * The tasks of a shared library written against green_arena.h. They go wherever a Task goes, and need
 * no lane: they run on oneTBB's threads, or as green threads on stacks of their own.
 */
export function loadNative<T extends Record<string, (...args: never) => unknown>>(
  path: string | URL,
): { [K in keyof T]: Task<Parameters<T[K]>, ReturnType<T[K]>> } {
  const given = path instanceof URL ? fileURLToPath(path) : path;
  ofType('string')(given, 'The path of loadNative()');
  // The system would search its own folders for a bare name.
  const file = resolve(given);
  if (!existsSync(file)) {
    const message = `There is no library at ${file}. Build it with: cc -shared -fPIC -I ${JSON.stringify(includeDir)} …`;
    throw withCode(new Error(message), 'ERR_NATIVE_LIBRARY');
  }
  const loaded = native.loadLibrary(file);
  if (typeof loaded === 'string') throw withCode(new Error(loaded), 'ERR_NATIVE_LIBRARY');
  const tasks = loaded.map((id) => new TaskDefinition(functionById(id), {}));
  return Object.fromEntries(tasks.map((task) => [task.name, task])) as never;
}
