import type { Channel } from '../channel/channel';
import type { AnyFunction } from '../loading/task-function';
import type { TaskDefinition } from '../task/task';
import type { Text } from './line-batches';
import type { Pacer } from './pacer';

/** One call of a loop or a map. It is the first value on the loop's shelf. */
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
  /** A lane adds this to its own copy. */
  share?: Share;
}

/** What one lane keeps for a loop. */
export interface Share {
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

export const FIRST_ITEM = 1;
export const firstResult = ({ end }: Job): number => FIRST_ITEM + end;

/** Otherwise each call has to be a task of its own. */
export const isCalledInPlace = ({ source, options }: TaskDefinition): boolean =>
  !source.isNative && options.timeout === undefined && !options.dedicated && !options.arena;
