// Objects that only Node can copy or move: ports, blobs, keys, WebAssembly modules and the like.
import { MessagePort } from 'node:worker_threads';
import type { Handle } from '../native/addon';
import { native } from '../native/connection';
import { lastId } from '../native/fields';
import { AttachmentKind } from '../native/protocol';
import { Tag } from './format';
import { markedToMove } from './memory';
import { postParcel } from './relay';
import type { Writer } from './writer';

/** Node gives those of its classes that are written in JavaScript a method under one of these symbols. */
const CLONE = 'messaging_clone_symbol';
const TRANSFER = 'messaging_transfer_symbol';

const marksOfPrototypes = new WeakMap<object, string[]>();

const ownMarksOf = (prototype: object): string[] =>
  Object.getOwnPropertySymbols(prototype)
    .map(({ description = '' }) => description)
    .filter((mark) => mark === CLONE || mark === TRANSFER);

function marksOf(object: object): string[] {
  const prototype = Object.getPrototypeOf(object) as object | null;
  if (!prototype) return [];
  let marks = marksOfPrototypes.get(prototype);
  if (!marks) {
    marks = [...ownMarksOf(prototype), ...marksOf(prototype)];
    marksOfPrototypes.set(prototype, marks);
  }
  return marks;
}

/** Not that of a subclass, which Node would copy as its ancestor. */
export const isPlatformPrototype = (prototype: object): boolean => ownMarksOf(prototype).length > 0;

export const isTransferable = (value: object): boolean =>
  value instanceof MessagePort || (marksOf(value).includes(TRANSFER) && !isCloneable(value));

/** Some, such as X509Certificate, would otherwise pass for an object with no properties. */
export const isCloneable = (value: object): boolean => marksOf(value).includes(CLONE);

/** The platform objects of one outgoing value. */
export class Parcel {
  readonly ticket: Handle = native.makeParcel();
  readonly objects: object[] = [];
  private readonly id = lastId();
  private readonly marked = new Set<object>();

  constructor(private readonly writer: Writer) {
    writer.attach(AttachmentKind.Object, this.ticket);
  }

  get moves(): boolean {
    return this.marked.size > 0;
  }

  add(object: object): void {
    if (markedToMove.delete(object)) this.marked.add(object);
    this.writer.taggedInt(Tag.Platform, this.objects.push(object) - 1);
    this.writer.number(this.id);
  }

  post(): void {
    postParcel(
      this.id,
      this.objects,
      this.objects.filter((object) => this.marked.has(object)),
    );
  }
}
