// A piece is a task that works through a range in chunks, from left to right. Between chunks it may split off
// the right part of what is left, as a child for any free thread to take, and it takes back what is still there when
// it gets that far. So a range is divided only as far as there are takers, and a reduction stays in index order.
import { performance } from 'node:perf_hooks';
import { listOn } from '../codec/lists';
import { State, type NativeFuture } from '../future/future';
import { isThenable } from '../future/thenable';
import type { AnyFunction } from '../loading/task-function';
import { NO_HANDLE } from '../native/addon';
import { native } from '../native/connection';
import { lastPace, setStarter } from '../native/fields';
import { Pace, TaskFlag } from '../native/protocol';
import { collectResults } from '../results/results';
import type { Running } from '../running/running';
import type { Bound } from '../task/bound';
import { startTask } from '../task/spawn';
import { TaskDefinition } from '../task/task';
import { callerOf, mapChunk, type Steps } from './calls';
import { checkTakesRange } from './checks';
import { firstResult, type Job, type Share } from './job';
import { Pacer } from './pacer';

function makeShare(job: Job, running: Running): Share {
  return {
    pacer: new Pacer(job, native.slotsOf(running.handle)),
    body: callerOf(job.body),
    combine: job.combine && callerOf(job.combine),
    child: undefined,
  };
}

/** The result for some neighbouring indexes, or for that many grains. */
interface Part {
  length: number;
  value: unknown;
}

export class Piece {
  /** It has had to wait for something other than a child. */
  isAsync: boolean;
  private readonly isRoot: boolean;
  private readonly job: Job;
  private readonly share: Share;
  private next: number;
  private end: number;
  /** With a grain: where the node of the fixed tree begins whose right half is split off next. */
  private node: number;
  /** The last is the leftmost. */
  private readonly children: { begin: number; end: number; future: NativeFuture }[] = [];
  private readonly parts: Part[] = [];
  private keepsShelf = true;

  /** The root has no range of its own, but the job's. */
  constructor(
    private readonly running: Running,
    private readonly bound: Bound,
    range: number[],
    isAsync: boolean,
  ) {
    this.isAsync = isAsync;
    this.isRoot = range.length === 0;
    this.job = (this.isRoot ? bound.read() : bound.value) as Job;
    this.share = this.job.share ??= makeShare(this.job, running);
    this.node = this.next = this.isRoot ? this.job.begin : range[0];
    this.end = this.isRoot ? this.job.end : range[1];
  }

  *steps(): Steps<unknown> {
    const { job, share, children } = this;
    if (this.isRoot && !job.isMap) checkTakesRange(job.body, job.args.length);
    // A reduction calls its body even for an empty range.
    if (this.next < this.end || share.combine) yield* this.chunks();
    for (let child; (child = children.pop());) {
      const { begin, end, future } = child;
      if (future.status === State.Pending && native.takeBack(future.handle)) {
        collectResults();
        this.node = this.next = begin;
        this.end = end;
        yield* this.chunks();
      } else if (share.combine) {
        // Otherwise there is no need to wait: a task ends after its children.
        this.parts.push({ length: this.lengthOf(begin, end), value: yield future });
        yield* this.merge(false);
      }
    }
    if (share.combine) {
      yield* this.merge(true);
      return this.parts[0].value;
    }
    if (!this.isRoot || !job.isMap) return undefined;
    this.keepsShelf = false;
    return listOn(this.bound.shelf, firstResult(job), firstResult(job) + job.end);
  }

  private *chunks(): Steps<void> {
    const { job, share } = this;
    do {
      this.offer();
      const begin = this.next;
      const end = (this.next = Math.min(begin + share.pacer.size, this.end));
      const before = performance.now();
      if (job.isMap) {
        yield* mapChunk(job, this.bound.shelf, share.body, begin, end);
      } else {
        const result = share.body(begin, end, ...job.args);
        const value = isThenable(result) ? yield result : result;
        if (share.combine) this.parts.push({ length: this.lengthOf(begin, end), value });
      }
      share.pacer.record(end - begin, performance.now() - before);
      if (this.canMerge()) yield* this.merge(false);
    } while (this.next < this.end);
    native.tally(this.bound.shelf, -1);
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
    if (this.isRoot) this.bound.adopt(this.job);
    const child = (this.share.child ??= new TaskDefinition(
      this.running.source,
      {},
      [],
      TaskFlag.Loop | TaskFlag.Piece,
    ));
    const future = startTask(child, [this.bound.unopened, middle, this.end], NO_HANDLE, NO_HANDLE);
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

  private canMerge(): boolean {
    const { parts } = this;
    return parts.length > 1 && parts[parts.length - 1].length >= parts[parts.length - 2].length;
  }

  /** As a binary counter carries, which keeps the tree shallow. */
  private *merge(all: boolean): Steps<void> {
    const { parts } = this;
    while (all ? parts.length > 1 : this.canMerge()) {
      const right = parts.pop() as Part;
      const left = parts[parts.length - 1];
      const result = (this.share.combine as AnyFunction)(left.value, right.value);
      left.value = isThenable(result) ? yield result : result;
      left.length += right.length;
    }
  }
}
