// Objects that travel by reference. Their classes register here, so that the codec imports none.
import type { Handle } from '../native/addon';
import type { ReferenceKind } from '../native/protocol';

export { ReferenceKind } from '../native/protocol';

export interface Reference {
  kind: ReferenceKind;
  /** A native object that the message keeps alive. */
  handle?: Handle;
  /** The handle is released once the message has been sent. */
  handsOver?: boolean;
  /** Copied like any value. */
  data?: unknown;
}

/** The key of the method that gives an object's Reference. */
export const toReference = Symbol('toReference');

export interface Referable {
  [toReference](): Reference;
}

/** A Reference with no object of its own behind it. */
export class Passed implements Referable {
  constructor(private readonly reference: Reference) {}

  [toReference](): Reference {
    return this.reference;
  }
}

export const revivers: ((handle: Handle, data: unknown) => unknown)[] = [];
