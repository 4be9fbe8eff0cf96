// What one call costs.
const { deepStrictEqual } = require('node:assert');
const { spawn } = require('node:child_process');
const { availableParallelism } = require('node:os');
const { pools, start } = require('../contenders.cjs');
const { expect, timeWarm } = require('../timing.cjs');

const CALLS = 1000;
const toMicroseconds = (msPerRound) => (msPerRound * 1000) / CALLS;

async function inFlight(call, check) {
  const round = async () => {
    const calls = [];
    for (let i = 0; i < CALLS; i++) calls.push(call(i));
    (await Promise.all(calls)).forEach(check);
  };
  return toMicroseconds(await timeWarm(round));
}

exports.tiny = {
  unit: 'µs',
  target: 25,
  ours: ['green-arena', 'green-arena enqueue', 'green-arena group.run'],
  peers: pools,
  async measure(contender, threads) {
    const add = (await start(contender, threads)).method('add');
    return inFlight(
      (i) => add(i, 0.5),
      (sum, i) => expect(sum, i + 0.5),
    );
  },
};

exports.object = {
  unit: 'µs',
  target: 10,
  ours: ['green-arena'],
  peers: pools,
  async measure(contender, threads) {
    const echo = (await start(contender, threads)).method('echo');
    const text = 'The quick brown fox. '.repeat(10).slice(0, 200);
    const make = (id) => ({ id, name: 'widget', score: id / 3, active: id % 2 === 0, text });
    deepStrictEqual(await echo(make(1)), make(1));
    return inFlight(
      (id) => echo(make(id)),
      (copy, id) => expect(copy.id === id && copy.score === id / 3 && copy.text === text, true),
    );
  },
};

exports.latency = {
  unit: 'µs',
  target: 20,
  ours: ['green-arena'],
  peers: pools.filter((name) => !/\/(2|64)$/.test(name)),
  async measure(contender, threads) {
    const add = (await start(contender, threads)).method('add');
    const round = async () => {
      for (let i = 0; i < CALLS; i++) expect(await add(i, 0.5), i + 0.5);
    };
    return toMicroseconds(await timeWarm(round));
  },
};

/** They end with this process, when their input closes. */
function keepCoresBusy() {
  const code =
    "new (require('node:worker_threads').Worker)('for (;;);', { eval: true }); process.stdin.on('end', process.exit).resume()";
  for (let i = 0; i < availableParallelism(); i++)
    spawn(process.execPath, ['-e', code], { stdio: ['pipe', 'ignore', 'ignore'] });
}

exports['latency, busy cores'] = {
  ...exports.latency,
  target: 2,
  measure: (contender, threads) => (keepCoresBusy(), exports.latency.measure(contender, threads)),
};

exports.blocking = {
  unit: 'µs',
  target: 10,
  ours: ['green-arena wait'],
  peers: ['synckit'],
  async measure(contender, threads) {
    const add = (await start(contender, threads)).method('add');
    const round = () => {
      for (let i = 0; i < CALLS; i++) expect(add(i, 0.5), i + 0.5);
    };
    return toMicroseconds(await timeWarm(round));
  },
};
