// Hands the results in the mailbox to the objects that expect them.
import { beginDecoding, finish, holding, takeUnfinished } from '../codec/decode';
import { filled } from '../codec/gaps';
import type { Unfinished } from '../codec/unfinished';
import {
  AbortError,
  ChannelClosedError,
  DeadlockError,
  LaneLostError,
  LimitError,
  TimeoutError,
  cancellationOf,
  withCode,
} from '../errors/classes';
import type { Handle } from '../native/addon';
import { native } from '../native/connection';
import { lastChoice } from '../native/fields';
import { incoming } from '../native/mailbox';
import { Outcome } from '../native/protocol';
import {
  endOfRecords,
  recordAfter,
  recordAttachments,
  recordFirstAttachment,
  recordHandle,
  recordOutcome,
  recordSize,
  recordStart,
  rewriteAsChosen,
} from '../native/records';
import { appendOrigin, type Origin } from './origin';

/** Neither method may run the user's code: the mailbox holds further results. */
export interface Recipient {
  readonly subject: { readonly name: string };
  readonly cancelReason: unknown;
  readonly origin?: Origin;
  onValue(value: unknown): void;
  /** After an outcome beyond Cancelled, the recipient has to release the handle. */
  onError(error: unknown, outcome: Outcome): void;
}

const recipients: (Recipient | undefined)[] = [];
/** Results with instances to make. That runs the user's code, so they wait until the mailbox has been read. */
const held = new Set<{
  handle: Handle;
  recipient: Recipient;
  outcome: Outcome;
  value: unknown;
  unfinished: Unfinished;
}>();
let deferred: (() => void)[] = [];

let onDelivery: (() => void) | undefined;

/** The callback runs before any code of the user's can see those results. */
export function afterEachDelivery(callback: () => void): void {
  onDelivery = callback;
}

export function expectResult(handle: Handle, recipient: Recipient | undefined): void {
  recipients[handle] = recipient;
  if (!recipient) for (const result of held) if (result.handle === handle) held.delete(result);
}

/** For a recipient that has user code to run. It runs at this thread's next wait or turn. */
export function afterResults(callback: () => void): void {
  if (deferred.push(callback) === 1) queueMicrotask(runDeferred);
}

export function runDeferred(): void {
  if (deferred.length === 0) return;
  const due = deferred;
  deferred = [];
  for (const callback of due) callback();
}

function textOf(record: number): string {
  const start = recordStart(record);
  return incoming.toString('utf8', start, start + recordSize(record));
}

/** The value of a fulfilled record that is alone in the mailbox. */
export const readValue = (record: number): unknown => finish(beginValue(record));

/** The same, unfinished. */
export function beginValue(record: number): unknown {
  const outcome = recordOutcome(record);
  if (outcome === Outcome.Value) return beginDecoding(record);
  if (outcome === Outcome.Selected) return readChoice(record);
  return outcome === Outcome.Text ? textOf(record) : undefined;
}

function readChoice(record: number): { key: string; value: unknown } {
  const key = native.takeChoice(recordFirstAttachment(record));
  rewriteAsChosen(record, lastChoice());
  return holding({ key, value: beginValue(record) });
}

function cancellation({ subject, cancelReason }: Recipient, record: number): Error {
  const error = cancellationOf(subject.name, cancelReason);
  if (recordSize(record) + recordAttachments(record) === 0) return error;
  const thrown = beginDecoding(record);
  return thrown instanceof AbortError ? error : holding(Object.assign(error, { suppressed: thrown }));
}

function errorOf(recipient: Recipient, outcome: Outcome, record: number): unknown {
  switch (outcome) {
    case Outcome.Cancelled:
      return cancellation(recipient, record);
    case Outcome.LaneLost:
      return new LaneLostError(`"${recipient.subject.name}" lost its lane: ${textOf(record)}`);
    case Outcome.Failed:
      return withCode(new Error(textOf(record)), 'ERR_NATIVE_TASK');
    case Outcome.WrongType:
      return withCode(new TypeError(textOf(record)), 'ERR_INVALID_ARG_TYPE');
    case Outcome.Limit:
      return new LimitError(`"${recipient.subject.name}" could not run: ${textOf(record)}`);
    case Outcome.Deadlock:
      return new DeadlockError(`"${recipient.subject.name}" could never end: ${textOf(record)}`);
    case Outcome.Timeout:
      return new TimeoutError(textOf(record));
    case Outcome.ClosedElsewhere:
      return new ChannelClosedError('A child of the waiting task found a channel closed');
    case Outcome.Closed:
      return new ChannelClosedError(`"${recipient.subject.name}" found the channel closed`);
    default:
      return beginDecoding(record);
  }
}

function deliver(recipient: Recipient, record: number): void {
  const outcome = recordOutcome(record);
  let value: unknown;
  try {
    value = outcome < Outcome.Cancelled ? beginValue(record) : errorOf(recipient, outcome, record);
  } catch (error) {
    // Out of stack or memory, or a port has gone to another reader.
    recipient.onError(error, outcome);
    return;
  }
  const unfinished = takeUnfinished();
  if (unfinished) held.add({ handle: recordHandle(record), recipient, outcome, value, unfinished });
  else settle(recipient, outcome, value);
}

function settle(recipient: Recipient, outcome: Outcome, value: unknown): void {
  if (outcome < Outcome.Cancelled) {
    recipient.onValue(value);
    return;
  }
  if (outcome > Outcome.Cancelled && recipient.origin) appendOrigin(value, recipient.subject.name, recipient.origin);
  recipient.onError(value, outcome);
}

function deliverHeld(): void {
  for (const next of held) {
    held.delete(next);
    const { recipient, outcome, value, unfinished } = next;
    try {
      unfinished.finish();
    } catch (error) {
      recipient.onError(error, outcome);
      continue;
    }
    settle(recipient, outcome, filled(value));
  }
}

/** Delivers what the last call to the addon left in the mailbox. False if that was nothing. */
export function deliverResults(): boolean {
  const end = endOfRecords();
  for (let record = 0; record < end; record = recordAfter(record)) {
    const handle = recordHandle(record);
    const recipient = recipients[handle];
    recipients[handle] = undefined;
    if (recipient) deliver(recipient, record);
  }
  onDelivery?.();
  if (held.size > 0) deliverHeld();
  return end > 0;
}

export function collectResults(): void {
  do native.collect();
  while (deliverResults());
}
