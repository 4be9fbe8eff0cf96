const { execFileSync } = require('node:child_process');
const { readFileSync, readdirSync } = require('node:fs');
const { join } = require('node:path');
const { Arena, init, loadNative, shutdown, spawn, stats, trace, wait } = require('green-arena');
const { compile } = require('./support/libraries');
const { printed, root, runProgram, withFolder } = require('./support/programs');
const { describeSchedulers, sharedInts, times } = require('./support/schedulers');
const { add, awaitFor, echoLater, fib, meet } = require('./tasks/basic');
const tasks = require('./tasks/diagnostics');

const native = { ...loadNative(compile('tasks.c')), ...loadNative(compile('loops.c')) };
const AWKWARD = 'say "hi" \\ \u0001\n\u2028é';

const read = (file) => JSON.parse(readFileSync(file, 'utf8'));
const ofPhase = (events, phase) => events.filter(({ ph }) => ph === phase);
const trackOf = ({ pid, tid }) => `${pid} ${tid}`;
const nanoseconds = (microseconds) => Math.round(1000 * microseconds);

const traced = (run) =>
  withFolder({}, async (folder) => {
    const tracing = trace(join(folder, 'trace.json'));
    try {
      await run();
    } finally {
      tracing[Symbol.dispose]();
    }
    return read(join(folder, 'trace.json'));
  });

function findOverlaps(events) {
  const ends = new Map();
  return ofPhase(events, 'X')
    .sort((a, b) => a.ts - b.ts || a.dur - b.dur)
    .filter((slice) => {
      const overlaps = nanoseconds(slice.ts) < ends.get(trackOf(slice));
      ends.set(trackOf(slice), nanoseconds(slice.ts) + nanoseconds(slice.dur));
      return overlaps;
    });
}

describeSchedulers(({ slots, start }) => {
  test.each([
    ['TypeScript', fib, 610],
    ['native', native.fib, 1219],
  ])('a trace has every %s task on a track of a slot, and an arrow to each child', async (_, task, count) => {
    const events = await traced(() => start(task.with({ name: AWKWARD }), 14));
    const slices = ofPhase(events, 'X');
    const ids = new Set(slices.map(({ args }) => args.id));
    const [starts, ends] = ['s', 'f'].map((phase) => new Set(ofPhase(events, phase).map(({ id }) => id)));
    expect([ids.size, starts.size, [...ends].sort()]).toEqual([count, count - 1, [...starts].sort()]);
    expect([...starts].every((id) => ids.has(id))).toBe(true);
    expect(slices.map(({ name }) => name)).toContain(AWKWARD);
    // oneTBB gives an arena of one slot a second.
    expect(new Set(slices.map(trackOf)).size).toBeLessThanOrEqual(Math.max(slots, 2));
    expect(findOverlaps(events)).toEqual([]);
  });

  test('a trace shows waits, and async tasks', async () => {
    const events = await traced(async () => {
      const { suspensions } = stats();
      const sleepers = [start(tasks.nap), start(native.nap, sharedInts(2), 3_600_000)];
      while (stats().suspensions < suspensions + 2) await new Promise(setImmediate);
      for (const sleeper of sleepers) sleeper.cancel();
      await Promise.allSettled(sleepers);
      await start(awaitFor.with({ name: 'async' }), echoLater, 1);
    });
    expect(events.filter(({ name, args }) => name === 'wait' && args.for === 'a sleep')).toHaveLength(2);
    expect(ofPhase(events, 'X').map(({ name }) => name)).toContain('async');
  });
});

describe('a trace', () => {
  afterEach(() => shutdown());

  test('shows steals and callers of execute, and names the schedulers', async () => {
    const arena = new Arena({ maxConcurrency: 2 });
    const events = await traced(() => arena.execute(() => wait(spawn(tasks.beRobbed, meet, sharedInts()))));
    expect(events.map(({ name }) => name)).toEqual(expect.arrayContaining(['steal', 'execute()']));
    const { pid } = events.find(({ name }) => name === 'steal');
    expect(events.find((event) => event.name === 'process_name' && event.pid === pid).args.name).toMatch(/^arena \d+$/);
  });

  test.each([
    ['TypeScript', (arrived) => spawn(meet, arrived, 3)],
    ['native', (arrived) => spawn(native.meet, 0, 1, arrived, 3)],
  ])('shows %s tasks being preempted and going on', async (_, start) => {
    init({ workers: 1, quantum: 1 });
    const arrived = sharedInts();
    const events = await traced(() => Promise.all(times(3, () => start(arrived))));
    expect(events.filter(({ name }) => name === 'preemption').length).toBeGreaterThanOrEqual(2);
    expect(findOverlaps(events)).toEqual([]);
  });

  test('is refused for a second file, and for one that cannot be written', async () => {
    await traced(() => expect(() => trace('unused.json')).toThrow('running already'));
    expect(() => trace(join(root, 'missing', 'trace.json'))).toThrow('no such file or directory');
    expect(await spawn(add, 1, 2)).toBe(3);
  });

  test('is written for GREEN_ARENA_TRACE, under another name if that file is in use', () =>
    withFolder({}, (folder) => {
      const file = join(folder, 'trace.json');
      const run = () =>
        execFileSync(process.execPath, [join(root, 'test', 'programs', 'stalls.js'), 'fib'], {
          env: { ...process.env, GREEN_ARENA_TRACE: file },
        });
      run();
      expect(ofPhase(read(file), 's')).toHaveLength(88);
      const tracing = trace(file);
      run();
      tracing[Symbol.dispose]();
      expect(readdirSync(folder).map((name) => ofPhase(read(join(folder, name)), 's').length)).toEqual([88, 0]);
    }));
});

test('--cpu-prof has the code in tasks', () =>
  withFolder({}, async (folder) => {
    expect(await runProgram('stalls.js', 'profiled', '--cpu-prof', `--cpu-prof-dir=${folder}`)).toEqual(printed(''));
    const nodes = readdirSync(folder).flatMap((name) => read(join(folder, name)).nodes);
    expect(nodes.some(({ callFrame, hitCount }) => callFrame.functionName === 'burnCycles' && hitCount > 0)).toBe(true);
  }));

test('a debugger stops in a task', async () => {
  expect(await runProgram('stalls.js', 'debugged', '--inspect=127.0.0.1:0')).toMatchObject({
    code: 0,
    stdout: '42 stopHere\n',
  });
});
