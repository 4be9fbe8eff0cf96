import { Arena } from './arena';
import { native } from './native/connection';
import { wrongType } from './options';

export interface Stats {
  /** Tasks that have not begun. */
  queued: number;
  /** Tasks that are executing. */
  running: number;
  /** Tasks that have begun, and are waiting, awaiting, or left with children to wait for. */
  waiting: number;
  completed: number;
  failed: number;
  cancelled: number;
  /** Tasks that one lane queued and another took. */
  steals: number;
  /** Calls of tbb::task::suspend, and parks of green threads. */
  suspensions: number;
  /** Times that a task on the green scheduler lost its slot. */
  preemptions: number;
  lanes: number;
}

/** The counters of one arena, or of everything. */
export function stats(arena?: Arena): Stats {
  if (arena !== undefined && !(arena instanceof Arena)) throw wrongType('The argument of stats()', 'an Arena', arena);
  return { ...native.stats(arena?.handle) };
}
