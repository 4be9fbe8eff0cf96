// A waiter keeps to its own lane what would otherwise take a further one.
const { Arena, shutdown } = require('green-arena');
const { reaches, sharedInts } = require('./support/schedulers');
const tasks = require('./tasks/fork-join');

/** How long a waiter stands by. */
const PATIENCE_MS = 200;

afterEach(() => shutdown());

const arenaOf = (maxConcurrency) => new Arena({ maxConcurrency });

test('a wait for several children runs a later one while another lane has the first', async () => {
  expect(await arenaOf(2).enqueue(tasks.runsSecondChild)).toBe(true);
});

test('a waiter runs a grandchild that is started long after its wait has begun', async () => {
  const { isHere, ms } = await arenaOf(2).enqueue(tasks.runsLateGrandchild);
  expect(isHere || ms >= PATIENCE_MS).toBe(true);
});

test('a waiter that stands by leaves its slot to a task from outside', async () => {
  const [arena, flags] = [arenaOf(2), sharedInts(2)];
  const waiter = arena.enqueue(tasks.standsBy, flags);
  await reaches(flags);
  await Promise.all([arena.enqueue(tasks.run, flags), waiter]);
  expect([...flags]).toEqual([1, 1]);
});

test('a wait for several children throws while a later one of another function goes on', async () => {
  expect(await arenaOf(2).enqueue(tasks.throwsBeforeEndlessChild)).toBe('failed');
});
