// Programs whose tasks do harm, or that are harmed from outside. The first argument names one.
const { writeSync } = require('node:fs');
const { Arena, Completer, init, isMain, spawn, task, wait } = require('green-arena');
const { reaches, sharedInts, times } = require('../support/schedulers');
const { count, fail, waitFor } = require('../tasks/basic');
const { pendingUntil } = require('../tasks/endless');
const { leaveThrow, throwWhenTold } = require('../tasks/faulty');

const deaths = {
  exit: () => process.exit(9),
  heap() {
    for (const kept = []; ;) kept.push(new Array(1e4).fill({}));
  },
  exception: () => new Promise(() => setTimeout(fail.fn, 1, 'from a timer')),
  rejection: () => new Promise(() => void Promise.reject(new Error('left unhandled'))),
};

const die = task(module, (how, runs) => {
  Atomics.add(runs, 0, 1);
  return deaths[how]();
});

const tellIfGiven = task(
  module,
  (flags) => flags && (Atomics.store(flags, 0, 1), reaches(flags, 1, 1).then(() => true)),
);

const recurse = (depth) => (depth === 0 ? 0 : 1 + recurse(depth - 1));
const goDeep = task(module, recurse);

const print = task(module, (letter, lines, width) => {
  for (let i = 0; i < lines; i++) (i % 2 ? console.log : console.error)(letter.repeat(width));
});
const describeOutput = task(module, () => console.log(process.stdout.isTTY, { n: 1 }));
const announce = task(module, async (gate) => {
  console.log('blocked');
  await gate.future;
});

function outcomeOf(future) {
  try {
    return wait(future);
  } catch (error) {
    return error;
  }
}

function dieWhileBlocked(how) {
  init({ workers: 1, resourceLimits: { maxOldGenerationSizeMb: 32 } });
  const runs = sharedInts(2);
  const [fatal, ...queued] = [spawn(die.with({ dedicated: true }), how, runs)].concat(
    times(100, () => spawn(count, runs.subarray(1))),
  );
  const { name, message } = outcomeOf(fatal);
  wait(queued);
  console.log(`${name} ${runs.join()} ${message.split('\n')[0]}`);
}

/** The task gets the one slot only when this thread has blocked. */
const block = (gate = new Completer()) => new Arena({ maxConcurrency: 1 }).execute(() => wait(spawn(announce, gate)));

async function throwLate(start) {
  const [gate, flags] = [new Completer(), sharedInts(3)];
  const neighbour = start(pendingUntil, gate, flags, 2);
  await reaches(flags, 1, 2);
  const thread = await start(throwWhenTold, flags);
  Atomics.store(flags, 0, 1);
  await reaches(flags, 1, 1);
  gate.resolve();
  console.log((await neighbour) === thread);
}

const scenarios = {
  async 'late error beside a first promise'() {
    init({ workers: 1, maxLanes: 1 });
    const flags = sharedInts(2);
    await spawn(tellIfGiven);
    await spawn(leaveThrow, flags);
    console.log(await spawn(tellIfGiven, flags));
  },
  'late error on green threads': () => throwLate(spawn, init({ workers: 1 })),
  'late error on an arena'() {
    const arena = new Arena({ maxConcurrency: 1 });
    return throwLate((...args) => arena.enqueue(...args));
  },
  ...Object.fromEntries(Object.keys(deaths).map((how) => [how, () => dieWhileBlocked(how)])),
  stack() {
    init({ resourceLimits: { stackSizeMb: 200 } });
    console.log(String(wait(spawn(goDeep, 1e6))));
  },
  origin: function beginsIt() {
    console.log(outcomeOf(spawn(waitFor, fail, 'deep')).stack);
  },
  output() {
    // This makes a pipe non-blocking.
    void [process.stdout, process.stderr];
    wait(['a', 'b', 'c'].map((letter) => spawn(print, letter, 6, 300_000)));
    // What has not been written by now is lost.
    process.kill(process.pid, 'SIGKILL');
  },
  terminal: () => wait(spawn(describeOutput)),
  'no listener': () => block(),
  'listener that exits'() {
    process.on('SIGINT', () => process.exit(42));
    block();
  },
  'listener that ends the wait'() {
    const gate = new Completer();
    process.on('SIGINT', (name) => gate.resolve(writeSync(1, `${name}\n`)));
    block(gate);
    setTimeout(() => {}, 10);
  },
  'listener that needs the event loop'() {
    process.on('SIGINT', () => {
      setImmediate(process.exit);
      void spawn(announce, new Completer());
    });
    block();
  },
};

if (isMain()) scenarios[process.argv[2]]();
