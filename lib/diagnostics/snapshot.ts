import { constants } from 'node:os';
import { oneOf } from '../errors/checks';
import { LimitError } from '../errors/classes';
import { NO_HANDLE } from '../native/addon';
import { native } from '../native/connection';
import { disposableOf } from '../native/wrappers';

/** One live task in a snapshot. */
export interface SnapshotTask {
  /** The `id` of its future. */
  id: number;
  /** As errors show it. */
  name: string;
  /** 'held', 'queued', 'running', 'running or awaiting', 'ready' or 'waiting'. */
  state: string;
  /** The id of the task whose child it is. */
  parent?: number;
  /** What it needs in order to go on, in words. */
  waitsFor?: string;
}

/** What `snapshot` found. Tasks go on meanwhile, so it is exact only for those that are stuck. */
export interface Snapshot {
  /** Every task that has not ended. */
  tasks: SnapshotTask[];
  /** The ids of tasks that wait for each other, each for the next. */
  cycles: number[][];
  /** The cycles and the tree of tasks, as text. Many tasks are grouped, here and in `toDot`. */
  toString(): string;
  /** The same as a graph, for Graphviz. */
  toDot(): string;
}

/** Every live task, its state, its parent and what it waits for. */
export function snapshot(): Snapshot {
  const { tasks, cycles, text, dot } = native.snapshot();
  return {
    tasks: Array.from(tasks).flatMap((json) => JSON.parse(json) as SnapshotTask[]),
    cycles: JSON.parse(cycles) as number[][],
    toString: () => text,
    toDot: () => dot,
  };
}

/** These cannot be caught, would come again at once, or are the green scheduler's. */
const UNUSABLE = /^SIG(KILL|STOP|SEGV|BUS|FPE|ILL|VTALRM)$/;

/** Prints a snapshot to stderr on each signal, even while the main thread is blocked or spinning. */
export function dumpOnSignal(signal: NodeJS.Signals = 'SIGUSR2'): Disposable {
  const usable = Object.keys(constants.signals).filter((name) => !UNUSABLE.test(name));
  oneOf(usable)(signal, 'The argument of dumpOnSignal()');
  const handle = native.dumpOnSignal(constants.signals[signal]);
  if (handle !== NO_HANDLE) return disposableOf(handle);
  throw new LimitError(
    'dumpOnSignal() needs a thread and a few descriptors, and the system allows no more. Raise ulimit -u or -n',
  );
}
