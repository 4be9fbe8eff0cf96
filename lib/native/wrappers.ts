import { keepToTopLevel } from '../host/top-level';
import { NO_HANDLE, type Handle } from './addon';
import { native } from './connection';
import type { ReferenceKind } from './protocol';

/** The JavaScript objects of one kind of native object: one each, and freed with it. */
export class Wrappers<T extends object> {
  readonly #byIdentity = new Map<number, WeakRef<T>>();
  readonly #finalizer = new FinalizationRegistry<Handle>((handle) => {
    const identity = native.identify(handle);
    if (!this.#byIdentity.get(identity)?.deref()) this.#byIdentity.delete(identity);
    native.release(handle);
    native.countHolders(-1);
    this.afterRelease?.();
  });

  #received: Handle | undefined;

  constructor(private readonly afterRelease?: () => void) {}

  /** For a constructor: the handle to wrap if `find` is calling, instead of making a native object. */
  takeReceived(wrapper: T): Handle | undefined {
    const received = this.#received;
    this.#received = undefined;
    if (received === undefined) keepToTopLevel(wrapper);
    return received;
  }

  /** Gives `handle` to `wrapper`, which releases it when it is collected. */
  own(wrapper: T, handle: Handle): void {
    this.#finalizer.register(wrapper, handle);
    native.countHolders(1);
  }

  /**
   * For sending `wrapper`. It also becomes the one that `find` returns, which waits until now
   * because a WeakRef keeps its target until the event loop turns.
   */
  refer(kind: ReferenceKind, wrapper: T, handle: Handle): { kind: ReferenceKind; handle: Handle } {
    this.publish(wrapper, handle);
    return { kind, handle };
  }

  /** For a wrapper that `find` has to return although it has never been sent. */
  publish(wrapper: T, handle: Handle): void {
    const identity = native.identify(handle);
    if (!this.#byIdentity.get(identity)?.deref()) this.#byIdentity.set(identity, new WeakRef(wrapper));
  }

  /** The wrapper for a newly received handle. `make` is called if this thread has none. */
  find(handle: Handle, make: () => T): T {
    const known = this.#byIdentity.get(native.identify(handle))?.deref();
    if (known) {
      native.release(handle);
      return known;
    }
    this.#received = handle;
    const wrapper = make();
    this.publish(wrapper, handle);
    return wrapper;
  }
}

/** For a native object that has its effect until it is released. */
export function disposableOf(handle: Handle): Disposable {
  return {
    [Symbol.dispose]() {
      if (handle !== NO_HANDLE) native.release(handle);
      handle = NO_HANDLE;
    },
  };
}
