import type { Channel } from '../channel/channel';
import { functionById, type AnyFunction } from '../loading/task-function';
import { TaskDefinition } from '../task/task';
import type { Text } from './line-batches';
import type { Pacer } from './pacer';

/** One call of a loop or a map. Packed, it is the first value on the loop's shelf. */
export interface Job {
  body: TaskDefinition;
  combine?: TaskDefinition;
  args: unknown[];
  begin: number;
  end: number;
  grain?: number;
  /** Most pieces at once. */
  window?: number;
  /** How long the same loop has just taken, if it is small. */
  lastMs?: number;
  /** The range counts items, which follow on the shelf, and after them their results. */
  isMap?: boolean;
  /** The first result that is not undefined ends it. */
  isSearch?: boolean;
  /** The range counts batches of its lines. */
  text?: Text;
  /** Is told how many items each chunk had. */
  progress?: Channel<number>;
}

/** What one lane keeps for a loop. */
export interface Share {
  job: Job;
  pacer: Pacer;
  body: AnyFunction;
  combine: AnyFunction | undefined;
  child: TaskDefinition | undefined;
  /** Throws if the body has changed this lane's copy of an argument. */
  checkCopies: (() => void) | undefined;
  hasCalledSinceCheck: boolean;
  /** How many pieces are in the middle of their chunks. */
  working: number;
}

/** A lane adds its share to its own copy. */
export type Packed = unknown[] & { share?: Share };
type PackedTask = TaskDefinition | number;
type Rare = Pick<Job, 'window' | 'isMap' | 'isSearch' | 'text' | 'progress'>;
type Fields = [PackedTask, PackedTask | undefined, number, number, number | undefined, number | undefined, Rare?];
const FIELDS = 7;

const packTask = (task: TaskDefinition): PackedTask => (task.isPlain ? task.source.ensureId() : task);
const unpackTask = (task: PackedTask): TaskDefinition =>
  typeof task === 'number' ? new TaskDefinition(functionById(task), {}) : task;

/** A flat list is the least to copy, and to compile the code for. The arguments are first, for the places in errors. */
export function pack(job: Job): Packed {
  const { body, combine, args, begin, end, grain, lastMs, window, isMap, isSearch, text, progress } = job;
  const rare = (isMap ?? isSearch ?? text) && { window, isMap, isSearch, text, progress };
  return [...args, packTask(body), combine && packTask(combine), begin, end, grain, lastMs, rare];
}

/** All have the same fields, so V8 compiles the code of the pieces once. */
export function unpack(packed: Packed): Job {
  const [body, combine, begin, end, grain, lastMs, rare] = packed.slice(-FIELDS) as Fields;
  return {
    body: unpackTask(body),
    combine: combine === undefined ? undefined : unpackTask(combine),
    args: packed.slice(0, -FIELDS),
    begin,
    end,
    grain,
    lastMs,
    window: rare?.window,
    isMap: rare?.isMap,
    isSearch: rare?.isSearch,
    text: rare?.text,
    progress: rare?.progress,
  };
}

export const FIRST_ITEM = 1;
export const firstResult = ({ end }: Job): number => FIRST_ITEM + end;

/** Otherwise each call has to be a task of its own. */
export const isCalledInPlace = ({ source, options }: TaskDefinition): boolean =>
  !source.isNative && options.timeout === undefined && !options.dedicated && !options.arena;
