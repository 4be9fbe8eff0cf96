// What the owner tells all its lanes about the program as it is now, in memory that they share.
import { terms } from './terms';

export const enum Notice {
  /** Counts the changes of a `process.env` that is not the process's own. */
  Environment,
  /** 0 until the owner has looked. Then `LOOKED`, and the bit of each descriptor whose `write` has been replaced. */
  Output,
  /** The second up to which lanes have been replaced for failing to load. */
  Replacements,
  Count,
}

export const LOOKED = 1;

/** How a piece of a lane's output is to be written by the owner. */
export const enum Route {
  Stdout = 1,
  Stderr = 2,
  /** A flag for either. */
  AsText = 4,
  /** JSON for `process.send`. */
  Parent = 8,
}

export const board = terms?.board ?? new Int32Array(new SharedArrayBuffer(Notice.Count * Int32Array.BYTES_PER_ELEMENT));
