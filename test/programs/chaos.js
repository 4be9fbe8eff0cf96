// A million tasks, among which lanes die and tasks are cancelled and time out. The argument is the seed.
const { setImmediate } = require('node:timers/promises');
const { Arena, init, isMain, shutdown, sleep, spawn, stats, task, wait } = require('green-arena');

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
const exiting = task(module, (i, runs) => process.exit(plain.fn(i, runs) % 100));
const crashing = task(module, async (i, runs) => {
  plain.fn(i, runs);
  await new Promise(() =>
    setTimeout(() => {
      throw new Error('crash');
    }),
  );
});
const endless = task(module, (i, runs) => {
  for (plain.fn(i, runs); ;);
});

function makeRandom(seed) {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

/** With how many in a million each is picked. */
const KINDS = [
  [exiting, 15],
  [crashing, 15],
  [endless.with({ timeout: 2, grace: 2 }), 15],
  [sleeping.with({ timeout: 1 }), 20_000],
  [sleeping, 30_000],
  [awaiting, 30_000],
  [forking, 100_000],
  [plain, Infinity],
];

async function main() {
  init({ workers: 3 });
  const random = makeRandom(Number(process.argv[2]));
  const arenas = [new Arena({ maxConcurrency: 2 }), new Arena({ lanes: 1 })];
  const starts = [spawn, spawn, ...arenas.map((arena) => arena.enqueue.bind(arena))];
  const runs = new Uint8Array(new SharedArrayBuffer(TASKS));
  const settlements = new Uint8Array(TASKS);
  const tally = { wrong: 0 };

  async function runOne(i) {
    let pick = random() * 1e6;
    const [kind] = KINDS.find(([, share]) => (pick -= share) < 0);
    const future = starts[Math.floor(random() * starts.length)](kind, i, runs.subarray(i, i + 1));
    if (random() < 0.02) void (random() < 0.5 ? Promise.resolve() : setImmediate()).then(() => future.cancel());
    const outcome = await future.then(
      (value) => (value === expected(i) && runs[i] === 1 ? 'right' : 'wrong'),
      (error) => error.name,
    );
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
  const notOnce = settlements.filter((count) => count !== 1).length;
  const runTwice = runs.filter((count) => count > 1).length;
  console.log(JSON.stringify({ ...tally, notOnce, runTwice, left: queued + running + waiting }));
}

if (isMain()) void main();
