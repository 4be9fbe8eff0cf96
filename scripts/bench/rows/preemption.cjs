// Short tasks among long ones.
const { setTimeout } = require('node:timers/promises');
const { start } = require('../contenders.cjs');
const { expect } = require('../timing.cjs');

const CALL_INTERVAL_MS = 5;
/** Long work has begun by then, whoever runs it. */
const HEAD_START_MS = 50;
const oneAtATime = ['piscina/1', 'tinypool/1', 'poolifier/1', 'workerpool'];

const percentile99 = (samples) => samples.toSorted((a, b) => a - b)[Math.ceil(0.99 * samples.length) - 1];
const times = (length, make) => Promise.all(Array.from({ length }, make));

/** Sends short calls at a steady rate until `long` settles, and returns how long each took. */
async function callDuring(add, long) {
  let over = false;
  void long.then(() => (over = true));
  const timeCall = async (i) => {
    const before = performance.now();
    expect(await add(i, 0.5), i + 0.5);
    return performance.now() - before;
  };
  const calls = [];
  for (await setTimeout(HEAD_START_MS); !over; await setTimeout(CALL_INTERVAL_MS)) calls.push(timeCall(calls.length));
  return Promise.all(calls);
}

function behind(method, argument) {
  return async (contender, threads) => {
    const pool = await start(contender, threads);
    const [add, long] = [pool.method('add'), pool.method(method)];
    const round = () =>
      callDuring(
        add,
        times(threads, () => long(argument)),
      );
    await round();
    return percentile99([...(await round()), ...(await round()), ...(await round())]);
  };
}

const shortCalls = { unit: 'ms, p99', rounds: 3, ours: ['green-arena'] };

exports['behind hogs'] = { ...shortCalls, target: 500, peers: oneAtATime, measure: behind('loopFor', 1000) };
exports['behind pbkdf2Sync'] = { ...shortCalls, limit: 5, peers: ['piscina/1'], measure: behind('deriveKey', 5e6) };

/** A short call of `shortMethod` takes 0, and the long ones fill the slots. */
function amongLong(shortMethod, longMethod) {
  return async (contender, threads) => {
    const pool = await start(contender, threads);
    const [short, long] = [pool.method(shortMethod), pool.method(longMethod)];
    const add = async (a, b) => (await short(0)) + a + b;
    const round = () =>
      callDuring(
        add,
        times(threads, () => long(1000)),
      );
    await round();
    return percentile99([...(await round()), ...(await round()), ...(await round())]);
  };
}

/** Every 20th call takes 300 ms. Those ask for half as much again as one slot for each thread can give. */
function oneFunction(method) {
  return async (contender, threads) => {
    const call = (await start(contender, threads)).method(method);
    const timeCall = async (ms) => {
      const before = performance.now();
      expect((await call(ms)) > 0, ms > 0);
      return ms > 0 ? [] : performance.now() - before;
    };
    const round = async (length) => {
      const calls = [];
      for (let i = 0; i < length; i++) calls.push(timeCall(await setTimeout(10 / threads, i % 20 ? 0 : 300)));
      return (await Promise.all(calls)).flat();
    };
    await round(200);
    return percentile99(await round(600));
  };
}

const underTen = { ...shortCalls, limit: 10, peers: ['piscina/1'] };
exports['short among long, async'] = { ...underTen, measure: amongLong('echoAfterAwait', 'loopAfterAwait') };
exports['short among long, one function'] = { ...underTen, measure: oneFunction('loopFor') };
exports['short among long, one async function'] = { ...underTen, measure: oneFunction('loopAfterAwait') };

exports['cost to hogs'] = {
  unit: '% of their work',
  limit: 5,
  rounds: 3,
  ours: ['green-arena'],
  peers: [],
  async measure(contender, threads) {
    const pool = await start(contender, threads);
    const [add, loopFor] = [pool.method('add'), pool.method('loopFor')];
    const work = async (disturbed) => {
      const loops = times(threads, () => loopFor(1000));
      if (disturbed) await callDuring(add, loops);
      return (await loops).reduce((a, b) => a + b);
    };
    await work(true);
    const [quiet, disturbed, disturbedAgain, quietAgain] = [
      await work(),
      await work(true),
      await work(true),
      await work(),
    ];
    return 100 * (1 - (disturbed + disturbedAgain) / (quiet + quietAgain));
  },
};

const BATCH = 1000;
const UNITS = 50;

async function runBatch(contender, threads, meanwhile) {
  const pool = await start(contender, threads);
  const burn = pool.method('burn');
  const before = performance.now();
  const batch = times(BATCH, async () => expect(await burn(UNITS), UNITS));
  const calls = await meanwhile?.(pool.method('add'), batch);
  await batch;
  const time = performance.now() - before;
  // No lane has been idle for long enough to exit, so these are all that were started.
  if (contender === 'green-arena') expect(require('green-arena').stats().lanes <= threads + 2, true);
  return { time, calls };
}

exports.batch = {
  unit: 'ms',
  target: 1 / 1.05,
  rounds: 1,
  ours: ['green-arena'],
  peers: ['piscina/1', 'piscina/2'],
  measure: async (contender, threads) => (await runBatch(contender, threads)).time,
};

exports['behind a batch'] = {
  ...shortCalls,
  /** A 500th of what the pools take behind hogs. */
  limit: 1.9,
  rounds: 1,
  peers: [],
  measure: async (contender, threads) => percentile99((await runBatch(contender, threads, callDuring)).calls),
};
