import type { Handle } from '../native/addon';
import { Outcome } from '../native/protocol';
import { currentRunning } from '../running/running';
import { NativeFuture, State } from './future';

/** A future that stands in some line. The addon withdraws it when its task is cancelled or ends. */
export class Request<T = unknown> extends NativeFuture<T> {
  constructor(handle: Handle, subject: { readonly name: string }) {
    super(handle, subject);
    this.parent = currentRunning();
  }

  override get observesChildFailure(): boolean {
    return true;
  }

  /** Afterwards it has settled: with its result, if another thread was already handing that over. */
  override withdraw(): void {
    this.cancel();
    while (this.state === 'pending');
  }

  override onError(error: unknown, outcome: Outcome): void {
    // A callback that an ended task has left behind would turn this into an unhandled rejection.
    if (outcome === Outcome.Cancelled && this.status === State.Pending && this.parent?.hasEnded) this.dropCallbacks();
    super.onError(error, outcome);
  }
}
