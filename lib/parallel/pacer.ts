// Decides, for one loop on one lane, how large its chunks are and when a piece is split.
import type { Job } from './job';

/** A chunk this long makes what a piece does between chunks cheap, and notices an idle thread soon. */
const CHUNK_MS = 0.25;
/** Before a chunk this long, all else is offered: threads that come free meanwhile would find nothing. */
const SLOW_CHUNK_MS = 2;
/** Less is done before another thread could begin it. */
const LEAST_TO_OFFER_MS = 0.04;
/** A body may do much at each call, such as making a histogram. A chunk takes this many times the shortest. */
const TIMES_SHORTEST = 8;
const GROWTH = 8;
/** However cheap the indexes so far, the next may not be. So each slot has at least this many chunks. */
const CHUNKS_FOR_SLOT = 32;
const CHUNKS_FOR_SLOT_IF_SMALL = 4;
const MOST_ITEMS = 512;
/** Enough to overlap I/O, and half of the file descriptors that macOS allows by default. */
const LEAST_DEFAULT_WINDOW = 128;

export class Pacer {
  /** Of the next chunk. */
  size: number;
  readonly window: number;
  private readonly usual: number;
  private readonly most: number;
  /** Undefined before the first chunk. */
  private msPerIndex: number | undefined = undefined;
  private shortestMs = Infinity;

  /** `checkMs` is about what a lane spends on the arguments after each piece that it takes. */
  constructor(
    private readonly job: Job,
    private readonly slots: number,
    private readonly checkMs: number,
  ) {
    const share = (job.end - job.begin) / slots;
    const limit = job.isMap ? MOST_ITEMS : Infinity;
    this.usual = Math.min(Math.ceil(share / CHUNKS_FOR_SLOT), limit);
    const largest =
      (job.lastMs ?? Infinity) < LEAST_TO_OFFER_MS ? job.end - job.begin : share / CHUNKS_FOR_SLOT_IF_SMALL;
    this.most = this.isSmall ? Math.min(Math.ceil(largest), limit) : this.usual;
    this.size = job.grain ?? (this.isSmall ? this.usual : 1);
    this.window = job.window ?? Math.max(LEAST_DEFAULT_WINDOW, 4 * slots);
  }

  private get isSmall(): boolean {
    return this.job.lastMs !== undefined;
  }

  record(count: number, ms: number): void {
    this.msPerIndex = ms / count;
    if (this.job.grain !== undefined) return;
    if (!this.job.isMap) this.shortestMs = Math.min(this.shortestMs, ms);
    const wantedMs = this.job.isMap ? CHUNK_MS : Math.max(CHUNK_MS, TIMES_SHORTEST * this.shortestMs);
    this.size = Math.max(Math.floor(Math.min(wantedMs / this.msPerIndex, GROWTH * this.size, this.most)), 1);
  }

  /** The length of a search's next stage: half of what has been searched, and enough for all threads. */
  stageFrom(begin: number, isAsync: boolean): number {
    const { grain = 1 } = this.job;
    const least = isAsync ? this.window : CHUNKS_FOR_SLOT_IF_SMALL * this.slots;
    return grain * Math.max(Math.ceil((begin - this.job.begin) / grain / 2), least);
  }

  /** Whether to split off half of what is `left`. `isWanted` says that nothing is on offer. */
  splits(left: number, isWanted: boolean, isAsync: boolean): boolean {
    if (left <= this.size || (this.slots === 1 && !isAsync)) return false;
    const { msPerIndex } = this;
    if (msPerIndex !== undefined && msPerIndex * left < this.checkMs) return false;
    if (msPerIndex === undefined) return !this.isSmall && (isWanted || left > this.usual);
    if (msPerIndex * this.size > SLOW_CHUNK_MS) return true;
    return isWanted && (!this.isSmall || msPerIndex * left > LEAST_TO_OFFER_MS);
  }
}
