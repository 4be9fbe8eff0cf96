// The mailbox's fields for the calls on one key of a table.
import type { Handle } from './addon';
import { reals, words } from './mailbox';
import { Real, Word, type KeyType, type Stored } from './protocol';

export const setKey = (table: Handle, type: KeyType, length: number): void => {
  words[Word.Target] = table;
  words[Word.KeyType] = type;
  words[Word.KeyLength] = length;
};

export const setStored = (stored: Stored, number: number): void => {
  words[Word.Stored] = stored;
  reals[Real.Stored] = number;
};

/** What `holdKey` has given. */
export const setExpected = (stored: Stored, numberOrHandle: number): void => {
  words[Word.Expected] = stored;
  reals[Real.Expected] = numberOrHandle;
};

export const lastStored = (): Stored => words[Word.Stored];
export const lastStoredNumber = (): number => reals[Real.Stored];
