// A piece is a task that works through a range in chunks, from left to right. Between chunks it may split off
// the right part of what is left, as a child for any free thread to take, and it takes back what is still there when
// it gets that far. So a range is divided only as far as there are takers, and a reduction stays in index order.
import { listOn } from '../codec/lists';
import { State, type NativeFuture } from '../future/future';
import { isThenable } from '../future/thenable';
import { now } from '../host/timers';
import { NO_HANDLE } from '../native/addon';
import { native } from '../native/connection';
import { lastPace, setStarter } from '../native/fields';
import { Pace, TaskFlag } from '../native/protocol';
import { collectResults } from '../results/results';
import type { Running } from '../running/running';
import type { Bound } from '../task/bound';
import { startTask } from '../task/spawn';
import { TaskDefinition } from '../task/task';
import { bodyOf, callerOf, mapChunk, type Steps } from './calls';
import { checkTakesRange } from './checks';
import { firstResult, unpack, type Job, type Packed, type Share } from './job';
import { linesChunk } from './line-batches';
import { Pacer } from './pacer';
import { Parts, box, unbox } from './parts';

function makeShare(job: Job, running: Running): Share {
  const before = now();
  const { body, checkCopies } = bodyOf(job);
  return {
    job,
    pacer: new Pacer(job, native.slotsOf(running.handle), checkCopies ? now() - before : 0),
    body,
    combine: job.combine && callerOf(job.combine),
    child: undefined,
    checkCopies,
    hasCalledSinceCheck: false,
    working: 0,
  };
}

/** What a piece is to work on. The root is given nothing. */
export type Part = [] | [begin: number, end: number, bytes?: Buffer];

export class Piece {
  /** It has had to wait for something other than a child. */
  isAsync: boolean;
  private readonly isRoot: boolean;
  private readonly packed: Packed;
  private readonly job: Job;
  private readonly share: Share;
  private next: number;
  private end: number;
  /** With a grain: where the node of the fixed tree begins whose right half is split off next. */
  private node: number;
  /** The last is the leftmost. */
  private readonly children: { begin: number; end: number; future: NativeFuture }[] = [];
  private readonly parts: Parts | undefined;
  /** The bytes of its one batch of lines, if those are not in a file. */
  private readonly bytes: Buffer | undefined;
  /** By a search. */
  private found: unknown = undefined;
  private keepsShelf = true;

  constructor(
    private readonly running: Running,
    private readonly bound: Bound,
    range: Part,
    isAsync: boolean,
  ) {
    this.isAsync = isAsync;
    this.isRoot = range.length === 0;
    this.packed = (this.isRoot ? bound.read() : bound.value) as Packed;
    this.share = this.packed.share ??= makeShare(unpack(this.packed), running);
    this.job = this.share.job;
    this.parts = this.share.combine && new Parts(this.share.combine);
    this.node = this.next = range[0] ?? this.job.begin;
    this.end = range[1] ?? this.job.end;
    this.bytes = range[2];
  }

  *steps(): Steps<unknown> {
    const { job, parts } = this;
    if (this.isRoot && !job.isMap && !job.text) checkTakesRange(job.body, job.args.length);
    if (job.isSearch) return yield* this.search();
    // A reduction calls its body even for an empty range.
    if (this.next < this.end || parts) yield* this.cover();
    if (parts) {
      const value = yield* parts.merge(true);
      // The body may have returned an argument, for `combine` to change.
      if (typeof value === 'object') this.share.hasCalledSinceCheck = true;
      this.checkCopies();
      return this.isRoot || !job.text ? value : box(value);
    }
    this.checkCopies();
    if (!this.isRoot || !job.isMap) return undefined;
    this.keepsShelf = false;
    return listOn(this.bound.shelf, firstResult(job), firstResult(job) + job.end);
  }

  /** The root goes on in stages, so that no thread works far beyond what a serial search would reach. */
  private *search(): Steps<unknown> {
    const { end } = this;
    for (let begin = this.next; begin < end && this.found === undefined;) {
      const stageEnd = this.isRoot ? Math.min(begin + this.share.pacer.stageFrom(begin, this.isAsync), end) : end;
      if (this.isRoot && begin > this.job.begin) native.tally(this.bound.shelf, 1);
      this.node = this.next = begin;
      begin = this.end = stageEnd;
      yield* this.cover();
    }
    for (const { future } of this.children) future.cancel();
    this.checkCopies();
    return this.found;
  }

  /** Works through its range, and then takes back or joins what it has split off. */
  private *cover(): Steps<void> {
    const { job, children, parts } = this;
    yield* this.chunks();
    for (let child; this.found === undefined && (child = children.pop());) {
      const { begin, end, future } = child;
      if (future.status === State.Pending && native.takeBack(future.handle)) {
        collectResults();
        this.node = this.next = begin;
        this.end = end;
        yield* this.chunks();
      } else if (parts || job.isSearch) {
        // Otherwise there is no need to wait: a task ends after its children.
        if (parts) this.checkCopies();
        const value = yield future;
        if (!parts) this.found = value;
        parts?.add(this.lengthOf(begin, end), job.text ? unbox(value) : value);
        if (parts?.canMerge) yield* parts.merge(false);
      }
    }
  }

  private *chunks(): Steps<void> {
    const { job, share, parts } = this;
    share.working++;
    try {
      do {
        this.offer();
        const begin = this.next;
        const end = (this.next = Math.min(begin + share.pacer.size, this.end));
        const before = now();
        let value: unknown;
        if (job.isMap) {
          yield* mapChunk(job, this.bound.shelf, share.body, begin, end);
        } else if (job.text) {
          value = yield* linesChunk(job.text, begin, this.bytes, (lines) => share.body(lines, ...job.args));
        } else {
          value = share.body(begin, end, ...job.args);
          if (isThenable(value)) value = yield value;
        }
        share.pacer.record(end - begin, now() - before);
        if (job.isSearch) this.found = value;
        parts?.add(this.lengthOf(begin, end), value);
        if (parts?.canMerge) yield* parts.merge(false);
      } while (this.next < this.end && this.found === undefined);
    } finally {
      share.working--;
      share.hasCalledSinceCheck = true;
    }
    native.tally(this.bound.shelf, -1);
  }

  /** That takes as long as the arguments are large, so it is left to the last piece that is at work on this lane. */
  private checkCopies(): void {
    const { share } = this;
    if (share.working > 0 || !share.hasCalledSinceCheck) return;
    share.hasCalledSinceCheck = false;
    share.checkCopies?.();
  }

  close(): void {
    if (this.keepsShelf) this.bound.release();
  }

  private offer(): void {
    setStarter(this.running.handle);
    native.pace();
    const pace = lastPace();
    if (pace === Pace.Stop) throw this.running.abortError;
    const { pacer } = this.share;
    for (
      let isWanted = pace === Pace.Offer;
      pacer.splits(this.end - this.next, isWanted, this.isAsync);
      isWanted = false
    ) {
      // It counts the ranges that have chunks left, and began at 0 with the root.
      if (native.tally(this.bound.shelf, 1) >= pacer.window) {
        native.tally(this.bound.shelf, -1);
        return;
      }
      this.split();
    }
  }

  private split(): void {
    const middle = this.findMiddle();
    if (this.isRoot) this.bound.adopt(this.packed);
    const child = (this.share.child ??= new TaskDefinition(
      this.running.source,
      {},
      [],
      TaskFlag.Loop | (this.job.isSearch ? 0 : TaskFlag.Piece),
    ));
    const future = startTask(child, [this.bound.unopened, middle, this.end], NO_HANDLE, NO_HANDLE);
    // A serial search would meet its failure only after all that lies before.
    if (this.job.isSearch) future.observe();
    this.children.push({ begin: middle, end: this.end, future });
    this.end = middle;
  }

  /** With a grain, only whole subtrees are split off, so that the same parts are combined on every run. */
  private findMiddle(): number {
    const { grain } = this.job;
    if (grain === undefined) return this.next + Math.ceil((this.end - this.next) / 2);
    for (;;) {
      let half = grain;
      while (2 * half < this.end - this.node) half *= 2;
      if (this.next < this.node + half) return this.node + half;
      this.node += half;
    }
  }

  private lengthOf(begin: number, end: number): number {
    return Math.ceil((end - begin) / (this.job.grain ?? 1));
  }
}
