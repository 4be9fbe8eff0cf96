// The owner's side of starting a lane.
import { inspect } from 'node:util';
import { Worker } from 'node:worker_threads';
import { addon, addonPath } from '../native/addon';
import { native } from '../native/connection';
import type { LaneData } from '../native/seat';

const MEBIBYTE = 2 ** 20;
/** For Node's own frames below the first task, and the margin that it keeps. */
const EXTRA_STACK_MB = 1;

export function startLane(index: number): void {
  const arrived = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const workerData: LaneData = {
    greenArenaSeat: { library: __filename, addon: addonPath, runtime: native.key, index, arrived },
  };
  const onEnd = (cause: string): void => {
    if (Atomics.exchange(arrived, 0, 1) === 0) native.failToStart(index, cause);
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
    worker.on('exit', (code) => onEnd(`it exited with code ${code}`));
    worker.unref();
  } catch (error) {
    onEnd(inspect(error));
  }
}
