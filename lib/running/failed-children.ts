// A child's unobserved failure ends its parent's waits, which might otherwise be waiting for that child for ever.
// The addon does this for channels and turns, which have to be withdrawn in the same step. This is for the rest.
import { setImmediate } from '../host/timers';
import { NO_HANDLE } from '../native/addon';
import { native } from '../native/connection';
import { collectResults, expectResult } from '../results/results';
import type { Running } from './running';

export interface Failure {
  error: unknown;
}

interface Pending {
  readonly state: string;
  readonly observesChildFailure: boolean;
  withdraw?(): void;
}

const CHILD = { name: 'a child of the waiting task' };

export class FailedChildren {
  /** How many failures have woken this thread. */
  static count = 0;
  /** The awaits that a failure would end. */
  private readonly awaits = new Set<{ awaited: Pending; reject: (error: unknown) => void }>();
  private isWatching = false;

  constructor(private readonly parent: Running) {}

  get exist(): boolean {
    return !this.parent.hasEnded && native.hasFailedChild(this.parent.handle);
  }

  /** The first of them. Unless the caller `observes` it, it still fails the parent. */
  find(observes: boolean): Failure | undefined {
    const handle = this.exist ? native.copyChildFailure(this.parent.handle, observes) : NO_HANDLE;
    if (handle === NO_HANDLE) return undefined;
    let failure: Failure | undefined;
    const onError = (error: unknown): void => {
      failure = { error };
      native.release(handle);
    };
    expectResult(handle, { subject: CHILD, cancelReason: undefined, onValue: onError, onError });
    collectResults();
    return failure;
  }

  /** The next failure wakes the thread. */
  watch(): void {
    if (this.isWatching || this.parent.hasEnded) return;
    this.isWatching = true;
    expectResult(native.watchChildren(this.parent.handle), {
      subject: CHILD,
      cancelReason: undefined,
      onError: () => undefined,
      onValue: () => {
        this.isWatching = false;
        if (!this.parent.hasEnded) FailedChildren.count++;
        // As with a promise, the code that is about to resume may still observe the failure.
        if (this.awaits.size > 0) setImmediate(() => this.endAwaits());
      },
    });
  }

  /** Settles as `promise` does, unless a child fails first. */
  race<T>(promise: Promise<T>, awaited: Pending): Promise<T> {
    return new Promise((resolve, reject) => {
      const entry = { awaited, reject };
      this.awaits.add(entry);
      this.watch();
      void promise.then(resolve, reject).then(() => this.awaits.delete(entry));
    });
  }

  private endAwaits(): void {
    if (this.awaits.size === 0 || this.parent.isCancelled) return;
    const pending = this.exist ? [...this.awaits].filter(({ awaited }) => awaited.state === 'pending') : [];
    const failure = pending.length > 0 && this.find(pending.some(({ awaited }) => awaited.observesChildFailure));
    if (!failure) {
      this.watch();
      return;
    }
    this.awaits.clear();
    for (const { awaited, reject } of pending) {
      reject(failure.error);
      awaited.withdraw?.();
    }
  }
}
