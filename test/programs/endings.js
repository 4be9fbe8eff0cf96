// Programs whose tasks leave work behind on their lanes. The first argument names one, and it writes to the current folder.
const { execFile } = require('node:child_process');
const { appendFileSync, createWriteStream, readFileSync } = require('node:fs');
const { appendFile, stat } = require('node:fs/promises');
const { createServer } = require('node:net');
const { setTimeout: pause } = require('node:timers/promises');
const { createGzip, gunzipSync } = require('node:zlib');
const { Arena, init, isMain, shutdown, sleep, spawn, stats, task, transfer, wait } = require('green-arena');
const { reaches, sharedInts, times } = require('../support/schedulers');
const { commit } = require('../tasks/faulty');

const ROWS = 2000;

/** Each opens a sink, and returns what writes a row to it. */
const SINKS = {
  stream(out = createWriteStream('rows', { flags: 'a' })) {
    return (n) => out.write(`${n}\n`);
  },
  logger(logger = require('pino')(require('pino').destination({ dest: 'rows', sync: false }))) {
    return (n) => logger.info({ n });
  },
  gzip(gzip = createGzip(), parts = []) {
    gzip.on('data', (part) => parts.push(part)).on('end', () => void appendFile('rows.gz', Buffer.concat(parts)));
    process.once('beforeExit', () => gzip.end());
    return (n) => gzip.write(`${n}\n`);
  },
  'late hook'(rows = []) {
    process.once('beforeExit', () => void pause(150).then(() => appendFile('rows', rows.join(''))));
    return (n) => rows.push(`${n}\n`);
  },
  'hook that sleeps'(rows = []) {
    process.once('beforeExit', () => void sleep(20).then(() => appendFile('rows', rows.join(''))));
    return (n) => rows.push(`${n}\n`);
  },
};

const writers = {};
const record = task(module, (n) => {
  for (const [name, open] of Object.entries(SINKS)) if (name === process.env.SINK) (writers[name] ??= open())(n);
});
const recordAll = (start = spawn) => Promise.all(times(ROWS, (n) => start(record, n)));

function countRows() {
  const bytes = process.env.SINK === 'gzip' ? gunzipSync(readFileSync('rows.gz')) : readFileSync('rows');
  return bytes.toString().split('\n').length - 1;
}

const lanesEnd = async () => {
  while (stats().lanes > 0) await pause(5);
};

const LEFTOVERS = {
  interval: () => setInterval(() => {}, 10),
  'distant timer': () => setTimeout(() => {}, 3_600_000),
  server: () => createServer().listen(0, '127.0.0.1'),
  'endless immediates': function again() {
    setImmediate(again);
  },
  'endless requests': async () => {
    for (;;) await stat('.');
  },
  'endless listener': () =>
    process.on('beforeExit', () => {
      for (;;);
    }),
  'listener that starts tasks': () => process.on('beforeExit', () => spawn(leave, 'listener that starts tasks')),
};
const leave = task(module, (what) => {
  process.on('exit', () => appendFileSync('exits', 'x'));
  LEFTOVERS[what]();
});

const countLater = task(module, (counter, how) => {
  const count = () => Atomics.add(counter, 0, 1);
  if (how === 'timer') setTimeout(count, 400);
  else execFile('sleep', ['0.4'], count);
});
const makeStream = task(module, () => {
  let n = 0;
  const stream = new ReadableStream(
    { pull: (into) => (n < 4 ? into.enqueue(n++) : into.close()) },
    { highWaterMark: 0 },
  );
  return transfer(stream, [stream]);
});

/** The children end when the pipes to them are closed. */
const startChildren = task(module, async (pids, isEndless) => {
  const { Worker } = require('node:worker_threads');
  const code = "Atomics.store(require('worker_threads').workerData, 1, require('child_process').spawn('cat').pid)";
  new Worker(code, { eval: true, workerData: pids }).unref();
  await reaches(pids, 1, 1);
  Atomics.store(pids, 0, execFile('cat').pid);
  while (isEndless);
});

const flood = task(module, (begun) => {
  Atomics.add(begun, 0, 1);
  for (;;) process.stdout.write('x'.repeat(1e6));
});
const complain = task(module, () => console.error('heard'));

const scenarios = {
  'the program ends': () => recordAll(),
  async 'process.exit()'() {
    await recordAll();
    process.exit();
  },
  async shutdown() {
    await recordAll();
    await shutdown();
    console.log(countRows());
  },
  async 'its arena closes'() {
    const arena = new Arena({ lanes: 2 });
    await recordAll((...args) => arena.enqueue(...args));
    await arena.close();
    console.log(countRows());
  },
  async 'it retires'() {
    init({ idleTimeout: 1 });
    await recordAll();
    await lanesEnd();
    console.log(countRows());
  },
  async 'it is recycled'() {
    init({ workers: 1, recycleAbove: 1, idleTimeout: 1 });
    await spawn(recordMany);
    await lanesEnd();
    console.log(countRows());
  },
  async 'a later task has a stray error'() {
    init({ workers: 1, maxLanes: 1 });
    await Promise.allSettled([spawn(recordMany), spawn(commit, 'tick')]);
  },
  count: () => console.log(countRows()),

  leave: () => spawn(leave, process.argv[3]),
  'leave and shut down': () => spawn(leave, process.argv[3]).then(() => shutdown()),
  async 'outlive idleness'() {
    init({ idleTimeout: 1, recycleAbove: process.argv[4] ? 1 : undefined });
    const counter = sharedInts();
    if (process.argv[3] === 'stream') {
      for await (const n of await spawn(makeStream)) Atomics.add(counter, 0, await pause(150, n === 3 ? 1 : 0));
    } else {
      await spawn(countLater, counter, process.argv[3]);
    }
    await lanesEnd();
    console.log(counter[0]);
  },
  async 'state in an exit listener'() {
    const arena = new Arena({ lanes: 1 });
    const { append, readLog } = require('../tasks/state');
    process.on('exit', () => console.log(wait(arena.enqueue(readLog)).join()));
    await arena.enqueue(append, 'kept');
  },
  async zombies() {
    const [pids, isForced] = [sharedInts(2), process.argv[3] === 'force'];
    const future = spawn(startChildren.with({ grace: 0, dedicated: true }), pids, isForced);
    await reaches(pids);
    if (isForced) future.cancel();
    await future.catch(() => {});
    await shutdown();
    const exists = (pid) => {
      try {
        return process.kill(pid, 0);
      } catch {
        return false;
      }
    };
    while (pids.some(exists)) await pause(5);
    console.log('reaped');
  },
  async 'full stdout'() {
    const begun = sharedInts();
    init({ workers: 4 });
    times(3, () => spawn(flood, begun));
    await reaches(begun, 3);
    await spawn(complain);
    process.exit(5);
  },
};

const recordMany = task(module, () => times(ROWS, record.fn).length);

if (isMain()) void scenarios[process.argv[2]]();
