// A task with the option `arena` runs there, however it is started.
const { Readable } = require('node:stream');
const api = require('green-arena');
const tasks = require('./tasks/sharing');

const { Arena, DebugScheduler, TaskGroup, partial, shutdown, spawn, wait } = api;

afterAll(() => shutdown());

const arena = new Arena({ maxConcurrency: 7 });
const [slots, ofRange, yieldSlots] = [tasks.slots, tasks.slotsOfRange, tasks.yieldSlots].map((task) =>
  task.with({ arena }),
);

async function first(values) {
  for await (const value of values) return value;
}

test.each(
  [
    ['spawn', () => spawn(slots)],
    ['spawn with further options', () => spawn(partial(slots, 1).with({ timeout: 60_000 }))],
    ['a task that it was sent to', () => spawn(tasks.startGiven, slots)],
    ["another arena's enqueue", () => new Arena({ maxConcurrency: 3 }).enqueue(slots)],
    ["another arena's execute", () => new Arena({ maxConcurrency: 3 }).execute(() => wait(spawn(slots)))],
    ['a debug scheduler', () => new DebugScheduler().execute(() => spawn(slots))],
    ['a group', () => new TaskGroup().run(slots)],
    ['a deferred handle', (group = new TaskGroup()) => group.run(group.defer(slots))],
    ['stream', () => first(api.stream(yieldSlots))],
    ['parallelMap', async () => (await api.parallelMap([1], slots))[0]],
    ['parallelStream', () => first(api.parallelStream([1], slots))],
    ['parallelReduce', async () => (await api.parallelReduce(100, ofRange, tasks.join)).at(-1)],
    ['parallelFind', async () => (await api.parallelFind(100, ofRange))[0]],
    ['parallelLines', () => api.parallelLines(Readable.from(['a']), slots, tasks.join)],
    [
      'parallelReduce, as its combine',
      async () =>
        (
          await api.parallelReduce(
            { begin: 0, end: 2, grain: 1 },
            tasks.slotsOfRange,
            tasks.slotsOfCombine.with({ arena }),
          )
        )[0],
    ],
  ].map(([name, start]) => ({ name, start })),
)('when started by $name', async ({ start }) => {
  expect(await start()).toBe(7);
});

test('an arena that cannot take it says so', async () => {
  expect(() => tasks.slots.with({ arena: {} })).toThrow('must be an Arena');
  const reserved = new Arena({ maxConcurrency: 2, reservedSlots: 2 });
  const bound = tasks.slots.with({ arena: reserved });
  expect(() => spawn(bound)).toThrow('reserved');
  expect(reserved.execute(() => wait(spawn(bound)))).toBe(2);
  const closed = new Arena();
  await closed.close();
  expect(() => api.parallelMap([1], tasks.slots.with({ arena: closed }))).toThrow('closed');
});
