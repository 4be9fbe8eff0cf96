// Native tasks, against goroutines and plain oneTBB.
const { readFileSync } = require('node:fs');
const { setTimeout } = require('node:timers/promises');
const { buildNativeTasks, runGo, runOneTbb } = require('../programs.cjs');
const { expect, timeWarm } = require('../timing.cjs');

const COUNT = 100_000;
const TASKS_IN_FIB_30 = 1346268;

function start(threads) {
  const library = require('green-arena');
  library.init({ workers: threads });
  return { ...library, tasks: library.loadNative(buildNativeTasks(library.includeDir)) };
}

const nanosecondsEach = async (count, round) => (1e6 * (await timeWarm(round))) / count;

const againstGo = (row, terms, measure) => ({
  ours: ['green-arena'],
  peers: ['go'],
  ...terms,
  measure: async (contender, threads) => (contender === 'go' ? runGo(row, threads) : measure(start(threads), threads)),
});

exports['green spawn and join'] = againstGo('fib', { unit: 'ns', target: 2 }, ({ spawn, tasks }) =>
  nanosecondsEach(TASKS_IN_FIB_30, async () => expect(await spawn(tasks.fib, 30), 832040)),
);

exports['green yield'] = againstGo('yield', { unit: 'ns', target: 4 }, ({ spawn, tasks }, threads) => {
  const yielder = async () => expect(await spawn(tasks.yieldOften, COUNT), COUNT);
  return nanosecondsEach(4 * threads * COUNT, () => Promise.all(Array.from({ length: 4 * threads }, yielder)));
});

exports['green channel round trip'] = againstGo('ping-pong', { unit: 'ns', target: 2 }, ({ spawn, tasks }) =>
  nanosecondsEach(COUNT, async () => expect(await spawn(tasks.ping, COUNT), (COUNT * (COUNT + 1)) / 2)),
);

exports.skynet = againstGo('skynet', { unit: 'ms', target: 2 }, ({ spawn, tasks }) =>
  timeWarm(async () => expect(await spawn(tasks.skynet, 0, 1e6), 499999500000)),
);

/** Resident memory and page tables. */
const kibibytes = () =>
  [...readFileSync('/proc/self/status', 'utf8').matchAll(/(?:VmRSS|VmPTE):\s*(\d+)/g)].reduce(
    (sum, [, size]) => sum + Number(size),
    0,
  );

exports['a million green sleepers'] = againstGo(
  'sleepers',
  { unit: 'KiB each', limit: 6, rounds: 1 },
  async ({ spawn, tasks }) => {
    const asleep = new Int32Array(new SharedArrayBuffer(4));
    const before = kibibytes();
    void spawn(tasks.startSleepers, asleep, 1e6);
    while (Atomics.load(asleep, 0) < 1e6) await setTimeout(10);
    return (kibibytes() - before) / 1e6;
  },
);

exports['arena run and wait'] = {
  unit: 'ns',
  target: 1 / 1.5,
  ours: ['green-arena'],
  peers: ['oneTBB'],
  async measure(contender, threads) {
    if (contender === 'oneTBB') return runOneTbb(threads);
    const { Arena, tasks } = start(threads);
    const arena = new Arena({ maxConcurrency: threads });
    return nanosecondsEach(TASKS_IN_FIB_30, async () => expect(await arena.enqueue(tasks.fib, 30), 832040));
  },
};
