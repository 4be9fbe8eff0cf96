// Drops a gigabyte, or thousands of objects, and says whether memory and threads have come back.
const { availableParallelism } = require('node:os');
const { setTimeout } = require('node:timers/promises');
const { Arena, Channel, TaskGroup, init, isMain, partial, spawn, stats, task } = require('green-arena');
const { times } = require('../support/schedulers');
const { countThreads } = require('../support/threads');
const { add, echo } = require('../tasks/basic');

const ROUNDS = 60;
const large = () => Buffer.alloc(2 ** 24, 1);
const measure = task(module, (value) => value.length);
const collect = task(module, () => globalThis.gc());

/** Futures are kept, to show that they keep no arguments. */
const futures = [];

const scenarios = {
  async 'arguments and results'() {
    futures.push(spawn(measure, large()));
    await spawn(echo, large());
  },
  'values of partial': () => spawn(partial(measure, large())),
  async 'channels with values in them'() {
    const channel = new Channel(1);
    await channel.send(large());
    await spawn(echo, channel);
  },
  'groups and arenas': () =>
    Promise.all(times(100, (i) => (i % 2 ? new Arena().enqueue(add, 1, 2) : new TaskGroup().run(add, 1, 2)))),
  'arenas with their own lanes': () => new Arena({ lanes: 1 }).enqueue(add, 1, 2),
  blobs: () => spawn(echo, new Blob([large()])),
};

async function measureAfter(rounds) {
  for (let i = 0; i < rounds; i++) {
    await scenarios[process.argv[2]]();
    await spawn(collect);
    await setTimeout(1, globalThis.gc());
  }
  while (stats().lanes > 4) await setTimeout(1, globalThis.gc());
  return process.memoryUsage().rss / 2 ** 20;
}

async function main() {
  init({ workers: 1, maxLanes: process.argv[2] === 'groups and arenas' ? 4 : 100 });
  const before = await measureAfter(10);
  const grown = (await measureAfter(ROUNDS)) - before;
  // oneTBB's workers never end, and would otherwise be drawn by the hundred into arenas that have run dry.
  if (countThreads() > 200 + 2 * availableParallelism()) console.log(countThreads(), 'threads');
  console.log(grown < (process.argv[2] === 'groups and arenas' ? 30 : 150) ? 'flat' : grown);
}

if (isMain()) void main();
