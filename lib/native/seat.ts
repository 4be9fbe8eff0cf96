import { workerData } from 'node:worker_threads';
import type { Environment } from '../loaders';

export const enum Stage {
  Starting,
  /** From here on the addon notices the lane's death by itself. */
  Arrived,
  Ending,
}

/** What the owner tells a new lane. */
export interface Seat {
  /** The lane belongs to the copy of the library in this file. */
  library: string;
  addon: string;
  runtime: number;
  index: number;
  /** One shared Stage. */
  stage: Int32Array;
  environment: Environment | undefined;
  /** Shared. It is there once its size is not 0. */
  code: { size: Int32Array; bytes: Uint8Array };
}

export interface LaneData {
  greenArenaSeat?: Seat;
}

const given = (workerData as LaneData | null | undefined)?.greenArenaSeat;

/** This thread is a lane, if perhaps of another copy of the library. */
export const isAnyLane = given !== undefined;

/** Undefined on the owner. */
export const seat = given?.library === __filename ? given : undefined;
