// What travels beside the values of an outgoing message: memory, a parcel, and handles.
import { types } from 'node:util';
import type { Handle } from '../native/addon';
import { native } from '../native/connection';
import { Tag } from './format';
import { MemoryPlan, isDetached, isOutOfBounds, markedToMove } from './memory';
import type { Path } from './path';
import { Parcel, isTransferable } from './platform';
import type { Writer } from './writer';

export class Cargo {
  /** Of the buffers and views that are not shared. */
  copiedBytes = 0;
  private memory: MemoryPlan | undefined = undefined;
  private parcel: Parcel | undefined = undefined;
  private toRelease: Handle[] | undefined = undefined;

  constructor(
    private readonly writer: Writer,
    private readonly path: Path,
  ) {}

  get moves(): boolean {
    return this.memory?.moves === true || this.parcel?.moves === true;
  }

  get shares(): boolean {
    return this.memory !== undefined || this.writer.attachments.length > 0;
  }

  addView(view: ArrayBufferView, depth: number): void {
    const { buffer } = view;
    const plan = this.planFor(buffer, depth);
    if (isOutOfBounds(view)) {
      throw this.path.refuse("a view that is out of its buffer's bounds", 'Make it again after resizing', depth);
    }
    this.count(buffer, view.byteLength);
    plan.addView(view, buffer);
  }

  addBuffer(buffer: ArrayBufferLike, depth: number): void {
    const plan = this.planFor(buffer, depth);
    this.count(buffer, buffer.byteLength);
    plan.addBuffer(buffer);
  }

  private planFor(buffer: ArrayBufferLike, depth: number): MemoryPlan {
    if (isDetached(buffer)) {
      throw this.path.refuse('memory that has been transferred', 'Transfer a buffer only once', depth);
    }
    this.writer.byte(Tag.Memory);
    return (this.memory ??= new MemoryPlan(this.writer));
  }

  private count(buffer: ArrayBufferLike, bytes: number): void {
    if (!types.isSharedArrayBuffer(buffer)) this.copiedBytes += bytes;
  }

  addPlatformObject(value: object, depth: number): void {
    if (isTransferable(value) && !markedToMove.has(value)) {
      throw this.path.refuse(`a ${value.constructor.name}`, 'Move it, by listing it in transfer()', depth);
    }
    if (!this.parcel) this.releaseAtEnd((this.parcel = new Parcel(this.writer)).ticket);
    this.parcel.add(value);
  }

  releaseAtEnd(handle: Handle): void {
    (this.toRelease ??= []).push(handle);
  }

  /** Returns what forgets all that is added from now on. */
  mark(): () => void {
    const { position } = this.writer;
    const inParcel = this.parcel?.objects.length ?? 0;
    return () => {
      this.memory?.truncate(position);
      this.parcel?.objects.splice(inParcel);
    };
  }

  /** The parcel is first, since Node may yet refuse it. */
  pack(): void {
    this.parcel?.post();
    this.memory?.write();
    this.parcel = this.memory = undefined;
  }

  end(): void {
    if (this.toRelease) for (const handle of this.toRelease) native.release(handle);
    this.memory = this.parcel = this.toRelease = undefined;
    this.copiedBytes = 0;
  }
}
