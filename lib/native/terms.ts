import { workerData, type MessagePort } from 'node:worker_threads';
import { native } from './connection';
import { seat } from './seat';

/** What the owner gives a lane besides its seat. */
export interface Terms {
  relay: MessagePort;
  recycleAbove: number | undefined;
  board: Int32Array;
}

export interface TermsData {
  greenArenaTerms: Terms;
}

/** Undefined on the owner. */
export const terms = seat && (workerData as TermsData).greenArenaTerms;

/** This is a lane that belongs to one arena. */
export const isResident = terms !== undefined && native.isResident();
