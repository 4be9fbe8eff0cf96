import { workerData } from 'node:worker_threads';

/** What the owner tells a new lane. */
export interface Seat {
  /** The lane belongs to the copy of the library in this file. */
  library: string;
  addon: string;
  runtime: number;
  index: number;
  /** Set to 1 once the addon will notice the lane's death by itself. */
  arrived: Int32Array;
}

export interface LaneData {
  greenArenaSeat?: Seat;
}

const given = (workerData as LaneData | null | undefined)?.greenArenaSeat;

/** This thread is a lane, if perhaps of another copy of the library. */
export const isAnyLane = given !== undefined;

/** Undefined on the owner. */
export const seat = given?.library === __filename ? given : undefined;
