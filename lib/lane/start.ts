// The owner's side of starting a lane.
import { inspect } from 'node:util';
import { Worker } from 'node:worker_threads';
import { addon, addonPath } from '../native/addon';
import { native } from '../native/connection';
import { Stage, type LaneData } from '../native/seat';

const MEBIBYTE = 2 ** 20;
/** For Node's own frames below the first task, and the margin that it keeps. */
const EXTRA_STACK_MB = 1;

const stages = new Map<Worker, Int32Array>();

const workers: (Worker | undefined)[] = [];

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

export function startLane(index: number): void {
  const stage = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const workerData: LaneData = {
    greenArenaSeat: { library: __filename, addon: addonPath, runtime: native.key, index, stage },
  };
  const onEnd = (cause: string): void => {
    if ((Atomics.exchange(stage, 0, Stage.Ending) as Stage) === Stage.Starting) native.failToStart(index, cause);
  };
  try {
    const worker = new Worker(__filename, {
      workerData,
      argv: process.argv.slice(2),
      name: `green-arena lane ${index}`,
      resourceLimits: { stackSizeMb: addon.laneStackSize / MEBIBYTE + EXTRA_STACK_MB },
      // Lanes write to the descriptors, so nothing needs to be piped.
      stdout: true,
      stderr: true,
    });
    worker.on('error', (error) => onEnd(inspect(error)));
    worker.on('exit', (code) => {
      stages.delete(worker);
      if (workers[index] === worker) workers[index] = undefined;
      onEnd(`it exited with code ${code}`);
    });
    stages.set(worker, stage);
    workers[index] = worker;
    worker.unref();
  } catch (error) {
    onEnd(inspect(error));
  }
}
