// Tasks that start tasks and wait for them.
const { once } = require('node:events');
const { Worker } = require('node:worker_threads');
const { start } = require('../contenders.cjs');
const { mergeSort, queens } = require('../fork-work.cjs');
const { runGo } = require('../programs.cjs');
const { expect, timeWarm } = require('../timing.cjs');
const { serialFib } = require('../work.cjs');

exports.nested = {
  unit: 'ns',
  target: 2.5,
  ours: ['green-arena'],
  peers: ['go'],
  async measure(contender, threads) {
    if (contender === 'go') return runGo('fib', threads);
    const fib = (await start(contender, threads)).method('fib');
    const tasksInFib30 = 1346268;
    return ((await timeWarm(async () => expect(await fib(30, 2), 832040))) * 1e6) / tasksInFib30;
  },
};

const startThreads = (length) => Array.from({ length }, () => new Worker(require.resolve('../peers/plain-thread.cjs')));
const callOn = async (worker, ...call) => (worker.postMessage(call), (await once(worker, 'message'))[0]);

/** fib(42) split by hand: the pieces are dealt out largest first, each to the first free thread. */
function plainThreads(threads) {
  const workers = startThreads(threads);
  const split = (n) => (n <= 32 ? [n] : [...split(n - 1), ...split(n - 2)]);
  return async () => {
    const pieces = split(42).sort((a, b) => a - b);
    let sum = 0;
    const drain = async (worker) => {
      while (pieces.length > 0) {
        const part = await callOn(worker, 'serialFib', pieces.pop());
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

const sharedArray = (Type, length) => new Type(new SharedArrayBuffer(length * Type.BYTES_PER_ELEMENT));

/** Each makes a function that does the job once and checks it: from `spawn` and our tasks, or from plain threads. */
const UNEVEN = {
  search({ spawn, tasks, workers }) {
    const leavesOf = (problem) => queens.divide(problem)?.flatMap(leavesOf) ?? problem;
    async function byHand() {
      const [leaves, next] = [Int32Array.from(leavesOf(queens.root)), sharedArray(Int32Array, 1)];
      const sums = await Promise.all(workers.map((worker) => callOn(worker, 'solveQueens', leaves, next)));
      return sums.reduce((a, b) => a + b);
    }
    return async () => expect(await (workers ? byHand() : spawn(tasks.search, queens.root)), queens.solutions);
  },
  sort({ spawn, tasks, workers }) {
    const { length, divide, merge } = mergeSort;
    const [xs, spare] = [sharedArray(Int32Array, length), sharedArray(Int32Array, length)];
    const shuffled = Int32Array.from({ length }, (_, i) => (i * 1_234_577) % length);
    const sorted = Buffer.from(shuffled.toSorted().buffer);
    async function byHand() {
      const edges = divide(0, length);
      const half = (i) => callOn(workers[i % workers.length], 'solveHalf', xs, spare, ...edges.slice(2 * i, 2 * i + 3));
      if (workers.length > 1) await Promise.all([half(0), half(1)]);
      else for (const i of [0, 1]) await half(i);
      merge(spare, xs, 0, edges[2], length);
    }
    return async () => {
      xs.set(shuffled);
      await (workers ? byHand() : spawn(tasks.sort, xs, spare, 0, length));
      expect(sorted.equals(new Uint8Array(xs.buffer)), true);
    };
  },
};

function timeOurs(makeJob, workers) {
  const { init, spawn } = require('green-arena');
  init({ workers });
  return timeWarm(makeJob({ spawn, tasks: require('../fork-tasks.cjs') }));
}

for (const [name, makeJob] of Object.entries(UNEVEN)) {
  exports[`uneven fork-join, ${name}`] = {
    unit: 'ms',
    target: 0.9,
    rounds: 3,
    ours: ['green-arena'],
    peers: ['plain threads'],
    measure: (contender, threads) =>
      contender === 'green-arena' ? timeOurs(makeJob, threads) : timeWarm(makeJob({ workers: startThreads(threads) })),
  };
}

exports['uneven fork-join, lanes'] = {
  unit: 'over `workers`',
  limit: 2,
  rounds: 3,
  ours: Object.keys(UNEVEN).map((name) => `green-arena, ${name}`),
  peers: [],
  async measure(contender, threads) {
    await timeOurs(UNEVEN[contender.split(', ')[1]], threads);
    return require('green-arena').stats().lanes - threads;
  },
};
