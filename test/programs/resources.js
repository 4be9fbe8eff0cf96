// Programs that would use up lanes, threads, descriptors or memory. The argument names one.
const { execFileSync } = require('node:child_process');
const { openSync } = require('node:fs');
const { Worker } = require('node:worker_threads');
const api = require('green-arena');
const { peakMemory } = require('../support/memory');
const { times } = require('../support/schedulers');
const { add, echo } = require('../tasks/basic');

const { Arena, DebugScheduler, dumpOnSignal, init, isMain, sleep, spawn, stream, task, wait } = api;

const ones = task(module, function* () {
  for (;;) yield 1;
});
const nap = task(module, () => wait(sleep(20)));
const descend = task(module, () => wait(spawn(descend)));

/** The limit counts all processes of a user, and spares root. */
function withThreads(count, scenario) {
  const uid = 100_000 + process.pid;
  const command = `ulimit -u ${count} && exec "$0" "$1" "$2"`;
  execFileSync('bash', ['--norc', '-c', command, process.execPath, __filename, scenario], {
    stdio: 'inherit',
    uid,
    gid: uid,
  });
}

const nameOfError = (call) => {
  try {
    return call();
  } catch ({ name }) {
    return name;
  }
};

const scenarios = {
  async 'unclosed arenas'() {
    init({ maxLanes: 2 });
    for (let i = 0; i < 5; i++) await new Arena({ lanes: 1 }).enqueue(add, 1, 2);
    return 'done';
  },
  async 'unread streams'() {
    init({ maxLanes: 3 });
    for (let i = 0; i < 8; i++) await stream(ones)[Symbol.asyncIterator]().next();
    return 'done';
  },
  'endless recursion': () => spawn(descend).catch(({ name, message }) => `${name} ${/\d+ deep/.exec(message)}`),
  'a value past the limit'() {
    const text = Buffer.alloc(2 ** 24, 'green').toString('latin1');
    const name = nameOfError(() => spawn(echo, Array(200).fill(text)));
    return `${name} ${peakMemory() < 500 * 2 ** 20}`;
  },
  'thirty threads': () => withThreads(30, 'much of everything'),
  async 'much of everything'() {
    init({ workers: 2 });
    const arenas = times(12, () => new Arena({ maxConcurrency: 2 }));
    const naps = await Promise.all([...times(30, () => spawn(nap)), ...arenas.map((arena) => arena.enqueue(nap))]);
    const entered = [...arenas, ...times(40, () => new DebugScheduler())].map((scheduler) =>
      nameOfError(() => scheduler.execute(() => 'entered')),
    );
    return `${naps.length} ${entered.every((result) => ['entered', 'LimitError'].includes(result))}`;
  },
  'too few threads': () => withThreads(12, 'one task'),
  'one task': () => nameOfError(() => spawn(add, 1, 2)),
  'threads that others take': () => withThreads(40, 'beside greedy Workers'),
  async 'beside greedy Workers'() {
    init({ workers: 2 });
    await spawn(add, 1, 2);
    while (nameOfError(() => new Worker('setInterval(() => {}, 1e6)', { eval: true }).unref()) !== 'Error');
    const sums = await Promise.all([spawn(add, 1, 2), new Arena({ maxConcurrency: 4 }).enqueue(add, 1, 2)]);
    const refused = [() => new Arena().execute(() => {}), () => new DebugScheduler().execute(() => {}), dumpOnSignal];
    return [...sums, ...refused.map(nameOfError)].join(' ');
  },
  'no descriptors': () =>
    void execFileSync('sh', ['-c', 'ulimit -n 128 && exec "$0" "$1" dump', process.execPath, __filename], {
      stdio: 'inherit',
    }),
  dump() {
    process.stdout.write('');
    while (nameOfError(() => openSync(__filename)) !== 'Error');
    return nameOfError(dumpOnSignal);
  },
};

if (isMain()) void Promise.resolve(scenarios[process.argv[2]]()).then((result) => result && console.log(result));
