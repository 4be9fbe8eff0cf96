const { setTimeout } = require('node:timers/promises');
const {
  Arena,
  Channel,
  DeadlockError,
  DebugScheduler,
  TimeoutError,
  select,
  shutdown,
  sleep,
  spawn,
  stats,
  stream,
  wait,
  yieldNow,
} = require('green-arena');
const { describeSchedulers, reaches, sharedInts, times } = require('./support/schedulers');
const { add, echoLater } = require('./tasks/basic');
const tasks = require('./tasks/channels');
const { tidy, tidyAsync } = require('./tasks/endless');

const HOUR = 3_600_000;
const entriesOf = (log) => [...log.subarray(1, log[0] + 1)];

describeSchedulers(({ slots, start, within }) => {
  test('tasks that sleep hold no slot', async () => {
    const flags = sharedInts(2);
    const sleepers = times(slots + 1, () => [start(tidy, flags, 0), start(tidyAsync, flags, 0)]).flat();
    await reaches(flags, sleepers.length);
    expect(await start(add, 1, 2)).toBe(3);
    while (stats().running > 0) await setTimeout(1);
    for (const sleeper of sleepers) sleeper.cancel();
    await Promise.allSettled(sleepers);
  });

  test('1,000 synchronous tasks that each block in sleep all finish, and others run meanwhile', async () => {
    const [gate, woken] = [sharedInts(), sharedInts()];
    const sleepers = times(1000, () => start(tasks.napUntil, gate, woken));
    expect(await start(add, 1, 2)).toBe(3);
    expect(woken[0]).toBe(0);
    Atomics.store(gate, 0, 1);
    await Promise.all(sleepers);
    expect(woken[0]).toBe(1000);
  });

  test('a task that yields lets the queued ones run, of either kind', async () => {
    const counter = sharedInts();
    const parties = 2 * slots + 2;
    await Promise.all(times(parties, (i) => start(i % 2 ? tasks.yieldUntil : tasks.yieldUntilAsync, counter, parties)));
    expect(counter[0]).toBe(parties);
  });

  describe.each(['count', 'countAsync'])('a stream of %s', (name) => {
    const generator = tasks[name];
    const startStream = (...args) => within(() => stream(generator, ...args));

    test('gives every value in order, to either kind of loop', async () => {
      expect([...startStream(sharedInts(2), 100)]).toEqual(times(100, (i) => i));
      expect(await tasks.collectAsync.fn(startStream(sharedInts(2), 100))).toEqual(times(100, (i) => i));
    });

    test('throws its failure after the values that came before it', async () => {
      const seen = [];
      await expect(async () => {
        for await (const value of startStream(sharedInts(2), 3, 'why')) seen.push(await setTimeout(2, value));
      }).rejects.toThrow('why');
      expect(seen).toEqual([0, 1, 2]);
      expect(() => [...startStream(sharedInts(2), 3, 'why')]).toThrow('why');
    });

    test('stays a bounded distance ahead, and has cleaned up once its loop is left', async () => {
      const flags = sharedInts(2);
      for await (const value of startStream(flags)) if (await setTimeout(10, value === 2)) break;
      expect(flags[0]).toBeLessThanOrEqual(3 + 17);
      expect(flags[1]).toBe(1);
      const inTask = sharedInts(2);
      expect(await start(tasks.firstOf, generator, inTask)).toBe(0);
      expect(inTask[1]).toBe(1);
    });
  });

  test('a stream that its task forgets ends with that task', async () => {
    expect(await start(tasks.forgetStream, sharedInts(2))).toBeUndefined();
  });
});

describe('outside the suites above', () => {
  afterAll(() => shutdown());

  test('a sleep is never short, and sleeps end in the order of their times', async () => {
    const before = performance.now();
    wait(sleep(20));
    expect(performance.now() - before).toBeGreaterThanOrEqual(20);
    const [early, late] = [sleep(1), sleep(2)];
    await late;
    expect(early.state).toBe('fulfilled');
    await yieldNow();
    expect(() => sleep(-1)).toThrow(/argument of sleep\(\) must be/);
  });

  test('two tasks that yield in one slot alternate', async () => {
    const [arena, log] = [new Arena({ maxConcurrency: 1 }), sharedInts(9)];
    arena.pause();
    const both = [1, 2].map((entry) => arena.enqueue(tasks.takeTurns, log, entry));
    arena.resume();
    await Promise.all(both);
    expect(entriesOf(log)).toEqual([1, 2, 1, 2, 1, 2, 1, 2]);
  });

  test('a stream needs an iterable', () => {
    expect(() => [...stream(add, 1, 2)]).toThrow(/must be iterable: write the task as a generator, but is 3/);
  });
});

describe.each([undefined, 1, 2])('on a debug scheduler with seed %s', (seed) => {
  const debug = (fn) => new DebugScheduler({ seed }).execute(fn);
  afterAll(() => shutdown());

  test('hours pass at once, in order', async () => {
    const log = sharedInts(7);
    const startAll = () =>
      [5, 1, 4, 2, 6, 3].map((hours, i) => spawn(i % 2 ? tasks.nap : tasks.napAsync, log, hours * HOUR, hours));
    await Promise.all(debug(startAll));
    expect(entriesOf(log)).toEqual([1, 2, 3, 4, 5, 6]);
  });

  test('timeouts and selects follow the same clock', () => {
    debug(() => {
      expect(() => wait(spawn(tidy.with({ timeout: HOUR }), sharedInts(2), 2))).toThrow(TimeoutError);
      expect(() => wait(sleep(2 * HOUR), { timeout: HOUR })).toThrow(TimeoutError);
      expect(wait(select({ late: sleep(2 * HOUR), early: sleep(HOUR) })).key).toBe('early');
    });
  });

  test('the clock does not jump past real I/O, or past a task of another scheduler', () => {
    debug(() => {
      expect(wait(spawn(echoLater.with({ timeout: HOUR }), 1, 20))).toBe(1);
      expect(wait(new Arena().enqueue(echoLater, 2, 20), { timeout: HOUR })).toBe(2);
    });
  });

  test('channels, yields and streams work, and a deadlock over a channel is named', () => {
    debug(() => {
      const [numbers, counter] = [new Channel(), sharedInts()];
      expect(wait([spawn(tasks.collectAsync, numbers), spawn(tasks.produce, numbers, 3)])[0]).toEqual([0, 1, 2]);
      wait([spawn(tasks.yieldUntil, counter, 2), spawn(tasks.yieldUntilAsync, counter, 2)]);
      expect([...stream(tasks.countAsync, sharedInts(2), 3)]).toEqual([0, 1, 2]);
    });
    const stuck = () => debug(() => wait(spawn(tasks.collect, new Channel())));
    expect(stuck).toThrow(DeadlockError);
    expect(() => debug(() => wait(sleep(Infinity)))).toThrow(DeadlockError);
    expect(stuck).toThrow(/waits for a value from Channel \d+/);
  });
});
