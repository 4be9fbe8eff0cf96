const { execFileSync } = require('node:child_process');
const { writeFile } = require('node:fs/promises');
const { join } = require('node:path');
const { setImmediate, setTimeout } = require('node:timers/promises');
const { Worker } = require('node:worker_threads');
const { Arena, Completer, TimeoutError, init, shutdown, spawn, stats } = require('green-arena');
const { withFolder } = require('./support/programs');
const { advances, reaches, sharedInts, times } = require('./support/schedulers');
const { add, count, echoLater, fib, meet } = require('./tasks/basic');
const tasks = require('./tasks/endless');

afterEach(() => shutdown());

async function expectShortTasksToComplete() {
  for (let i = 0; i < 20; i++) expect(await Promise.all([spawn(add, i, 1), spawn(echoLater, i)])).toEqual([i + 1, i]);
}

describe('on one worker', () => {
  beforeEach(() => init({ workers: 1 }));

  test('a loop, a regular expression and WebAssembly all advance, and stopping one leaves the others', async () => {
    const progress = sharedInts(3);
    const report = new Completer();
    const start = (task, ...args) => spawn(task.with({ grace: 0 }), ...args);
    const endless = [start(tasks.regExp, progress, 1), start(tasks.wasm, report), start(tasks.loop, progress, 0)];
    const witness = start(tasks.loopAsync, progress, 2);
    const counters = [await report.future, progress];
    await reaches(progress, 1, 1);
    for (const future of endless) {
      await expectShortTasksToComplete();
      for (const counter of counters.slice(Math.max(endless.indexOf(future) - 1, 0))) await advances(counter);
      future.cancel();
      await expect(future).rejects.toMatchObject({ name: 'AbortError' });
      await advances(progress, 2);
    }
    expect(stats().preemptions).toBeGreaterThan(0);
    witness.cancel();
    await expect(witness).rejects.toMatchObject({ name: 'AbortError' });
  });

  test('a timeout stops each of them too', async () => {
    const limited = (task, ...args) => spawn(task.with({ timeout: 30 }), ...args);
    const all = [
      limited(tasks.loop, sharedInts()),
      limited(tasks.regExp, sharedInts(), 0),
      limited(tasks.wasm, new Completer()),
    ];
    for (const { reason } of await Promise.allSettled(all)) expect(reason).toBeInstanceOf(TimeoutError);
    await expectShortTasksToComplete();
  });

  test('four equal tasks do shares of the work within 20% of each other', async () => {
    // With lanes that are warm, so that the shares show the scheduler and not the machine's load.
    const arrived = sharedInts();
    await Promise.all(times(5, () => spawn(meet, arrived, 5)));
    const left = sharedInts(2).fill(50_000);
    const shares = await Promise.all(times(4, () => spawn(tasks.takeShare, left)));
    expect(Math.min(...shares)).toBeGreaterThan(0.8 * Math.max(...shares));
  });

  test('long work goes on under a flood of short tasks', async () => {
    const [stop, progress] = [sharedInts(), sharedInts()];
    const long = spawn(tasks.countUntil, stop, progress, 0);
    await reaches(progress);
    const flood = times(64, async () => {
      while (stop[0] === 0) await spawn(tasks.busyFor, 0.2);
    });
    await spawn(add, 1, 2);
    for (let i = 0; i < 10; i++) await advances(progress);
    stop[0] = 1;
    await Promise.all([long, ...flood]);
  });

  test('a task inside a system call loses its slot', () =>
    withFolder({}, async (folder) => {
      const [pipe, progress] = [join(folder, 'pipe'), sharedInts()];
      execFileSync('mkfifo', [pipe]);
      const reading = spawn(tasks.readPipe, pipe, progress);
      await reaches(progress);
      await expectShortTasksToComplete();
      await writeFile(pipe, 'at last');
      expect(await reading).toBe('at last');
    }));

  test("so does one inside Node's native calls", async () => {
    const [stop, progress] = [sharedInts(), sharedInts()];
    const deriving = spawn(tasks.deriveUntil, stop, progress);
    await reaches(progress);
    await expectShortTasksToComplete();
    stop[0] = 1;
    await deriving;
  });

  test('a child runs while its parent spins, and nested waits finish beside a loop', async () => {
    const [stop, progress] = [sharedInts(), sharedInts()];
    const long = spawn(tasks.countUntilAsync, stop, progress, 0);
    await spawn(tasks.spinOnChild, count, sharedInts());
    expect(await spawn(fib, 24)).toBe(46368);
    stop[0] = 1;
    await long;
  });
});

test('a batch starts at most two lanes more than there are workers, and short tasks overtake it', async () => {
  init({ workers: 2 });
  const batch = times(60, () => spawn(tasks.busyFor, 50));
  await batch[0];
  for (let i = 0; i < 10; i++) await spawn(add, 1, 2);
  expect(batch.at(-1).state).toBe('pending');
  await Promise.all(batch);
  expect(stats().lanes).toBeLessThanOrEqual(4);
});

test('a spare lane is kept while a task overruns, however short the idle timeout', async () => {
  init({ workers: 1, idleTimeout: 0 });
  const [stop, progress] = [sharedInts(), sharedInts()];
  const long = spawn(tasks.countUntil, stop, progress, 0);
  await reaches(progress);
  // The spare may be there already. Were it let go, another would take its place every few tens of milliseconds.
  const nextThreadId = () => new Worker('', { eval: true }).threadId;
  const before = await setImmediate().then(nextThreadId);
  while (stats().lanes < 2) await setTimeout(1);
  await setTimeout(300);
  const started = nextThreadId() - before - 1;
  stop[0] = 1;
  await long;
  expect(started).toBeLessThanOrEqual(1);
  while (stats().lanes > 0) await setTimeout(1);
});

test.each([
  ['in an arena', () => Arena.prototype.enqueue.bind(new Arena({ maxConcurrency: 1 }))],
  ['with an endless quantum', () => (init({ workers: 1, quantum: Infinity }), spawn)],
])('a task is not preempted %s', async (_, makeStart) => {
  const start = makeStart();
  const [stop, progress] = [sharedInts(), sharedInts()];
  const long = start(tasks.countUntil, stop, progress, 0);
  await reaches(progress);
  const short = start(add, 1, 2);
  await setTimeout(200);
  expect(short.state).toBe('pending');
  stop[0] = 1;
  await Promise.all([long, short]);
});
