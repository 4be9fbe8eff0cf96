// Hands the results in the mailbox to the objects that expect them.
import { decodeValue } from './codec/decode';
import {
  AbortError,
  ChannelClosedError,
  DeadlockError,
  LaneLostError,
  LimitError,
  TimeoutError,
  cancellationOf,
  withCode,
} from './errors';
import type { Handle } from './native/addon';
import { HEADER_BYTES, incoming, incomingWords, native, words } from './native/connection';
import { Header, Outcome, Word } from './native/protocol';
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
let deferred: (() => void)[] = [];

export function expectResult(handle: Handle, recipient: Recipient | undefined): void {
  recipients[handle] = recipient;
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

function textOf(header: number): string {
  const start = header * Int32Array.BYTES_PER_ELEMENT + HEADER_BYTES;
  return incoming.toString('utf8', start, start + incomingWords[header + Header.Size]);
}

/** The value of the fulfilled record whose header starts at this word. */
export function readValue(header: number): unknown {
  const outcome = incomingWords[header + Header.Outcome] as Outcome;
  if (outcome === Outcome.Value) return decodeValue(header);
  if (outcome === Outcome.Selected) return readChoice(header);
  return outcome === Outcome.Text ? textOf(header) : undefined;
}

/** Rewrites the record into that of the chosen case. */
function readChoice(header: number): { key: string; value: unknown } {
  const key = native.takeChoice(incomingWords[header + Header.FirstAttachment]++);
  incomingWords[header + Header.Attachments]--;
  incomingWords[header + Header.Outcome] = words[Word.Choice];
  return { key, value: readValue(header) };
}

function cancellation({ subject, cancelReason }: Recipient, header: number): Error {
  const error = cancellationOf(subject.name, cancelReason);
  if (incomingWords[header + Header.Size] + incomingWords[header + Header.Attachments] === 0) return error;
  const thrown = decodeValue(header);
  return thrown instanceof AbortError ? error : Object.assign(error, { suppressed: thrown });
}

function errorOf(recipient: Recipient, outcome: Outcome, header: number): unknown {
  switch (outcome) {
    case Outcome.Cancelled:
      return cancellation(recipient, header);
    case Outcome.LaneLost:
      return new LaneLostError(`"${recipient.subject.name}" lost its lane: ${textOf(header)}`);
    case Outcome.Failed:
      return withCode(new Error(textOf(header)), 'ERR_NATIVE_TASK');
    case Outcome.WrongType:
      return withCode(new TypeError(textOf(header)), 'ERR_INVALID_ARG_TYPE');
    case Outcome.Limit:
      return new LimitError(`"${recipient.subject.name}" could not run: ${textOf(header)}`);
    case Outcome.Deadlock:
      return new DeadlockError(`"${recipient.subject.name}" could never end: ${textOf(header)}`);
    case Outcome.Timeout:
      return new TimeoutError(textOf(header));
    case Outcome.ClosedElsewhere:
      return new ChannelClosedError('A child of the waiting task found a channel closed');
    case Outcome.Closed:
      return new ChannelClosedError(`"${recipient.subject.name}" found the channel closed`);
    default:
      return decodeValue(header);
  }
}

function deliver(recipient: Recipient, header: number): void {
  const outcome = incomingWords[header + Header.Outcome] as Outcome;
  let value: unknown;
  let fulfilled = outcome < Outcome.Cancelled;
  try {
    value = fulfilled ? readValue(header) : errorOf(recipient, outcome, header);
    if (outcome > Outcome.Cancelled && recipient.origin) appendOrigin(value, recipient.subject.name, recipient.origin);
  } catch (error) {
    // Out of stack or memory, or a port has gone to another reader.
    value = error;
    fulfilled = false;
  }
  if (fulfilled) recipient.onValue(value);
  else recipient.onError(value, outcome);
}

/** Delivers what the last call to the addon left in the mailbox. False if that was nothing. */
export function deliverResults(): boolean {
  const end = words[Word.Incoming] >> 2;
  for (let header = 0; header < end; header += Header.Count + ((incomingWords[header + Header.Size] + 3) >> 2)) {
    const handle = incomingWords[header + Header.Handle];
    const recipient = recipients[handle];
    recipients[handle] = undefined;
    if (recipient) deliver(recipient, header);
  }
  return end > 0;
}

export function collectResults(): void {
  do native.collect();
  while (deliverResults());
}
