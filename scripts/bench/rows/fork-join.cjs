// Tasks that start tasks and wait for them.
const { once } = require('node:events');
const { Worker } = require('node:worker_threads');
const { start } = require('../contenders.cjs');
const { runGo } = require('../programs.cjs');
const { expect, timeWarm } = require('../timing.cjs');
const { serialFib } = require('../work.cjs');

exports.nested = {
  unit: 'ns',
  target: 2,
  ours: ['green-arena'],
  peers: ['go'],
  async measure(contender, threads) {
    if (contender === 'go') return runGo('fib', threads);
    const fib = (await start(contender, threads)).method('fib');
    const tasksInFib30 = 1346268;
    return ((await timeWarm(async () => expect(await fib(30, 2), 832040))) * 1e6) / tasksInFib30;
  },
};

/** fib(42) split by hand: the pieces are dealt out largest first, each to the first free thread. */
function plainThreads(threads) {
  const workers = Array.from({ length: threads }, () => new Worker(require.resolve('../peers/plain-thread.cjs')));
  const split = (n) => (n <= 32 ? [n] : [...split(n - 1), ...split(n - 2)]);
  return async () => {
    const pieces = split(42).sort((a, b) => a - b);
    let sum = 0;
    const drain = async (worker) => {
      while (pieces.length > 0) {
        worker.postMessage(['serialFib', pieces.pop()]);
        const [part] = await once(worker, 'message');
        sum += part;
      }
    };
    await Promise.all(workers.map(drain));
    return sum;
  };
}

exports['fork-join'] = {
  unit: 'ms',
  target: 0.9,
  rounds: 3,
  ours: ['green-arena'],
  peers: ['plain threads', 'serial'],
  async measure(contender, threads) {
    let run = () => serialFib(42);
    if (contender === 'plain threads') run = plainThreads(threads);
    if (contender === 'green-arena') run = (await start(contender, threads)).method('fib').bind(undefined, 42, 20);
    return timeWarm(async () => expect(await run(), 267914296));
  },
};
