// A value that is copied once, onto a shelf, and from there to each thread that first needs it.
import { decodeShelved, whenFinished } from '../codec/decode';
import { Encoder, type Subject } from '../codec/encode';
import { ReferenceKind, Passed, revivers, toReference, type Referable, type Reference } from '../codec/references';
import type { Handle } from '../native/addon';
import { native } from '../native/connection';
import { lastId } from '../native/fields';
import { expectResult } from '../results/results';

/** This thread's copies, until their shelves have gone. */
const copies = new Map<number, unknown>();

const SHELF = { name: 'a shelf' };

const collected = new FinalizationRegistry<Handle>((shelf) => {
  native.release(shelf);
  native.countHolders(-1);
});

/** In a message it stands for its value. */
export class Bound {
  constructor(
    readonly shelf: Handle,
    private readonly id: number,
    /** Of its buffers and views that are not shared. */
    readonly copiedBytes: number,
  ) {}

  /** The caller has to `release` it, or `releaseWhenCollected`. */
  static of(subject: Subject, root: string, value: unknown): Bound {
    const encoder = Encoder.begin(subject, root);
    try {
      encoder.apart(value);
      const { copiedBytes } = encoder;
      encoder.commitSeries();
      const bound = new Bound(native.makeShelf(), lastId(), copiedBytes);
      native.shelve(bound.shelf, 0, 1);
      return bound;
    } finally {
      encoder.end();
    }
  }

  get value(): unknown {
    if (copies.has(this.id)) return copies.get(this.id);
    const value = this.read();
    this.adopt(value);
    return value;
  }

  /** A copy that the thread does not keep. */
  read(): unknown {
    return decodeShelved(this.shelf, 0, 1, false)[0];
  }

  /** Makes `value` this thread's copy, unless it has one. */
  adopt(value: unknown): void {
    const { id } = this;
    if (copies.has(id)) return;
    let isGone = false;
    const drop = (): void => {
      isGone = true;
      copies.delete(id);
    };
    whenFinished(value, (whole) => isGone || copies.has(id) || copies.set(id, whole));
    expectResult(native.watchShelf(this.shelf), {
      subject: SHELF,
      cancelReason: undefined,
      onValue: drop,
      onError: drop,
    });
  }

  release(): void {
    native.release(this.shelf);
  }

  releaseWhenCollected(): this {
    native.countHolders(1);
    collected.register(this, this.shelf);
    return this;
  }

  /** In a message it arrives as a Bound again, which the receiver answers for. */
  get unopened(): Referable {
    return new Passed({
      kind: ReferenceKind.Shelf,
      handle: this.shelf,
      data: [this.id, this.copiedBytes],
    });
  }

  [toReference](): Reference {
    return { kind: ReferenceKind.Bound, handle: this.shelf, data: this.id };
  }
}

revivers[ReferenceKind.Shelf] = (shelf, data) => new Bound(shelf, ...(data as [number, number]));

revivers[ReferenceKind.Bound] = (shelf, id) => {
  const bound = new Bound(shelf, id as number, 0);
  try {
    return bound.value;
  } finally {
    bound.release();
  }
};
