const { Arena, Completer, LimitError, TaskGroup, init, shutdown, spawn, transfer } = require('green-arena');
const { printed, runProgram } = require('./support/programs');
const { sharedInts, times } = require('./support/schedulers');
const { add, echo, fib, gather } = require('./tasks/basic');
const { hoard, hoardLater } = require('./tasks/state');

afterEach(() => shutdown());

test('maxPending refuses one task more, loses nothing, and has room as soon as one has ended', async () => {
  const arena = new Arena({ maxPending: 3 });
  const arrived = sharedInts();
  const pending = times(3, () => arena.enqueue(gather, arrived, 4));
  const bytes = new ArrayBuffer(8);
  expect(() => arena.enqueue(echo, transfer(bytes, [bytes]))).toThrow(LimitError);
  expect(() => arena.execute(() => spawn(add, 1, 2))).toThrow(/3 tasks pending.*maxPending/);
  const handle = new TaskGroup().defer(add, 1, 2);
  expect(() => arena.enqueue(handle)).toThrow(LimitError);
  expect(bytes.byteLength).toBe(8);
  Atomics.add(arrived, 0, 1);
  await Promise.all(pending);
  expect(await arena.enqueue(handle)).toBe(3);
  for (let i = 0; i < 1000; i++) await Promise.all(times(3, () => arena.enqueue(add, 1, 2)));
});

test("maxPending does not count the arena's own children", async () => {
  expect(await new Arena({ maxPending: 1 }).enqueue(fib, 15)).toBe(610);
});

test.each([1, 100, 20_000])('maxQueued of %i counts ready and dependent tasks, exactly', async (maxQueued) => {
  init({ maxQueued });
  const arena = new Arena();
  const gate = new Completer();
  arena.pause();
  const accepted = times(maxQueued, (i) => (i % 2 ? spawn(add, gate.future, 2) : arena.enqueue(add, 1, 2)));
  expect(() => spawn(add, 1, 2)).toThrow(LimitError);
  expect(() => new TaskGroup().defer(add, 1, 2)).toThrow('maxQueued');
  arena.resume();
  gate.resolve(1);
  expect(new Set(await Promise.all(accepted))).toEqual(new Set([3]));
  expect(await spawn(add, 1, 2)).toBe(3);
});

test.each([
  ['synchronous', hoard],
  ['async', hoardLater],
])('recycleAbove replaces a lane between %s tasks, and fails none', async (_, task) => {
  init({ workers: 1, recycleAbove: 48 * 2 ** 20 });
  const first = [await spawn(task, 1), await spawn(task, 1), await spawn(task, 64), await spawn(task, 1)];
  expect(first.map((id) => id === first[0])).toEqual([true, true, true, false]);
  expect(new Set(await Promise.all(times(40, () => spawn(task, 8)))).size).toBeGreaterThan(1);
});

test('bad limits are refused', () => {
  expect(() => init({ resourceLimits: { maxOldSpace: 1 } })).toThrow('maxOldGenerationSizeMb');
  expect(() => init({ recycleAbove: 0 })).toThrow(RangeError);
  expect(() => new Arena({ lanes: 0 })).toThrow(RangeError);
  expect(() => new Arena({ maxPending: 1.5 })).toThrow(RangeError);
  expect(() => new Arena({ setup: () => {} })).toThrow('is not a task');
});

test.each([
  ['version 2', '3 3\n'],
  ['version 2, limited from above', '1 1\n'],
  ['version 1', '2 2\n'],
  ['no quota', '64 64\n'],
  ['memory', '5\n'],
])("the defaults follow a container's limits: %s", async (scenario, output) => {
  expect(await runProgram('container.js', scenario)).toEqual(printed(output));
});
