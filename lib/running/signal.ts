interface Cancellable {
  readonly isCancelled: boolean;
  readonly abortError: Error;
  whenCancelled(callback: () => void): unknown;
}

/** A real AbortSignal, whose state also follows the task while its thread is too busy to be told. */
export function makeSignal(task: Cancellable): AbortSignal {
  const controller = new AbortController();
  task.whenCancelled(() => controller.abort(task.abortError));
  return Object.defineProperties(controller.signal, {
    aborted: { get: () => task.isCancelled },
    reason: { get: () => (task.isCancelled ? task.abortError : undefined) },
    throwIfAborted: {
      value: () => {
        if (task.isCancelled) throw task.abortError;
      },
    },
  });
}
