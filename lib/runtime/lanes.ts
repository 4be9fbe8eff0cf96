// The owner's side of starting a lane.
import { inspect } from 'node:util';
import { SHARE_ENV, Worker, type ResourceLimits, type WorkerOptions } from 'node:worker_threads';
import { openRelay } from '../codec/relay';
import { host } from '../host/sandbox';
import { LIBRARY } from '../host/source-files';
import { environmentOfLane } from '../loading/loaders';
import { addon } from '../native/addon';
import { addonPath } from '../native/binary';
import { board } from '../native/board';
import { native } from '../native/connection';
import { Stage, type LaneData } from '../native/seat';
import type { TermsData } from '../native/terms';
import { code, publishCode } from './compiled-code';
import { publishToNewLane } from './program';

const MEBIBYTE = 2 ** 20;
/** For Node's own frames below the first task, and the margin that it keeps. */
const EXTRA_STACK_MB = 1;

const stages = new Map<Worker, Int32Array>();

const workers: (Worker | undefined)[] = [];

let limits: { resources: ResourceLimits; recycleAbove: number | undefined };

/** For the lanes that start from now on. */
export function limitLanes(resources: ResourceLimits, recycleAbove: number | undefined): void {
  // What is asked for is what a task can count on, even on top of others that wait.
  const beyondUsual = Math.max((resources.stackSizeMb ?? 0) - addon.taskStackSize / MEBIBYTE, 0);
  const stackSizeMb = addon.laneStackSize / MEBIBYTE + beyondUsual + EXTRA_STACK_MB;
  limits = { resources: { ...resources, stackSizeMb }, recycleAbove };
}

export function terminateLane(index: number): void {
  const worker = workers[index];
  const stage = worker && stages.get(worker);
  if (stage) Atomics.store(stage, 0, Stage.Ending);
  void worker?.terminate();
}

/** Resolves once Node has joined the threads of the lanes that have ended. */
export async function joinEndedLanes(): Promise<void> {
  const ending = [...stages].filter(([, stage]) => (Atomics.load(stage, 0) as Stage) === Stage.Ending);
  await Promise.all(ending.map(([worker]) => worker.terminate()));
}

/** Node would add NODE_OPTIONS to options that are given, which have those already, without their preloads. */
function makeWorker(options: WorkerOptions): Worker {
  const { env } = host.process;
  const hidden = options.execArgv && env.NODE_OPTIONS;
  if (hidden) env.NODE_OPTIONS = '';
  try {
    return new Worker(LIBRARY, options);
  } finally {
    if (hidden) env.NODE_OPTIONS = hidden;
  }
}

export function startLane(index: number): void {
  const stage = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const { options, environment } = environmentOfLane();
  const relay = openRelay(index);
  const workerData: LaneData & TermsData = {
    greenArenaTerms: { relay: relay.port, recycleAbove: limits.recycleAbove, board },
    greenArenaSeat: { library: __filename, addon: addonPath, runtime: native.key, index, stage, environment, code },
  };
  const onEnd = (cause: string): void => {
    if ((Atomics.exchange(stage, 0, Stage.Ending) as Stage) === Stage.Starting) native.failToStart(index, cause);
  };
  try {
    const worker = makeWorker({
      ...options,
      env: SHARE_ENV,
      workerData,
      transferList: [relay.port],
      argv: process.argv.slice(2),
      name: `green-arena lane ${index}`,
      resourceLimits: limits.resources,
      // Lanes write to the descriptors, so nothing needs to be piped.
      stdout: true,
      stderr: true,
    });
    worker.on('error', (error) => onEnd(inspect(error)));
    worker.on('exit', (code) => {
      stages.delete(worker);
      relay.close();
      if (workers[index] === worker) workers[index] = undefined;
      onEnd(`it exited with code ${code}`);
    });
    stages.set(worker, stage);
    workers[index] = worker;
    worker.unref();
  } catch (error) {
    onEnd(inspect(error));
  }
  publishCode();
  publishToNewLane();
}
