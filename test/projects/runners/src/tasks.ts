import * as greenArena from 'green-arena';
import { task as declareAParallelTask, spawn, task, wait, type Task } from 'green-arena';
import { Level } from '@lib/level';

export const scale = task(import.meta, (n: number): number => n * Level.High);

export const scaleTwice = task(import.meta, (n: number): number => wait(spawn(scale, wait(spawn(scale, n)))));

export const echo = task(import.meta, (value: unknown): unknown => value);

export const variable = task(import.meta, (name: string): string | undefined => process.env[name]);

export const refuse = task(import.meta, (): never => {
  throw Object.assign(new RangeError('refused', { cause: new TypeError('why') }), { code: 'REFUSED' });
});

function makeATaskThatAlwaysReturns(value: number): Task<[], number> {
  return task(import.meta, () => value);
}

// Compilers disagree on where each of these calls stands.
export const spellings = [
  declareAParallelTask(import.meta, () => 1),
  greenArena.task(import.meta, () => 2),
  task<[unused?: Record<string, unknown>], number>(import.meta, () => 3),
  makeATaskThatAlwaysReturns(4),
  ...[5, 6].map((n) => task(import.meta, () => n)),
  ...[task(import.meta, () => 7), task(import.meta, () => 8)],
];
