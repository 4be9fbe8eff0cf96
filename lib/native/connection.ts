// This thread's link to the addon, made when the library loads.
import { host, inHost, severable } from '../loading/sandbox';
import { NO_HANDLE, addon, type Hooks } from './addon';
import { Header, Real, Word } from './protocol';
import { Stage, seat } from './seat';

/** A longer message travels in a buffer of its own. */
const MESSAGE_BYTES = addon.mostMessageBytes;
export const HEADER_BYTES = Header.Count * Int32Array.BYTES_PER_ELEMENT;

export const words = new host.Int32Array(new host.ArrayBuffer(Word.Count * Int32Array.BYTES_PER_ELEMENT));
export const reals = new host.Float64Array(new host.ArrayBuffer(Real.Count * Float64Array.BYTES_PER_ELEMENT));
export const outgoing = Buffer.from(new host.ArrayBuffer(MESSAGE_BYTES));
export const incoming = Buffer.from(new host.ArrayBuffer(2 * (MESSAGE_BYTES + HEADER_BYTES)));
export const incomingWords = new Int32Array(incoming.buffer);
words[Word.Finished] = NO_HANDLE;

/** What the addon calls. The owner or the lane fills these in before the event loop turns. */
export const hooks: Partial<Hooks> = {};

const forwarders = severable<Hooks>({
  serve: () => hooks.serve?.(),
  startLane: (index) => hooks.startLane?.(index),
  terminateLane: (index) => hooks.terminateLane?.(index),
  relay: (lane, parcel) => hooks.relay?.(lane, parcel),
  exit: () => hooks.exit?.(),
});
const mailbox = inHost({ words, reals, outgoing, incoming });

/** A copy, since V8 keeps the addon's own object as a hash table and would look up each call. */
export const native = {
  ...(seat
    ? addon.connectLane(mailbox, forwarders, seat.runtime, seat.index)
    : addon.connectOwner(mailbox, forwarders)),
};
if (seat) Atomics.store(seat.stage, 0, Stage.Arrived);

/** V8 is about to unwind this thread, and none of the user's code should run before that. */
export function awaitTermination(): never {
  for (;;);
}
