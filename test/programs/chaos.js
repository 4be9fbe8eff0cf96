// A million tasks, of which random ones go wrong in every way there is. Each has to end as its own kind does, whatever
// the others do. The argument is the seed.
const { setImmediate } = require('node:timers/promises');
const { Arena, SharedMap, init, isMain, shutdown, sleep, spawn, stats, task, wait } = require('green-arena');
const { FAULTS, STUBBORN, commit, lookUp } = require('../tasks/faulty');

const TASKS = 1_000_000;
const IN_FLIGHT = 2000;

const expected = (i) => (i * 7919) % 1013;

const plain = task(module, (i, runs) => {
  Atomics.add(runs, 0, 1);
  return expected(i);
});
const leaf = task(module, expected);
const forking = task(module, (i, runs) => plain.fn(i, runs) - expected(i) + wait(spawn(leaf, i)));
const awaiting = task(module, async (i, runs) => plain.fn(i, runs) - expected(i) + (await spawn(leaf, i)));
const sleeping = task(module, async (i, runs) => {
  const result = plain.fn(i, runs);
  await sleep(i % 3);
  return result;
});
const fickle = task(module, (i, runs) => {
  const how = ['cached', 'timer', 'wait'][i % 3];
  return wait(spawn(lookUp, how)) === how && plain.fn(i, runs);
});

const exiting = task(module, () => process.exit(7));
const guardian = task(module, (i, runs) => {
  try {
    return wait(spawn(exiting));
  } catch ({ name }) {
    return name === 'LaneLostError' && plain.fn(i, runs);
  }
});
const throwingLate = task(module, async (i, runs) => {
  FAULTS.timer();
  return plain.fn(i, runs);
});
// A handler would also get the errors of its neighbours.
const faults = Object.keys(FAULTS).filter((name) => !name.includes('handler'));
const faulty = task(module, async (i) => await commit.fn(faults[i % faults.length]));
const endless = task(module, (i, runs, progress) => {
  for (;;) Atomics.add(progress, 0, 1);
});
/** It is nearly always inside a call of the map when its lane is preempted or ended. */
const writing = task(module, (i, runs, progress, map) => {
  for (let n = 0; ; n++) {
    map.update(`pair ${n % 64}`, ([count] = [0]) => [count + 1, -count - 1]);
    map.set(`a key that lies outside its entry ${n % 3000}`, [n, -n]);
    map.delete(`a key that lies outside its entry ${(n + 1500) % 3000}`);
    Atomics.add(progress, 0, 1);
  }
});
const counting = task(module, (i, runs, progress, map) => map.add('counted', 1) && plain.fn(i, runs));
const manners = Object.values(STUBBORN);
const stubborn = task(module, async (i, runs, progress) => await manners[i % manners.length].fn(progress));

function makeRandom(seed) {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

const forced = { timeout: 2, grace: 2 };
/** With how many in a million each is picked, and how it may end unless it is cancelled. */
const KINDS = [
  { task: exiting, share: 10, ends: ['LaneLostError'] },
  { task: guardian, share: 10 },
  { task: throwingLate, share: 10 },
  { task: faulty, share: 60, ends: ['LaneLostError'] },
  { task: endless.with(forced), share: 10, ends: ['TimeoutError'], isForced: true },
  { task: stubborn.with(forced), share: 20, ends: ['TimeoutError'], isForced: true },
  { task: stubborn.with({ grace: 2 }), share: 20, ends: ['AbortError'], isForced: true, hasSignal: true },
  { task: sleeping.with({ timeout: 1 }), share: 5000, ends: ['right', 'TimeoutError'], isForced: true },
  { task: writing.with({ timeout: 15, grace: 0 }), share: 30, ends: ['TimeoutError'], isForced: true, hasMap: true },
  { task: counting, share: 20_000, hasMap: true, isNeverCancelled: true },
  { task: fickle, share: 2000 },
  { task: sleeping, share: 30_000 },
  { task: awaiting, share: 30_000 },
  { task: forking, share: 100_000 },
  { task: plain, share: Infinity },
];

async function main() {
  init({ workers: 3 });
  const random = makeRandom(Number(process.argv[2]));
  // The only lane of the last is lost by force, whatever else it has.
  const arenas = [{ maxConcurrency: 2 }, { lanes: 2 }, { lanes: 1, restart: true }].map(
    (options) => new Arena(options),
  );
  const starts = [spawn, spawn, ...arenas.map((arena) => arena.enqueue.bind(arena))];
  const runs = new Uint8Array(new SharedArrayBuffer(TASKS));
  const settlements = new Uint8Array(TASKS);
  const tally = {};
  const harmed = [];
  const stopped = [];
  const map = new SharedMap();
  let counted = 0;

  async function runOne(i) {
    let pick = random() * 1e6;
    const {
      task,
      ends = ['right'],
      isForced,
      hasSignal,
      hasMap,
      isNeverCancelled,
    } = KINDS.find(({ share }) => (pick -= share) < 0);
    const where = Math.floor(random() * (starts.length - (isForced ? 1 : 0)));
    const progress = isForced && new Int32Array(new SharedArrayBuffer(4));
    const chosen = hasSignal ? task.with({ signal: AbortSignal.timeout(300) }) : task;
    const future = starts[where](chosen, i, runs.subarray(i, i + 1), progress, hasMap && map);
    const isCancelled = !isForced && !isNeverCancelled && random() < 0.02;
    if (task === counting) counted++;
    if (isCancelled) void (random() < 0.5 ? Promise.resolve() : setImmediate()).then(() => future.cancel());
    let detail;
    const outcome = await future.then(
      (value) => (value === expected(i) && runs[i] === 1 ? 'right' : 'wrong'),
      (error) => (detail = error).name,
    );
    if (progress) stopped.push([progress, progress[0]]);
    if (!ends.includes(outcome) && !(isCancelled && outcome === 'AbortError'))
      harmed.push(`${where} ${detail ?? outcome}`);
    tally[outcome] = (tally[outcome] ?? 0) + 1;
    settlements[i]++;
  }

  let next = 0;
  const feed = async () => {
    while (next < TASKS) await runOne(next++);
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, feed));
  await shutdown();
  const { queued, running, waiting } = stats();
  const counts = {
    notOnce: settlements.filter((count) => count !== 1).length,
    runTwice: runs.filter((count) => count > 1).length,
    wentOn: stopped.filter(([progress, last]) => progress[0] !== last).length,
    miscounted: map.get('counted') - counted,
    torn: [...map.values()].filter((value) => Array.isArray(value) && value[0] + value[1] !== 0).length,
    left: queued + running + waiting,
  };
  console.log(JSON.stringify({ ...tally, ...counts, harmed: harmed.slice(0, 10) }));
}

if (isMain()) void main();
