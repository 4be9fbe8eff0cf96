// The future of a Completer, as one task or thread sees it.
import { State } from '../future/future';
import { Request } from '../future/request';
import { NO_HANDLE, type Handle } from '../native/addon';
import { native } from '../native/connection';
import { Outcome } from '../native/protocol';
import { expectResult, type Recipient } from '../results/results';

const SUBJECT = { name: 'Completer' };

/** Receives the result for a future that may have been collected by then. */
class WeakRecipient implements Recipient {
  readonly subject = SUBJECT;

  constructor(
    public handle: Handle,
    private readonly future: WeakRef<Recipient>,
  ) {}

  get cancelReason(): unknown {
    return this.future.deref()?.cancelReason;
  }

  onValue(value: unknown): void {
    this.handle = NO_HANDLE;
    this.future.deref()?.onValue(value);
  }

  onError(error: unknown, outcome: Outcome): void {
    const future = this.future.deref();
    if (future) future.onError(error, outcome);
    else if (outcome > Outcome.Cancelled) native.release(this.handle);
    this.handle = NO_HANDLE;
  }
}

const forgotten = new FinalizationRegistry<WeakRecipient>(({ handle }) => {
  if (handle !== NO_HANDLE) native.cancel(handle);
});

/** A task's is withdrawn when the task ends. Any other may never settle, so it is held only once it is used. */
export class Following<T> extends Request<T> {
  constructor(handle: Handle) {
    super(handle, SUBJECT);
    if (this.parent) return;
    const recipient = new WeakRecipient(handle, new WeakRef(this));
    expectResult(handle, recipient);
    forgotten.register(this, recipient, this);
  }

  override get isOpenEnded(): boolean {
    return true;
  }

  override get endsOnFailure(): boolean {
    return true;
  }

  override isEndedByChildOf(): boolean {
    return true;
  }

  /** It can be waited for again. */
  override withdraw(): void {}

  protected override makePromise(): Promise<T> {
    this.#hold();
    return super.makePromise();
  }

  override observe(): void {
    this.#hold();
    super.observe();
  }

  #hold(): void {
    if (forgotten.unregister(this) && this.status === State.Pending) expectResult(this.handle, this);
  }
}
