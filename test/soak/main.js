// Mixes every feature for a long time: main.js [--minutes 30] [--seed 1] [--only ACT,ACT…]
//
// It fails on a wrong result, on a stall, and if memory, threads or descriptors grow after the warm-up.
const { spawnSync } = require('node:child_process');
const { parseArgs } = require('node:util');
const { loadNative, stats } = require('green-arena');
const { compile } = require('../support/libraries');
const { times } = require('../support/schedulers');
const { Company, PLAYERS } = require('./company');
const { findGrowth, readGauges, summarise } = require('./gauges');
const { randomFrom } = require('./random');
const { names } = require('./repertoire');
const { startWatchdog } = require('./watchdog');

/** A restart frees what the runtime has leaked, so there is none from the baseline to the end of the long life. */
const PHASES = [
  { name: 'warm-up', share: 0.25, restarts: true },
  { name: 'baseline', share: 0.15 },
  { name: 'middle', share: 0.3, judged: true },
  { name: 'end of the long life', share: 0.15, judged: true },
  { name: 'with restarts', share: 0.15, restarts: true, judged: true },
];
const MOST_ROUND_MS = 10_000;
const STALL_MS = 60_000;
/** A shorter run ends before it has warmed up. */
const LEAST_JUDGED_MINUTES = 2;

function readOptions() {
  const text = (fallback) => ({ type: 'string', default: fallback });
  const { values } = parseArgs({ options: { minutes: text('30'), seed: text('1'), only: text(names.join()) } });
  const [minutes, seed, only] = [Number(values.minutes), Number(values.seed), values.only.split(',')];
  if (!(minutes > 0) || !Number.isInteger(seed)) throw new RangeError('--minutes is above 0, and --seed is whole');
  if (!only.every((name) => names.includes(name))) throw new RangeError(`--only takes some of ${names.join()}`);
  return { minutes, seed, only };
}

/** Returns the gauges of each phase, by its name. */
async function runPhases({ minutes, seed }, setting) {
  const seeds = randomFrom(seed);
  const [figures, began] = [{}, performance.now()];
  let [company, end] = [await Company.found(setting), began];
  for (const { name, share, restarts } of PHASES) {
    const readings = [];
    end += share * minutes * 60_000;
    do {
      const randoms = times(PLAYERS, () => randomFrom(seeds.seed()));
      await company.play(randoms, Math.min(MOST_ROUND_MS, (minutes * 60_000) / 20));
      readings.push(readGauges(await company.rest()));
      console.log(`${Math.round((performance.now() - began) / 1000)} s, ${name}: ${JSON.stringify(readings.at(-1))}`);
      if (!restarts) continue;
      await company.disband();
      company = await Company.found(setting);
    } while (performance.now() < end);
    figures[name] = summarise(readings);
  }
  await company.disband();
  return figures;
}

async function main() {
  const options = readOptions();
  const { minutes, seed, only } = options;
  const native = Object.assign({}, ...['loops.c', 'process.c', 'tasks.c'].map((source) => loadNative(compile(source))));
  const tally = Object.fromEntries(only.map((name) => [name, 0]));
  const figures = await runPhases(options, { native, only, tally, watchdog: startWatchdog(STALL_MS) });

  console.table(figures);
  console.log(`Acts: ${JSON.stringify(tally)}`);
  const { completed, failed, cancelled, preemptions } = stats();
  console.log(`Tasks: ${JSON.stringify({ completed, failed, cancelled, preemptions })}`);
  console.log(`Seed ${seed}: ${Object.values(tally).reduce((a, b) => a + b)} acts, and every result was right`);
  if (minutes < LEAST_JUDGED_MINUTES) return console.log('Too short to judge growth');
  const growth = PHASES.filter(({ judged }) => judged).flatMap(({ name }) =>
    findGrowth(figures.baseline, figures[name]).map((line) => `${name}: ${line}`),
  );
  console.log(growth.join('\n') || 'Flat after the warm-up');
  if (growth.length > 0) process.exitCode = 1;
}

// glibc counts each thread's cache of freed blocks as in use, and hundreds of those fill slowly. Left to itself it
// also keeps up to 64 MiB at the top of each thread's heap, out of malloc_trim's reach. It reads these at start.
if (process.env.GLIBC_TUNABLES === undefined) {
  const env = { ...process.env, GLIBC_TUNABLES: 'glibc.malloc.tcache_count=0:glibc.malloc.trim_threshold=131072' };
  const args = [...process.execArgv, ...process.argv.slice(1)];
  process.exitCode = spawnSync(process.execPath, args, { env, stdio: 'inherit' }).status ?? 1;
} else {
  void main();
}
