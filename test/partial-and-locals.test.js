const { Arena, TaskGroup, TaskLocal, partial, shutdown, spawn, stream, wait } = require('green-arena');
const { describeSchedulers, sharedInts, times } = require('./support/schedulers');
const { add, count, waitFor } = require('./tasks/basic');
const channels = require('./tasks/channels');
const tasks = require('./tasks/state');

const { request } = tasks;

describeSchedulers(({ start }) => {
  test('partial refuses a second value', () => {
    expect(() => partial(tasks.list, 1, 2)).toThrow('one argument');
  });

  test('the value of partial is copied at once, and reaches each lane once', async () => {
    const table = { a: 1 };
    const lookUp = partial(tasks.lookUp, table);
    table.a = 2;
    const results = await Promise.all(times(500, () => start(lookUp, 'a')));
    expect(results.filter(({ found }) => found !== 1)).toEqual([]);
    expect(results.filter(({ isNew }) => isNew)).toHaveLength(new Set(results.map(({ threadId }) => threadId)).size);
  });

  test('a partial task takes options, further values and futures, and travels', async () => {
    const both = partial(partial(tasks.list, 'a').with({ name: 'named' }), [undefined]);
    expect(await start(both, start(add, 1, 2))).toEqual(['a', [undefined], 3]);
    expect(await start(waitFor, both, 'c')).toEqual(['a', [undefined], 'c']);
  });

  test('a TaskLocal follows each request through awaits and into descendants', async () => {
    const read = (id) =>
      request.run({ id }, async () => {
        await null;
        return start(tasks.readLocalLater);
      });
    expect(await Promise.all(times(100, read))).toEqual(times(100, (id) => [{ id }, { id }]));
    expect([request.get(), await start(tasks.readLocal)]).toEqual([undefined, undefined]);
  });

  test("a child on its waiter's stack has the value that it was started with", async () => {
    for (let i = 0; i < 3; i++) {
      expect(await request.run('outer', () => start(tasks.overrideLocal))).toEqual([
        'inner',
        'outer',
        'inner',
        'outer',
      ]);
    }
  });
});

describe('elsewhere', () => {
  afterAll(() => shutdown());

  test('partial serves streams and observers', () => {
    expect([...stream(partial(channels.count, sharedInts(2)), 3)]).toEqual([0, 1, 2]);
    const entries = sharedInts();
    const arena = new Arena({ maxConcurrency: 1 });
    arena.observe({ onEntry: partial(count, entries) });
    arena.execute(() => {});
    wait(arena.enqueue(add, 1, 2));
    expect(entries[0]).toBe(2);
  });

  test('a TaskLocal reaches members of groups and tasks with dependencies', () => {
    const futures = request.run(7, () => [
      new TaskGroup().run(tasks.readLocal),
      spawn(tasks.readLocal, spawn(add, 1, 2)),
    ]);
    expect(wait(futures)).toEqual([7, 7]);
  });

  test('what cannot be copied is named', () => {
    expect(() => partial(add, { hook() {} })).toThrow('value.hook of "partial()" is a function');
    expect(() => partial(add.fn, 1)).toThrow('is not a task');
    const logger = new TaskLocal('logger');
    expect(() => logger.run(console.log, () => spawn(add, 1, 2))).toThrow(/^TaskLocal\.logger of .* is a function/);
    expect(new TaskLocal('constructor').get()).toBeUndefined();
  });
});
