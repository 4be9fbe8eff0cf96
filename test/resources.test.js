// Memory and threads follow what is alive, and running out of either is an error like any other.
const { spawnSync } = require('node:child_process');
const { Arena, DebugScheduler, shutdown, sleep, spawn, stats, wait } = require('green-arena');
const { printed, runProgram } = require('./support/programs');
const { times } = require('./support/schedulers');
const { add, echo } = require('./tasks/basic');

afterAll(() => shutdown());

test.each([
  'channels',
  'channels that a lane has had',
  'AsyncValues',
  'Completers',
  'shared maps',
  'shared sets',
  'values of partial',
  'shared arrays',
  'TaskLocals',
  'streams that are left early',
  'groups with a deferred task',
  'arenas',
  'DebugSchedulers that are kept',
])('nothing leaks without gc(): %s', async (kind) => {
  expect(await runProgram('dropped.js', kind)).toEqual(printed('flat\n'));
});

test.each(['unclosed arenas', 'unread streams'])('%s give their lanes back when those are needed', async (scenario) => {
  expect(await runProgram('resources.js', scenario)).toEqual(printed('done\n'));
});

test('schedulers that have rested work again, and keep their counts', async () => {
  const [arenas, debuggers] = [times(60, () => new Arena()), times(60, () => new DebugScheduler())];
  const { completed } = stats();
  for (let round = 0; round < 5; round++) {
    expect(await Promise.all(arenas.map((arena, i) => arena.enqueue(echo, i)))).toEqual(times(60, (i) => i));
    for (const scheduler of debuggers) expect(scheduler.execute(() => wait(spawn(add, round, 1)))).toBe(round + 1);
    await Promise.all(debuggers.map((scheduler) => scheduler.execute(() => sleep(1))));
  }
  expect(new Set(arenas.map((arena) => stats(arena).completed))).toEqual(new Set([5]));
  expect(stats().completed - completed).toBe(600);
  await Promise.all(arenas.map((arena) => arena.close()));
});

test('endless recursion meets the limit on depth', async () => {
  expect(await runProgram('resources.js', 'endless recursion')).toEqual(printed('LimitError 100000 deep\n'));
});

test('nothing leaks: a value past the limit is refused before it is copied', async () => {
  expect(await runProgram('resources.js', 'a value past the limit')).toEqual(printed('LimitError true\n'));
});

test('long strings in a large value arrive whole', async () => {
  const texts = times(12, (i) => [`${i}${i % 2 ? '€' : 'e'}`.repeat(2 ** 20), i, `short ${i}`]);
  expect(JSON.stringify(await spawn(echo, texts)) === JSON.stringify(texts)).toBe(true);
});

test('dumpOnSignal throws when there are no descriptors', async () => {
  expect(await runProgram('resources.js', 'no descriptors')).toEqual(printed('LimitError\n'));
});

/** The limit on threads counts all of a user's, so each program needs a user of its own, who can read these files. */
const hasOtherUsers =
  process.platform === 'linux' &&
  process.getuid() === 0 &&
  spawnSync(process.execPath, ['--check', __filename], { uid: 99_999, gid: 99_999 }).status === 0;

(hasOtherUsers ? test : test.skip).each([
  ['thirty threads', '42 true\n'],
  ['too few threads', 'LimitError\n'],
  ['threads that others take', '3 3 LimitError LimitError LimitError\n'],
])('with %s the process goes on', async (scenario, output) => {
  expect(await runProgram('resources.js', scenario)).toEqual(printed(output));
});
