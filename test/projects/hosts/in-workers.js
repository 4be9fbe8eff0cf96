// Only Workers load the library: two at once, one that is terminated with tasks running, and one after that.
const { once } = require('node:events');
const { Worker, isMainThread, parentPort, workerData } = require('node:worker_threads');

async function main() {
  const compute = async (n) => {
    const worker = new Worker(__filename, { workerData: n });
    const [[result], [code]] = await Promise.all([once(worker, 'message'), once(worker, 'exit')]);
    return `${result}/${code}`;
  };
  console.log(...(await Promise.all([compute(10), compute(11)])));

  const started = new Int32Array(new SharedArrayBuffer(4));
  const busy = new Worker(__filename, { workerData: started });
  for (let seen; (seen = Atomics.load(started, 0)) < 2;) Atomics.wait(started, 0, seen);
  console.log(await busy.terminate(), await compute(12));
}

function work() {
  const { Channel, isMain, spawn, wait } = require('green-arena');
  const { block, fib, spin } = require('./tasks');
  if (typeof workerData === 'number') spawn(fib, workerData).then((n) => parentPort.postMessage(isMain() && n));
  else wait([spawn(spin, workerData), spawn(block, workerData, new Channel())]);
}

if (isMainThread) main();
else work();
