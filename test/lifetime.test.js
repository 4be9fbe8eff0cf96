const { printed, runProgram, runProject } = require('./support/programs');

const run = (scenario) => runProgram('lifetime.js', scenario);

test.each([
  ['unawaited', 'done\n'],
  ['unawaited in an arena', 'done\n'],
  ['detached', 'done\n'],
  ['member added by a lane', 'member\n'],
  ['sleep', 'done\n'],
  ['losing sleep', 'done\n'],
  ['timeout that is not reached', 'done\n'],
  ['receive with no sender', ''],
  ['stream that is dropped', '0\n'],
  ['stream that is left', 'done\n'],
  ['unread stream beside a failure', 'done\n'],
  ['stream that is left unread with a child in an arena', 'done\n'],
  ['joins of groups', 'done\n'],
  ['ends of streams', 'done\n'],
  ['timer left on a lane', ''],
  ['finished owner', ''],
  ['thread that ends while the addon loads', '3\n3\n'],
])('a script exits by itself after its last task: %s', async (scenario, output) => {
  expect(await run(scenario)).toEqual(printed(output));
});

test.each([
  ['process.exit', 7],
  ['process.exit while lanes start', 7],
  ['process.exit while tasks are preempted', 7],
  ['uncaught exception', 1],
])('%s ends a process whose tasks run and block', async (scenario, code) => {
  expect((await run(scenario)).code).toBe(code);
});

test('a Worker that owns stuck tasks can be terminated', async () => {
  expect(await run('terminated owner')).toEqual(printed('3\n'));
});

test.each([
  'unobserved failure',
  'unobserved detached failure',
  'group never joined',
  'failure after a timeout',
  'join called off',
  'join never observed',
  'stream never read',
])('%s is an unhandled rejection', async (scenario) => {
  const { code, stderr } = await run(scenario);
  expect(code).toBe(1);
  expect(stderr).toContain('RangeError: dropped?');
});

test('failures that are observed in time, and cancellations, are not', async () => {
  expect(await run('failures observed late')).toEqual(printed('joined\ncaught\n'));
  expect(await run('many handled failures')).toEqual(printed('caught\n'));
});

test.each([
  ['busy leftover', '3\n'],
  ['reserve of lanes', ''],
  ['reserve of lanes beside a loop', ''],
  ['reserve of lanes after a pause', ''],
  ['one lane, two schedulers', ''],
])('every task gets a lane: %s', async (scenario, output) => {
  expect(await run(scenario)).toEqual(printed(output));
});

test("a lane's death costs only its task, even while the main thread is blocked", async () => {
  expect(await run('lanes die')).toEqual(printed('LaneLostError process.exit(9) 3\nLaneLostError from a timer 3\n'));
});

test('a lane that cannot start fails the task with the cause', async () => {
  const files = {
    'preload.cjs': "if (!require('node:worker_threads').isMainThread) throw new Error('no workers here');",
    'main.mjs': `import { importTask, spawn } from 'green-arena';
      await spawn(importTask(import.meta, 'node:os', 'type')).catch((error) => console.log(error.name, /no workers here/.test(error.message)));`,
  };
  expect(await runProject(files, ['--require', './preload.cjs', 'main.mjs'])).toEqual(printed('LaneLostError true\n'));
});

test('one that cannot start while the main thread is blocked says where to look', async () => {
  const files = {
    'preload.cjs': "if (!require('node:worker_threads').isMainThread) throw new Error('no workers here');",
    'main.mjs': `import { importTask, spawn, wait } from 'green-arena';
      wait(spawn(importTask(import.meta, 'node:os', 'type')));`,
  };
  const { code, stderr } = await runProject(files, ['--require', './preload.cjs', 'main.mjs']);
  expect(code).toBe(1);
  expect(stderr).toMatch(/LaneLostError: .* did not start .* preloaded module/);
});

test("a task's output is whole before its result arrives", async () => {
  const { code, stdout } = await run('output');
  expect([code, stdout.length]).toEqual([0, 2000 * 1000]);
});

test('shutdown lets tasks finish and ends the threads, and the runtime starts again', async () => {
  expect(await run('restart')).toEqual(printed('fulfilled 0 0\nfulfilled 0 0\n'));
});

test('idle lanes exit, and new ones take their place', async () => {
  expect(await run('idle lanes')).toEqual(printed('3\n'));
});

test('a task for which no lane comes free fails with LimitError', async () => {
  expect(await run('no lane left')).toEqual(printed('LimitError true\n'));
});
