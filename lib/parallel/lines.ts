// Lanes read a regular file in parts. For any other text a task hands out the batches and combines their results. It
// reads a path itself, and is sent the batches of a stream by the thread that has that.
import { createReadStream } from 'node:fs';
import { isAbsolute, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Channel } from '../channel/channel';
import { wrongType } from '../errors/checks';
import { DeadlockError } from '../errors/classes';
import type { Future, NativeFuture } from '../future/future';
import { defineDerived } from '../loading/derived';
import { NO_HANDLE } from '../native/addon';
import { native } from '../native/connection';
import { Destination, TaskFlag } from '../native/protocol';
import { afterResults } from '../results/results';
import { currentRunning, type Running } from '../running/running';
import { Bound } from '../task/bound';
import { passedToDependants } from '../task/dependencies';
import { startTask } from '../task/spawn';
import { TaskDefinition, definitionOf, notJavaScript, type Args, type Task, type TaskOptions } from '../task/task';
import { callerOf, type Steps } from './calls';
import { BYTES_LIKE_A_VALUE, Contents, isCopied } from './copies';
import { isCalledInPlace, pack, type Job } from './job';
import { withFile } from './line-batches';
import { batchesOf, joined, type Batch } from './line-stream';
import { Parts, unbox } from './parts';
import { abandonSource, windowFor, type Source } from './source';
import {
  afterDependencies,
  awaitSteps,
  combineFor,
  divideOptions,
  nameOfLoop,
  pieceFunctionOf,
  startLoop,
} from './start';

type Origin = string | Channel<Batch>;
/** Until it starts, a job also says where its text comes from. */
type LinesJob = Job & { origin: Origin };

const KIND = 'parallelLines';
/** A lane compares its copies of the arguments after each such batch, which has to be worth that. */
const BYTES_FOR_VALUE = 16;
const MOST_LEAST_BYTES = 8 * 1024 * 1024;

function leastBytesFor({ args, body }: Job): number {
  const ofArgs = args.filter(isCopied).map((value) => new Contents(value).size);
  const ofPartial = body.leading.map((bound) => (bound as Bound).copiedBytes / BYTES_LIKE_A_VALUE);
  return Math.min([...ofArgs, ...ofPartial].reduce((a, b) => a + b, 0) * BYTES_FOR_VALUE, MOST_LEAST_BYTES);
}

async function handOut(job: Job, batches: AsyncIterable<Batch>, running: Running): Promise<unknown> {
  const piece = new TaskDefinition(pieceFunctionOf(job, running.name), {}, [], TaskFlag.Loop | TaskFlag.Piece);
  const window = windowFor(native.slotsOf(running.handle));
  const parts = job.combine && new Parts(callerOf(job.combine));
  const flying: NativeFuture[] = [];
  function* landUpTo(most: number): Steps<unknown> {
    for (const future of flying.splice(0, flying.length - most)) {
      const value = yield future;
      parts?.add(1, unbox(value));
      if (parts) yield* parts.merge(false);
    }
    return parts && most === 0 ? yield* parts.merge(true) : undefined;
  }

  const bound = Bound.of(running, 'args', pack(job));
  try {
    for await (const [offset, bytes] of joined(batches, leastBytesFor(job))) {
      flying.push(startTask(piece, [bound.unopened, offset, offset + 1, bytes], NO_HANDLE, NO_HANDLE));
      if (flying.length >= window) await awaitSteps(landUpTo(window - 1));
    }
  } finally {
    bound.release();
  }
  return awaitSteps(landUpTo(0));
}

const deriveReader = defineDerived('lines', () => async (origin, given) => {
  const [job, running] = [given as Job, currentRunning() as Running];
  if (typeof origin !== 'string') return handOut(job, origin as Channel<Batch>, running);
  const stream = createReadStream(origin, { signal: running.view.signal });
  try {
    return await handOut(job, batchesOf(stream[Symbol.asyncIterator](), !job.combine), running);
  } finally {
    stream.destroy();
  }
});

const start = afterDependencies('later lines', (kind, given, options) => {
  const { origin, ...job } = given as LinesJob;
  const name = typeof origin === 'string' ? origin : 'the stream';
  const inParts =
    typeof origin === 'string' &&
    withFile(origin, (file) =>
      startLoop(kind, { ...job, end: Math.ceil(file.size / file.blockBytes), text: { name, file } }, options),
    );
  if (inParts) return inParts;
  const loaded = job.combine && isCalledInPlace(job.combine) ? [job.combine.source] : [];
  const source = deriveReader(loaded, () => kind);
  const reader = new TaskDefinition(source, { ...options, name: nameOfLoop(kind, job.body) }, [], TaskFlag.Loop);
  return startTask(reader, [origin, { ...job, text: { name } }], Destination.Arena, NO_HANDLE);
});

async function feed(channel: Channel<Batch>, batches: AsyncIterable<Batch>): Promise<void> {
  for await (const batch of batches) await channel.send(batch);
  channel.close();
}

const refuseBlocking = passedToDependants((blocking) => {
  if (!blocking) return;
  throw new DeadlockError(
    `wait() would block the event loop that reads the stream of ${KIND}(). Await it, or give it a path`,
  );
});

function startOnStream(source: Source & AsyncIterable<unknown>, job: Job, options: TaskOptions): NativeFuture {
  const chunks = source[Symbol.asyncIterator]();
  const origin = new Channel<Batch>(2);
  const future = start(KIND, { ...job, origin } as LinesJob, options);
  let isRead = false;
  feed(origin, batchesOf(chunks, !job.combine)).then(
    () => (isRead = true),
    (error: unknown) => origin.close(error ?? new Error(`The source of ${KIND}() failed`)),
  );
  future.whenSettled = () =>
    afterResults(() => {
      native.discardChannel(origin.handle);
      if (!isRead) abandonSource(source, chunks);
    });
  future.checkMayWait = refuseBlocking;
  return future;
}

/**
 * `parallelReduce` over the lines of a UTF-8 text, in batches. Lanes read their own parts of a regular file; any other
 * source is read once, a bounded distance ahead. Lines come without their endings, as `readline` gives them, and without
 * a BOM. Results are combined in the text's order; with no `combine` they are dropped. An error from `body` has the
 * start of its batch as `byteOffset`.
 */
export function parallelLines<A extends unknown[], R>(
  source: string | URL | AsyncIterable<Uint8Array | string>,
  body: Task<[lines: string[], ...A], R>,
  combine: Task<[left: Awaited<R>, right: Awaited<R>], Awaited<R>> | undefined,
  ...args: Args<A>
): Future<Awaited<R>> {
  const [ofCalls, options] = divideOptions(definitionOf(body));
  if (ofCalls.source.isNative) throw notJavaScript(ofCalls, 'be given lines');
  const combining = combine === undefined ? undefined : combineFor(options, combine);
  const job: Job = { body: ofCalls, combine: combining, args, begin: 0, end: 0, grain: 1 };
  if (Symbol.asyncIterator in Object(source)) return startOnStream(source as never, job, options) as never;
  const path = Object.prototype.toString.call(source) === '[object URL]' ? fileURLToPath(source as URL) : source;
  if (typeof path !== 'string') throw wrongType(`The source of ${KIND}()`, 'a path, a file URL or a stream', source);
  // The program may change its folder before a lane opens the file.
  const origin = isAbsolute(path) ? path : `${process.cwd()}${sep}${path}`;
  return start(KIND, { ...job, origin } as LinesJob, options) as never;
}
