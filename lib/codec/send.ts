import { types } from 'node:util';
import { Encoder, type Subject } from './encode';

/** Puts a message with one value in the mailbox, for the next call to the addon. */
export function send(subject: Subject, root: string, value: unknown): void {
  if (!Encoder.sendNumber(value)) sendAny(subject, root, value);
}

function sendAny(subject: Subject, root: string, value: unknown): void {
  const encoder = Encoder.begin(subject, root);
  try {
    encoder.value(value, 0);
    encoder.commit();
  } finally {
    encoder.end();
  }
}

/** Like `send`, but what cannot be copied is replaced by the error that says so. */
export function sendError(subject: Subject, error: unknown): void {
  try {
    send(subject, 'exception', error);
  } catch (refusal) {
    const isError = refusal instanceof Error || types.isNativeError(refusal);
    send(
      subject,
      'exception',
      isError ? refusal : new TypeError(`A getter in an exception of "${subject.name}" threw`),
    );
  }
}
