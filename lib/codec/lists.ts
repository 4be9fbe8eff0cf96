// Long lists on a shelf, in blocks, so that each thread reads and writes only its own part of one.
import type { Handle } from '../native/addon';
import { native } from '../native/connection';
import { decodeShelved } from './decode';
import { Encoder, type Subject } from './encode';
import { Passed, ReferenceKind, revivers, type Referable } from './references';

/** Reading one value of a block means passing those before it. */
const MOST_IN_BLOCK = 128;
const MOST_BLOCK_BYTES = 16_384;

interface Block {
  encoder: Encoder;
  first: number;
  count: number;
}

/** Adds neighbouring values, each copied as it is added. `commit`, and in any case `end`. */
export class ListWriter {
  private open: Block | undefined = undefined;
  /** Blocks that move something wait, so that a later value which is refused leaves the caller all of it. */
  private readonly moving: Block[] = [];

  /** The value with index 0 goes to `base` on the shelf. `aside` is for values between which other code runs. */
  constructor(
    private readonly shelf: Handle,
    private readonly base: number,
    private readonly subject: Subject,
    private readonly root: string,
    private readonly aside: boolean,
  ) {}

  add(index: number, value: unknown): void {
    const block = (this.open ??= this.begin(index));
    const { encoder } = block;
    encoder.apart(value, index);
    if (++block.count < MOST_IN_BLOCK && encoder.size < MOST_BLOCK_BYTES && !encoder.shares) return;
    if (encoder.moves && !this.aside) this.moving.push(block);
    else this.shelve(block);
    this.open = undefined;
  }

  private begin(first: number): Block {
    const { subject, root } = this;
    return { encoder: this.aside ? Encoder.beginAside(subject, root) : Encoder.begin(subject, root), first, count: 0 };
  }

  private shelve({ encoder, first, count }: Block): void {
    encoder.commitSeries();
    native.shelve(this.shelf, this.base + first, count);
    encoder.end();
  }

  get moves(): boolean {
    return this.moving.length > 0;
  }

  commit(): void {
    for (const block of this.moving) this.shelve(block);
    if (this.open) this.shelve(this.open);
    this.open = undefined;
    this.moving.length = 0;
  }

  end(): void {
    for (const block of [...this.moving, this.open]) block?.encoder.end();
  }
}

/** In a message it stands for an array of the values from index `from` up to `to`. It takes over the handle. */
export const listOn = (shelf: Handle, from: number, to: number): Referable =>
  new Passed({ kind: ReferenceKind.List, handle: shelf, handsOver: true, data: [from, to] });

revivers[ReferenceKind.List] = (shelf, data) => {
  const [from, to] = data as [number, number];
  try {
    return decodeShelved(shelf, from, to, native.isLastHandle(shelf));
  } finally {
    native.release(shelf);
  }
};
