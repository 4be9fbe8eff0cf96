// The records in the incoming bytes: each is a header and a message, and is known by the index of its first word.
import type { Handle } from './addon';
import { HEADER_BYTES, incomingWords, words } from './mailbox';
import { Header, Word, type Outcome } from './protocol';

/** The first record is 0, and this is where one would follow the last. */
export const endOfRecords = (): number => words[Word.Incoming] >> 2;
export const recordAfter = (record: number): number => record + Header.Count + ((recordSize(record) + 3) >> 2);

export const recordHandle = (record: number): Handle => incomingWords[record + Header.Handle];
export const recordOutcome = (record: number): Outcome => incomingWords[record + Header.Outcome];
/** Where its message begins in the incoming bytes. */
export const recordStart = (record: number): number => record * Int32Array.BYTES_PER_ELEMENT + HEADER_BYTES;
/** 0 if its message is its last attachment, or it has none. */
export const recordSize = (record: number): number => incomingWords[record + Header.Size];
export const recordFirstAttachment = (record: number): number => incomingWords[record + Header.FirstAttachment];
export const recordAttachments = (record: number): number => incomingWords[record + Header.Attachments];

/** Rewrites the record of a select, whose first attachment is its choice, into that of the chosen case. */
export function rewriteAsChosen(record: number, outcome: Outcome): void {
  incomingWords[record + Header.FirstAttachment]++;
  incomingWords[record + Header.Attachments]--;
  incomingWords[record + Header.Outcome] = outcome;
}
