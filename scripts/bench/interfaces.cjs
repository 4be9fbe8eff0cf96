// Times each public function from each kind of caller, to find the combination that is far slower than its
// neighbours: node scripts/bench/interfaces.cjs [NAME…]
const { init, isMain, shutdown, spawn, task, wait } = require('green-arena');
const { uses } = require('./uses.cjs');

const SLOTS = [1, 2, 8];
const COUNTS = [10, 10_000];
const WARM_UP_MS = 100;
const MEASURE_MS = 100;

/** Yields the futures of one use after another, and returns the microseconds for each operation. */
function* timed(name, count) {
  let microseconds;
  for (const ms of [WARM_UP_MS, MEASURE_MS]) {
    const start = performance.now();
    let rounds = 0;
    do yield* uses[name](count);
    while (++rounds && performance.now() - start < ms);
    microseconds = (1000 * (performance.now() - start)) / rounds / count;
  }
  return microseconds;
}

const blocking = task(module, (name, count) => {
  const steps = timed(name, count);
  for (let step = steps.next(); ; step = steps.next(wait(step.value))) if (step.done) return step.value;
});

const awaiting = task(module, async (name, count) => {
  const steps = timed(name, count);
  for (let step = steps.next(); ; step = steps.next(await step.value)) if (step.done) return step.value;
});

const CALLERS = {
  main: awaiting.fn,
  sync: (name, count) => spawn(blocking, name, count),
  async: (name, count) => spawn(awaiting, name, count),
};

async function main(names) {
  const columns = SLOTS.flatMap((slots) => Object.keys(CALLERS).map((caller) => `${caller}/${slots}`));
  console.log(`${'µs for each, by caller/slots'.padEnd(30)}${columns.map((column) => column.padStart(9)).join('')}`);
  for (const name of names) {
    const lines = COUNTS.map((count) => `${name} × ${count}`.padEnd(30));
    for (const workers of SLOTS) {
      init({ workers });
      for (const call of Object.values(CALLERS)) {
        for (const [i, count] of COUNTS.entries()) lines[i] += (await call(name, count)).toFixed(2).padStart(9);
      }
      await shutdown();
    }
    console.log(lines.join('\n'));
  }
}

if (isMain()) void main(process.argv.length > 2 ? process.argv.slice(2) : Object.keys(uses));
