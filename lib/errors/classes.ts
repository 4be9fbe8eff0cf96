function nameClass(errorClass: { prototype: Error }, name: string): void {
  Object.defineProperty(errorClass.prototype, 'name', { value: name, writable: true, configurable: true });
}

/** A wait or a task took longer than its timeout. */
export class TimeoutError extends Error {
  /** `'ERR_TIMEOUT'`. */
  readonly code: string = 'ERR_TIMEOUT';
}
nameClass(TimeoutError, 'TimeoutError');

/** The wait could never end. */
export class DeadlockError extends Error {
  /** `'ERR_DEADLOCK'`. */
  readonly code: string = 'ERR_DEADLOCK';
}
nameClass(DeadlockError, 'DeadlockError');

/** The channel is closed: it takes no further value, and has none left. */
export class ChannelClosedError extends Error {
  /** `'ERR_CHANNEL_CLOSED'`. */
  readonly code: string = 'ERR_CHANNEL_CLOSED';
}
nameClass(ChannelClosedError, 'ChannelClosedError');

/** A stated limit was reached. The message names the limit and the way out. */
export class LimitError extends Error {
  /** `'ERR_LIMIT'`. */
  readonly code: string = 'ERR_LIMIT';
}
nameClass(LimitError, 'LimitError');

/** The task had a stray error or called process.exit, or its thread has died under it. */
export class LaneLostError extends Error {
  /** `'ERR_LANE_LOST'`. */
  readonly code: string = 'ERR_LANE_LOST';
}
nameClass(LaneLostError, 'LaneLostError');

/** Cancellation, named and coded as in Node's own APIs. */
export class AbortError extends Error {
  readonly code: string = 'ABORT_ERR';
}
nameClass(AbortError, 'AbortError');

export function withCode<E extends Error>(error: E, code: string): E {
  return Object.assign(error, { code });
}

export const OBSERVER_FAILED = 'ERR_OBSERVER_FAILED';

/** Is reported as a warning, since an observer's failure stops nothing. */
export function observerFailure(name: string, cause: unknown): Error {
  const reason = (cause as Partial<Error> | null | undefined)?.message ?? 'it threw';
  return withCode(new Error(`The arena observer "${name}" failed: ${reason}`, { cause }), OBSERVER_FAILED);
}

/** As text, since Node refuses an Error of another realm, such as a test runner's. */
export function warnOfObserver({ message, cause }: Error): void {
  const stack = (cause as Partial<Error> | null | undefined)?.stack;
  process.emitWarning(message, { code: OBSERVER_FAILED, detail: stack });
}

/** @internal */
export const cancellationOf = (name: string, cause?: unknown): AbortError =>
  new AbortError(`"${name}" was cancelled`, cause === undefined ? {} : { cause });
