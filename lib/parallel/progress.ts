// Calls a map's `onProgress` on the caller's thread, also while that is blocked in `wait`.
import type { Channel } from '../channel/channel';
import { State, type NativeFuture } from '../future/future';
import { native } from '../native/connection';
import { afterResults } from '../results/results';

export function reportProgress(
  map: NativeFuture,
  counts: Channel<number>,
  total: number,
  onProgress: (done: number, total: number) => void,
): void {
  let done = 0;
  let reported = 0;
  let receiving: NativeFuture<number>;
  let thrown: { error: unknown } | undefined;

  function report(): void {
    if (done <= reported || thrown || map.cancelReason !== undefined) return;
    try {
      onProgress((reported = done), total);
    } catch (error) {
      thrown = { error };
      map.cancel(error);
    }
  }

  function rethrow(): never {
    throw thrown?.error;
  }

  function listen(): void {
    receiving = counts.recv() as unknown as NativeFuture<number>;
    if (receiving.status !== State.Pending) return;
    receiving.whenSettled = () => afterResults(takeCounts);
    native.makeUrgent(receiving.handle);
  }

  function takeCounts(): void {
    if (map.status !== State.Pending) return;
    while (receiving.status === State.Fulfilled) {
      done += receiving.unwrap();
      listen();
    }
    report();
  }

  const { whenSettled } = map as { whenSettled?: () => void };
  map.whenSettled = () => {
    whenSettled?.();
    afterResults(() => {
      receiving.cancel();
      if (map.status === State.Fulfilled) done = total;
      report();
      // It came too late to cancel the map, and so is uncaught, as a listener's error is.
      if (thrown && map.status === State.Fulfilled) queueMicrotask(rethrow);
    });
  };
  listen();
  afterResults(takeCounts);
}
