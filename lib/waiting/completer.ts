import { placeTurns } from '../async-value/turn';
import { ReferenceKind, revivers, toReference, type Reference } from '../codec/references';
import { send, sendError } from '../codec/send';
import { NativeFuture, State, type Future } from '../future/future';
import { isThenable } from '../future/thenable';
import { modulesBeingLoaded } from '../host/top-level';
import type { Handle } from '../native/addon';
import { native } from '../native/connection';
import { setStarter } from '../native/fields';
import { Outcome } from '../native/protocol';
import { Wrappers } from '../native/wrappers';
import { currentRunning, starterHandle } from '../running/running';
import { Following } from './following';

const wrappers = new Wrappers<object>();
const SUBJECT = { name: 'Completer' };

/** A future that any thread may settle, once: how outside events reach a waiting task. */
export class Completer<T = void> {
  readonly #handle: Handle;
  /** One for each task, so that each has its own copy of the value. */
  #futures: WeakMap<object, Future<T>> | undefined;

  /** Its future is pending. Pass the completer itself to tasks. */
  constructor() {
    setStarter(starterHandle());
    this.#handle = wrappers.takeReceived(this) ?? native.makeCompleter();
    wrappers.own(this, this.#handle);
  }

  /** Settles with the first `resolve` or `reject`. Each task gets its own copy of the value. */
  get future(): Future<T> {
    const user = currentRunning() ?? this;
    let future = (this.#futures ??= new WeakMap()).get(user);
    if (!future) {
      setStarter(starterHandle());
      const following = new Following<T>(native.follow(this.#handle));
      // If this is withdrawn after the load, a future that the module has kept has to say so too.
      if (modulesBeingLoaded()) following.checkMayWait = () => void Reflect.get(this, 'resolve');
      this.#futures.set(user, (future = following));
    }
    return future;
  }

  /** Fulfils the future with a copy of `value`, or has it settle as a future or promise does. Only the first call counts. */
  resolve(value: T | PromiseLike<T>): void {
    if (native.isComplete(this.#handle)) return;
    placeTurns();
    if (value instanceof NativeFuture) {
      this.#adopt(value as NativeFuture<T>);
    } else if (isThenable(value)) {
      const relay = new Completer();
      if (!native.adopt(this.#handle, relay.#handle)) return;
      Promise.resolve(value)
        .then((result) => relay.resolve(result as never))
        .catch((error: unknown) => relay.reject(error));
    } else {
      send(SUBJECT, 'value', value);
      native.complete(this.#handle, Outcome.Value);
    }
  }

  /** The addon passes on the result of one that is pending, so this thread may block or end meanwhile. */
  #adopt(future: NativeFuture<T>): void {
    if (future === this.#futures?.get(currentRunning() ?? this)) {
      this.reject(new TypeError('A Completer was resolved with its own future, which could never settle'));
      return;
    }
    if (future.status === State.Fulfilled) this.resolve(future.unwrap());
    else if (future.status === State.Rejected) this.reject(future.value);
    else if (!native.adopt(this.#handle, future.handle)) return;
    future.observe();
    future.parent = undefined;
  }

  /** Rejects the future with a copy of `error`, unless `resolve` or `reject` has been called. */
  reject(error: unknown): void {
    if (native.isComplete(this.#handle)) return;
    placeTurns();
    sendError(SUBJECT, error);
    native.complete(this.#handle, Outcome.Thrown);
  }

  /** @internal */
  [toReference](): Reference {
    return wrappers.refer(ReferenceKind.Completer, this, this.#handle);
  }
}

revivers[ReferenceKind.Completer] = (handle) => wrappers.find(handle, () => new Completer());
