// Starts a contender with `threads` threads. `method(name)` gives a function that runs that piece of
// work; each contender loads only its own library.
const { join } = require('node:path');

const workerOf = (peer) => join(__dirname, 'peers', `${peer}.cjs`);

/** The pools pass one value, so two numbers go in an array. */
const packing = (name, run) => (name === 'add' ? (a, b) => run([a, b]) : run);

/** For piscina and tinypool, which are called alike. */
const runningOn = (pool, mover) => ({
  method: (name) =>
    name === 'moveBack'
      ? (bytes) => pool.run(bytes, { name: mover, transferList: [bytes.buffer] })
      : packing(name, (value) => pool.run(value, { name })),
});

function ours(threads, makeStart) {
  const library = require('green-arena');
  const tasks = require('./tasks.cjs');
  library.init({ workers: threads });
  const method = (name) => {
    const run = makeStart(library, tasks[name]);
    return name === 'moveBack' ? (bytes) => run(library.transfer(bytes, [bytes.buffer])) : run;
  };
  const timed = (name, timeout) => (value, signal) => makeStart(library, tasks[name].with({ timeout, signal }))(value);
  return { method, timed };
}

const contenders = {
  'green-arena': (threads) => ours(threads, ({ spawn }, task) => spawn.bind(undefined, task)),

  'green-arena enqueue': (threads) =>
    ours(threads, ({ Arena }, task) => {
      const arena = new Arena({ maxConcurrency: threads });
      return arena.enqueue.bind(arena, task);
    }),

  'green-arena group.run': (threads) =>
    ours(threads, ({ TaskGroup }, task) => {
      const group = new TaskGroup();
      return group.run.bind(group, task);
    }),

  /** Its methods take all the values at once. */
  'green-arena parallelMap': (threads) =>
    ours(
      threads,
      ({ parallelMap }, task) =>
        (items) =>
          parallelMap(items, task),
    ),

  'green-arena wait': (threads) =>
    ours(
      threads,
      ({ spawn, wait }, task) =>
        (a, b) =>
          wait(spawn(task, a, b)),
    ),

  piscina(threads, tasksPerWorker, atomics = 'sync', workersPerThread = 1) {
    const { Piscina } = require('piscina');
    const pool = new Piscina({
      filename: join(__dirname, 'work.cjs'),
      minThreads: threads * workersPerThread,
      maxThreads: threads * workersPerThread,
      concurrentTasksPerWorker: tasksPerWorker,
      recordTiming: false,
      atomics,
    });
    const timed = (name, timeout) => (value, signal) =>
      pool.run(value, { name, signal: AbortSignal.any([signal, AbortSignal.timeout(timeout)]) });
    return { ...runningOn(pool, 'moveBackByPiscina'), timed };
  },

  async tinypool(threads, tasksPerWorker) {
    const { Tinypool } = await import('tinypool');
    const pool = new Tinypool({
      filename: join(__dirname, 'work.cjs'),
      minThreads: threads,
      maxThreads: threads,
      concurrentTasksPerWorker: tasksPerWorker,
      useAtomics: true,
    });
    return runningOn(pool, 'moveBackByTinypool');
  },

  poolifier(threads, tasksPerWorker) {
    const { FixedThreadPool } = require('poolifier');
    const queue =
      tasksPerWorker === Infinity ? {} : { enableTasksQueue: true, tasksQueueOptions: { concurrency: tasksPerWorker } };
    const pool = new FixedThreadPool(threads, workerOf('poolifier'), { enableEvents: false, ...queue });
    return { method: (name) => packing(name, (value) => pool.execute(value, name)) };
  },

  workerpool(threads) {
    const options = { minWorkers: threads, maxWorkers: threads, workerType: 'thread' };
    const pool = require('workerpool').pool(workerOf('workerpool'), options);
    const moveBack = (bytes) => pool.exec('moveBackByWorkerpool', [bytes], { transfer: [bytes.buffer] });
    return { method: (name) => (name === 'moveBack' ? moveBack : packing(name, (value) => pool.exec(name, [value]))) };
  },

  synckit() {
    const call = require('synckit').createSyncFn(workerOf('synckit'));
    return { method: (name) => packing(name, (value) => call(name, value)) };
  },
};

/** A name such as `piscina/64` gives the tasks that one worker may have at once, and after that any other settings. */
exports.start = (contender, threads) => {
  const [name, tasksPerWorker, ...settings] = contender.split('/');
  return contenders[name](threads, Number(tasksPerWorker ?? 1), ...settings);
};

exports.pools = [
  ...['piscina', 'tinypool'].flatMap((name) => [1, 2, 64].map((tasks) => `${name}/${tasks}`)),
  'poolifier/1',
  'poolifier/Infinity',
  'workerpool',
];
