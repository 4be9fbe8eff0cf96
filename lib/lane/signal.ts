import { NO_HANDLE, type Handle } from '../native/addon';
import { native } from '../native/connection';
import { afterResults, expectResult } from '../results';

interface Cancellable {
  readonly handle: Handle;
  readonly name: string;
  readonly abortError: Error;
}

/** A real AbortSignal, whose state also follows the task while the lane is too busy to be told. */
export function makeSignal(task: Cancellable): AbortSignal {
  const controller = new AbortController();
  if (task.handle === NO_HANDLE) return controller.signal;

  let cancelled = false;
  const isCancelled = (): boolean => (cancelled ||= task.handle !== NO_HANDLE && native.isCancelled(task.handle));
  expectResult(native.watchCancellation(task.handle), {
    subject: task,
    cancelReason: undefined,
    onValue: () => undefined,
    onError: () => {
      cancelled = true;
      afterResults(() => controller.abort(task.abortError));
    },
  });
  return Object.defineProperties(controller.signal, {
    aborted: { get: isCancelled },
    reason: { get: () => (isCancelled() ? task.abortError : undefined) },
    throwIfAborted: {
      value: () => {
        if (isCancelled()) throw task.abortError;
      },
    },
  });
}
