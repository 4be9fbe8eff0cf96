// What a whole process pays: to start, to do real work, and to do nothing.
const { readdirSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { setTimeout } = require('node:timers/promises');
const { pools, start } = require('../contenders.cjs');
const { expect } = require('../timing.cjs');

const oneAtATime = pools.filter((name) => !/\/(2|64|Infinity)$/.test(name));

async function minifyThree(contender, threads) {
  const sources = join(dirname(require.resolve('three')), '..', 'src');
  const names = readdirSync(sources, { recursive: true }).filter((name) => name.endsWith('.js'));
  const files = names.sort().map((name) => join(sources, name));
  const minify = (await start(contender, threads)).method('minify');
  const outputs = await (contender.endsWith('parallelMap')
    ? minify(files)
    : Promise.all(files.map((file) => minify(file))));
  return require('node:crypto').createHash('sha256').update(outputs.join('\0')).digest('hex');
}

exports['coarse work'] = {
  unit: 'ms',
  target: 1.1,
  rounds: 3,
  ours: ['green-arena', 'green-arena parallelMap'],
  peers: pools.filter((name) => !name.endsWith('/64')),
  /** Timed from outside, from cold to exit. All contenders have to give the same digest. */
  wholeProcess: true,
  measure: minifyThree,
};

exports.memory = {
  unit: 'MB at the peak',
  target: 1 / 1.2,
  rounds: 3,
  ours: ['green-arena', 'green-arena parallelMap'],
  peers: ['piscina/1'],
  async measure(contender, threads) {
    await minifyThree(contender, threads);
    return process.resourceUsage().maxRSS / 1024;
  },
};

exports.start = {
  unit: 'ms',
  target: 0.9,
  rounds: 15,
  ours: ['green-arena'],
  peers: oneAtATime,
  async measure(contender, threads) {
    const before = performance.now();
    expect(await (await start(contender, threads)).method('add')(1, 2), 3);
    return performance.now() - before;
  },
};

const IDLE_SECONDS = 2;

async function whileIdle(contender, threads, read) {
  const add = (await start(contender, threads)).method('add');
  await Promise.all(Array.from({ length: 1000 }, async (_, i) => expect(await add(i, 1), i + 1)));
  await setTimeout(1000);
  const before = read();
  await setTimeout(IDLE_SECONDS * 1000);
  return (read() - before) / IDLE_SECONDS;
}

const idleRow = { rounds: 3, ours: ['green-arena', 'green-arena enqueue'], peers: ['piscina/1'] };

exports.idle = {
  ...idleRow,
  unit: '% of a core',
  limit: 0.1,
  measure: (contender, threads) =>
    whileIdle(contender, threads, () => {
      const { user, system } = process.cpuUsage();
      return (100 * (user + system)) / 1e6;
    }),
};

exports['idle wake-ups'] = {
  ...idleRow,
  unit: 'a second',
  measure: (contender, threads) =>
    whileIdle(contender, threads, () => process.resourceUsage().voluntaryContextSwitches),
};
