// What one call costs.
const { deepStrictEqual } = require('node:assert');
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
  target: 10,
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
  target: 4,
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
  target: 4,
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
