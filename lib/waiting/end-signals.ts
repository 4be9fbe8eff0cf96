// A listener for SIGINT or SIGTERM needs the event loop, so a process that is blocked in `wait` would ignore
// Ctrl-C. The addon catches those signals meanwhile, and they are passed on from here.
import { constants } from 'node:os';
import { isMainThread } from 'node:worker_threads';
import { setListenedFor, takeCaughtSignals } from '../native/fields';
import { EndSignal } from '../native/protocol';

const SIGNALS = [['SIGINT', EndSignal.Interrupt] as const, ['SIGTERM', EndSignal.Terminate] as const];

/** What was being waited for when listeners were called. */
const askedDuring = new WeakSet<object>();

/** Before a wait. */
export function noteListeners(): void {
  if (!isMainThread) return;
  setListenedFor(
    (process.listenerCount('SIGINT') > 0 ? EndSignal.Interrupt : 0) |
      (process.listenerCount('SIGTERM') > 0 ? EndSignal.Terminate : 0),
  );
}

/** After a wait that has caught some. */
export function passOnSignals(awaited: object): void {
  const caught = takeCaughtSignals();
  for (const [name] of SIGNALS.filter(([, bit]) => caught & bit)) {
    if (askedDuring.has(awaited)) {
      // The listeners have neither ended the process nor the wait.
      process.removeAllListeners(name);
      process.kill(process.pid, name);
      return;
    }
    askedDuring.add(awaited);
    (process as NodeJS.EventEmitter).emit(name, name, constants.signals[name]);
  }
}
