// Tasks that await.
const { start } = require('../contenders.cjs');
const { expect } = require('../timing.cjs');

/** The time of the second run, when threads have started and code is warm. */
async function timeBatch(call, inputs) {
  const run = async (some) =>
    (await Promise.all(some.map((input) => call(input)))).forEach((n, i) => expect(n, some[i]));
  await run(inputs.slice(0, inputs.length / 10));
  const before = performance.now();
  await run(inputs);
  return performance.now() - before;
}

exports.sleepers = {
  unit: 'ms',
  target: 2,
  ours: ['green-arena'],
  peers: ['disabled', 'async', 'sync'].map((atomics) => `piscina/1000000/${atomics}`),
  rounds: 3,
  measure: async (contender, threads) =>
    timeBatch((await start(contender, threads)).method('nap'), new Array(100_000).fill(100)),
};

/** From 1 to 200, most of them small, in a fixed and scattered order. */
const skewed = Array.from({ length: 300 }, (_, i) => Math.round(200 ** (((i * 0.6180339887) % 1) ** 2)));

exports['mixed work'] = {
  unit: 'ms',
  target: 1 / 1.05,
  rounds: 3,
  ours: ['green-arena'],
  peers: ['piscina/1', 'piscina/2', 'piscina/64'],
  measure: async (contender, threads) => timeBatch((await start(contender, threads)).method('readAndBurn'), skewed),
};

const REQUESTS = 2000;
const CLIENTS = 32;
const TIMEOUT_MS = 5000;

exports['timed requests'] = {
  unit: 'ms each',
  target: 1.2,
  rounds: 3,
  ours: ['green-arena'],
  // It gives an abortable task a worker to itself, so it is also tried with more workers than threads.
  peers: ['piscina/1', 'piscina/1/sync/2', 'piscina/1/sync/4'],
  async measure(contender, threads) {
    const call = (await start(contender, threads)).timed('readAndBurn', TIMEOUT_MS);
    const serve = async (left) => {
      const before = performance.now();
      const client = async () => {
        while (left-- > 0) expect(await call(2, new AbortController().signal), 2);
      };
      await Promise.all(Array.from({ length: CLIENTS }, client));
      return performance.now() - before;
    };
    await serve(REQUESTS / 4);
    return (await serve(REQUESTS)) / REQUESTS;
  },
};
