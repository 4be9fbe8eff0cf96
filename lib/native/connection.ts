// This thread's link to the addon, made when the library loads.
import { inHost, severable } from '../host/sandbox';
import { addon, type Hooks } from './addon';
import { incoming, outgoing, reals, words } from './mailbox';
import { Stage, seat } from './seat';

/** What the addon calls. The owner or the lane fills these in before the event loop turns. */
export const hooks: Partial<Hooks> = {};

const forwarders = severable<Hooks>({
  serve: () => hooks.serve?.(),
  startLane: (index) => hooks.startLane?.(index),
  terminateLane: (index) => hooks.terminateLane?.(index),
  relay: (lane, parcel) => hooks.relay?.(lane, parcel),
  warn: (text) => hooks.warn?.(text),
  beforeExit: () => hooks.beforeExit?.() ?? false,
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
