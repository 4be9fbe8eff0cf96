// The memory that this thread's JavaScript and the addon both see. native/addon/mailbox.h has its layout.
// Other folders reach its words through fields.ts and records.ts.
import { host } from '../host/sandbox';
import { NO_HANDLE, addon } from './addon';
import { Header, Real, Word } from './protocol';

/** A longer message travels in a buffer of its own. */
const MESSAGE_BYTES = addon.mostMessageBytes;
export const HEADER_BYTES = Header.Count * Int32Array.BYTES_PER_ELEMENT;

export const words = new host.Int32Array(new host.ArrayBuffer(Word.Count * Int32Array.BYTES_PER_ELEMENT));
export const reals = new host.Float64Array(new host.ArrayBuffer(Real.Count * Float64Array.BYTES_PER_ELEMENT));
// These are not filled, so a thread pays only for the pages that its messages reach.
export const outgoing = Buffer.allocUnsafeSlow(MESSAGE_BYTES);
export const incoming = Buffer.allocUnsafeSlow(2 * (MESSAGE_BYTES + HEADER_BYTES));
export const incomingWords = new Int32Array(incoming.buffer);
words[Word.Finished] = NO_HANDLE;
