import { currentRunning } from './lane/running';

export interface CurrentTask {
  readonly id: number;
  readonly name: string;
  /** `aborted` turns true even in a loop that never yields; listeners run at the next wait or await. */
  readonly signal: AbortSignal;
}

/** The running task, also after an `await`; undefined outside one. */
export function currentTask(): CurrentTask | undefined {
  return currentRunning()?.view;
}
