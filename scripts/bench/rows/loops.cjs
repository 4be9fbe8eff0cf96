// Parallel loops, maps and the sort.
const { once } = require('node:events');
const { Worker } = require('node:worker_threads');
const { pools, start } = require('../contenders.cjs');
const { expect, timeWarm } = require('../timing.cjs');
const { bodies } = require('../loop-work.cjs');

const shared = (Type, length) => new Type(new SharedArrayBuffer(length * Type.BYTES_PER_ELEMENT));

function library(workers) {
  const loaded = require('green-arena');
  loaded.init({ workers });
  return loaded;
}

function plainThreads(body, xs, threads, control) {
  const results = shared(Float64Array, threads);
  const workers = Array.from(
    { length: threads },
    (_, index) =>
      new Worker(require.resolve('../peers/plain-loop.cjs'), {
        workerData: { body, xs, index, threads, control, results },
      }),
  );
  return { workers, total: () => results.reduce((a, b) => a + b) };
}

/** Each gives a function that runs the loop once. */
const loopers = {
  'green-arena'(body, xs, threads) {
    const { parallelFor, parallelReduce, wait } = library(threads);
    const tasks = require('../loop-tasks.cjs');
    if (body.startsWith('sum')) return () => wait(parallelReduce(xs.length, tasks[body], tasks.add, xs));
    return () => wait(parallelFor(xs.length, tasks[body], xs));
  },
  'plain threads, atomics'(body, xs, threads) {
    const control = shared(Int32Array, 2);
    const { total } = plainThreads(body, xs, threads, control);
    return () => {
      Atomics.store(control, 1, threads);
      Atomics.add(control, 0, 1);
      Atomics.notify(control, 0);
      for (let left; (left = Atomics.load(control, 1)) > 0;) Atomics.wait(control, 1, left);
      return total();
    };
  },
  'plain threads, messages'(body, xs, threads) {
    const { workers, total } = plainThreads(body, xs, threads);
    return () => Promise.all(workers.map((worker) => (worker.postMessage(0), once(worker, 'message')))).then(total);
  },
};

function loopRow(body, length, target) {
  return {
    unit: 'µs',
    target,
    rounds: 3,
    ours: ['green-arena'],
    peers: Object.keys(loopers).slice(1),
    references: ['serial'],
    async measure(contender, threads) {
      const isSum = body.startsWith('sum');
      const xs = shared(Float64Array, length).fill(isSum ? 1 : 0);
      const run = contender === 'serial' ? () => bodies[body](0, length, xs) : loopers[contender](body, xs, threads);
      await run();
      // Any index that was missed is still 0, and any that was done twice is past 0.5.
      if (body === 'scale')
        expect(
          xs.every((x) => x === 0.5),
          true,
        );
      if (body === 'scaleSkewed')
        expect(
          xs.every((x, i) => x === 1 - 0.5 ** Math.ceil((64 * i) / length)),
          true,
        );
      const round = async () => {
        const result = await run();
        if (isSum) expect(result, length);
      };
      return 1000 * (await timeWarm(round));
    },
  };
}

for (const [name, body] of [
  ['parallelFor', 'scale'],
  ['parallelReduce', 'sum'],
]) {
  for (const power of [3, 4, 5, 6, 7, 8]) exports[`${name} 10^${power}`] = loopRow(body, 10 ** power, 0.9);
  for (const power of [3, 5, 7]) exports[`${name} skewed 10^${power}`] = loopRow(`${body}Skewed`, 10 ** power, 1);
}

exports['loop call'] = { ...loopRow('scale', 1), limit: 3, peers: [], references: undefined };

const ITEMS = 1e6;

exports.parallelMap = {
  unit: 'ms',
  target: 30,
  rounds: 1,
  ours: ['green-arena'],
  peers: pools.filter((name) => /\/(64|Infinity)$|workerpool/.test(name)),
  references: ['serial'],
  async measure(contender, threads) {
    const items = Array.from({ length: ITEMS }, (_, i) => i);
    let map = () => items.map(require('../work.cjs').double);
    if (contender === 'green-arena') {
      map = library(threads).parallelMap.bind(undefined, items, require('../tasks.cjs').double);
    } else if (contender !== 'serial') {
      const double = (await start(contender, threads)).method('double');
      // A pool is at its fastest with a thousand calls in flight, not a million.
      map = async () => {
        const results = [];
        for (let i = 0; i < ITEMS; i += 1000)
          results.push(...(await Promise.all(items.slice(i, i + 1000).map((n) => double(n)))));
        return results;
      };
    }
    return timeWarm(async () => expect((await map()).filter((n, i) => n === 2 * i).length, ITEMS));
  },
};

exports['parallelMap, against serial'] = {
  ...exports.parallelMap,
  target: 1 / 1.5,
  rounds: 3,
  peers: ['serial'],
  references: undefined,
};

exports.parallelSort = {
  unit: 'ms',
  target: 0.9 * require('node:os').availableParallelism(),
  rounds: 3,
  ours: ['green-arena'],
  peers: ['Float64Array.sort'],
  async measure(contender, threads) {
    const isOurs = contender === 'green-arena';
    const xs = isOurs ? shared(Float64Array, 1e7) : new Float64Array(1e7);
    for (let i = 0, state = 1; i < xs.length; i++) xs[i] = (state = Math.imul(state, 1664525) + 1013904223) / 2 ** 20;
    const expected = xs.slice();
    const sort = isOurs ? library(threads).parallelSort : (array) => array.sort();
    const before = performance.now();
    await sort(xs);
    const ms = performance.now() - before;
    expect(
      expected.sort().every((x, i) => x === xs[i]),
      true,
    );
    return ms;
  },
};
