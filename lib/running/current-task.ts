import { currentRunning } from './running';

/** What a task can know of itself. */
export interface CurrentTask {
  /** The `id` of its future, and its number in errors and snapshots. */
  readonly id: number;
  /** As errors show it. */
  readonly name: string;
  /**
   * Aborts when the task is cancelled. `aborted` turns true even in a loop that never yields; listeners run at the next
   * wait or await.
   */
  readonly signal: AbortSignal;
}

/** The running task, also after an `await`; undefined outside one. */
export function currentTask(): CurrentTask | undefined {
  return currentRunning()?.view;
}
