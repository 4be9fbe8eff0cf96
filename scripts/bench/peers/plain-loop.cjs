// One thread's share of a loop that is chunked by hand. It starts at a message, or when the round in `control` rises.
const { parentPort, workerData } = require('node:worker_threads');
const { bodies } = require('../loop-work.cjs');

const { body, xs, index, threads, control, results } = workerData;
const edge = (i) => Math.floor((i * xs.length) / threads);
const run = () => (results[index] = bodies[body](edge(index), edge(index + 1), xs));

if (!control) parentPort.on('message', () => parentPort.postMessage(run()));
for (let round = 0; control; round++) {
  while (Atomics.load(control, 0) === round) Atomics.wait(control, 0, round);
  run();
  if (Atomics.sub(control, 1, 1) === 1) Atomics.notify(control, 1);
}
