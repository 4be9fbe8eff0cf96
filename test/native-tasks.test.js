const { join } = require('node:path');
const fc = require('fast-check');
const {
  Arena,
  AsyncValue,
  Channel,
  DeadlockError,
  DebugScheduler,
  LimitError,
  TaskGroup,
  TimeoutError,
  limitParallelism,
  loadNative,
  sharedCopy,
  shutdown,
  sleep,
  spawn,
  stats,
  stream,
  wait,
} = require('green-arena');
const { compile } = require('./support/libraries');
const { withFolder } = require('./support/programs');
const { describeSchedulers, reaches, sharedInts, times } = require('./support/schedulers');
const { awaitFor, count, echoLater, waitFor } = require('./tasks/basic');
const channels = require('./tasks/channels');

const tasks = { ...loadNative(compile('tasks.c')), ...loadNative(compile('more.cc')) };
const aborted = { name: 'AbortError' };
const [OK, UNKNOWN] = [0, 4];

const serialBuild = (node) =>
  node < 2048 ? `(${node} ${serialBuild(2 * node)} ${serialBuild(2 * node + 1)})` : `(${node})`;

describeSchedulers(({ slots, start, within }) => {
  test('two tasks are started and waited for, and each knows its id', () => {
    const both = [start(tasks.id), start(tasks.id)];
    expect(wait(both)).toEqual(both.map(({ id }) => id));
  });

  test('each of thousands of tasks runs', async () => {
    const counter = sharedInts();
    await Promise.all(times(5000, () => start(tasks.count, counter)));
    expect(counter[0]).toBe(5000);
    expect(await start(tasks.sumOfChildren, 100_000)).toBe(5000050000);
  });

  test('tasks nest, widely and deeply', async () => {
    expect(await start(tasks.fib, 20)).toBe(6765);
    expect(await start(tasks.descend, 20_000)).toBe(20_000);
  });

  test('a parallel build gives the same bytes on every run', async () => {
    for (let run = 0; run < 3; run++) expect(await start(tasks.build, 1)).toBe(serialBuild(1));
  });

  test('a wait for an id that is unknown or collected gives a status', async () => {
    const statuses = sharedInts(5);
    await start(tasks.waitBadly, statuses);
    expect([...statuses]).toEqual([UNKNOWN, UNKNOWN, OK, UNKNOWN, UNKNOWN]);
  });

  test('other tasks run while some sleep, and cancellation wakes those', async () => {
    const flags = sharedInts(2);
    const sleepers = start(tasks.startNaps, flags, Infinity, 50);
    await reaches(flags, 50);
    expect(await start(tasks.add, 1, 2)).toBe(3);
    expect(flags[1]).toBe(0);
    sleepers.cancel();
    await expect(sleepers).rejects.toMatchObject(aborted);
    expect(flags[1]).toBe(50);
    await expect(start(tasks.untilCancelled.with({ timeout: 5 }), flags)).rejects.toThrow(TimeoutError);
  });

  test('a task that yields lets the others run, native or not', async () => {
    const counter = sharedInts();
    const parties = 2 * slots + 2;
    await Promise.all(times(parties, (i) => start(i % 2 ? tasks.yieldUntil : channels.yieldUntil, counter, parties)));
    expect(counter[0]).toBe(parties);
  });

  test('thousands of tasks may yield', async () => {
    expect(await Promise.all(times(3000, () => start(tasks.yieldOften)))).toEqual(times(3000, () => undefined));
  });

  test('so does one whose function has been running long', async () => {
    const counter = sharedInts();
    for (let i = 0; i < 4; i++) await start(channels.lengthyYieldUntil, counter, 0);
    const parties = 2 * slots + 2;
    const yielders = [channels.lengthyYieldUntil, tasks.yieldUntil];
    await Promise.all(times(parties, (i) => start(yielders[i % 2], counter, parties)));
    expect(counter[0]).toBe(parties);
  });

  test('native tasks talk over channels, with each other and with TypeScript', async () => {
    expect(await start(tasks.pipeline, 200, 12)).toBe(19900);
    for (const capacity of [0, 3]) {
      const [first, second] = times(2, () => new Channel(capacity));
      const all = [
        start(channels.collect, second),
        start(tasks.relay, first, second),
        start(channels.produceAsync, first, 200),
      ];
      expect((await Promise.all(all))[0]).toEqual(times(200, (i) => i));
    }
  });

  test('a failure or an exception reaches whoever waits, and otherwise the parent', async () => {
    await expect(start(tasks.fail, 'whý')).rejects.toMatchObject({ message: 'whý', code: 'ERR_NATIVE_TASK' });
    expect(await start(tasks.catchFailure, 'caught')).toBe('caught');
    await expect(start(tasks.receiveBesideFailure, 'the child')).rejects.toThrow('the child');
    await expect(start(tasks.raiseError, '')).rejects.toThrow('no std::exception');
    expect(await start(tasks.waitInCatch)).toBe(0);
    const thrown = await Promise.allSettled(times(50, (i) => start(tasks.sleepInCatch, `error ${i}`)));
    expect(thrown.map(({ reason }) => reason.message)).toEqual(times(50, (i) => `error ${i}`));
  });

  test('they go wherever a task goes', async () => {
    expect(await start(tasks.add, start(echoLater, 1), start(tasks.add, 2, 3), sleep(1))).toBe(6);
    expect(await start(echoLater, start(tasks.echoString, start(echoLater, 'é')))).toBe('é');
    expect(await Promise.all([start(waitFor, tasks.fib, 10), start(awaitFor, tasks.fib, 11)])).toEqual([55, 89]);
    const [group, flags] = [new TaskGroup(), sharedInts(2)];
    within(() => [group.run(tasks.nap, flags, Infinity), group.run(group.defer(tasks.fail, 'first'))]);
    await expect(group.join()).rejects.toThrow('first');
  });
});

describe('with the defaults', () => {
  afterAll(() => shutdown());

  test('a string that is too long for the mailbox comes back as it was', () => {
    const text = 'ÿ'.repeat(3_000_000);
    expect(wait(spawn(tasks.echoString, text)) === text).toBe(true);
  });

  test('numbers, bigints and strings come back as they were', async () => {
    const text = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.string({ unit: 'binary-ascii' }),
      fc.constant('ÿ'.repeat(70_000)),
    );
    const property = fc.property(
      fc.double(),
      fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
      text,
      (number, bigint, string) => {
        const echoes = [
          spawn(tasks.echo, number),
          spawn(tasks.echoBigint, bigint),
          spawn(tasks.echoString, string),
          spawn(tasks.byteLength, string),
        ];
        expect(wait(echoes)).toEqual([number, bigint, string, Buffer.byteLength(string)]);
      },
    );
    fc.assert(property, { seed: 5, numRuns: 300 });
    expect(await spawn(tasks.echoString, '\udc00a\ud800')).toBe('\ufffda\ufffd');
    expect(await spawn(tasks.echoBigint, 7)).toBe(7n);
  });

  test('shared arrays are used in place, and they and channels can be passed on', async () => {
    const whole = sharedCopy(Float64Array.of(9, 1, 2, 3));
    const part = whole.subarray(1);
    const rest = await spawn(tasks.addInto, part, part);
    rest[1] = -1;
    expect([...whole]).toEqual([9, 2, 4, -1]);

    const [from, into] = [new Channel(Infinity), new Channel(Infinity)];
    expect(await spawn(tasks.echoChannel, from)).toBe(from);
    const values = [1.5, 'é', 2n ** 40n, undefined, part, into];
    wait(values.map((value) => from.send(value)));
    from.close();
    await spawn(tasks.relay, from, into);
    expect([...into]).toEqual(values);
  });

  test.each([
    ['add', [1, '2'], /arguments\[1\] of the native task "add" #\d+ must be number, but is string/],
    ['add', [1], /arguments\[1\].* must be number, but is undefined/],
    ['add', [1, 2, 3], /arguments\[2\].* must be left out, but is number/],
    ['add', [{}, 2], /arguments\[0\].* is an object/],
    ['echoBigint', [2n ** 63n], /does not fit/],
    ['echoBigint', [0.5], /must be bigint, but is number/],
    ['count', [new Int32Array(1)], /not shared: use sharedCopy/],
    ['count', [sharedCopy(new Uint8Array(4))], /must be Int32Array, but is Uint8Array/],
    ['outOfBounds', [sharedInts(2)], /gave ga_return a value that is not valid/],
    ['spawnUndeclared', [], /List it in GA_TASKS/],
    ['spawnBadly', [], /"add" #\d+ must be number/],
  ])('a wrong value is a TypeError that says where: %s', async (name, args, message) => {
    await expect(spawn(tasks[name], ...args)).rejects.toMatchObject({
      name: 'TypeError',
      message: expect.stringMatching(message),
    });
  });

  test('so is a turn, a value that cannot be received, a stream or an observer', async () => {
    await expect(spawn(tasks.echo, new AsyncValue(1).read())).rejects.toThrow(/is an object/);
    const from = new Channel(1);
    await from.send(true);
    await expect(spawn(tasks.relay, from, new Channel())).rejects.toThrow(/cannot receive a boolean/);
    expect(() => stream(tasks.id)).toThrow(/"id" is a native task/);
    expect(() => new Arena().observe({ onEntry: tasks.id })).toThrow(/"id" is a native task/);
  });

  test('a library that cannot be used gets an error that says why', () => {
    const header = '#include "green_arena.h"\nvoid f(ga_task* self, const ga_value* args) {}\n';
    const files = {
      'text.so': 'not a library',
      'empty.c': 'int nothing;',
      'version.c': 'const unsigned green_arena_library[4] = {99};',
      'type.c': `${header}GA_TASKS({"f", f, "number, double"})`,
      'twice.c': `${header}GA_TASKS({"f", f, ""}, {"f", f, ""})`,
    };
    return withFolder(files, (folder) => {
      const load = (name) => () => loadNative(name.endsWith('.c') ? compile(join(folder, name)) : join(folder, name));
      expect(load('missing.so')).toThrow(/There is no library at .*missing\.so/);
      expect(load('text.so')).toThrow(/text\.so.*Build it for this machine/s);
      expect(load('empty.c')).toThrow(/declares no tasks/);
      expect(load('version.c')).toThrow(/version 99 of green_arena\.h, and this package has version 1/);
      expect(load('type.c')).toThrow(/"f".*unknown parameter type double/);
      expect(load('twice.c')).toThrow(/a name of its own/);
    });
  });

  test('a task has its whole stack, however many wait beneath it', async () => {
    for (const depth of [0, 20, 40, 60, 200]) expect(await spawn(tasks.useStackBelow, 245, depth)).toBe(245);
  });

  test('too many blocked tasks in an arena are a LimitError', async () => {
    await expect(new Arena().enqueue(tasks.startNaps, sharedInts(2), Infinity, 5000)).rejects.toThrow(LimitError);
  });

  test('an arena keeps to its pause and to a limit of parallelism', async () => {
    const [arena, counter] = [new Arena({ maxConcurrency: 2 }), sharedInts()];
    arena.pause();
    const both = [arena.enqueue(tasks.count, counter), arena.enqueue(count, counter)];
    await sleep(20);
    expect([counter[0], stats(arena).queued]).toEqual([0, 2]);
    const limit = limitParallelism(1);
    arena.resume();
    await Promise.all(both);
    expect(await arena.enqueue(tasks.pipeline, 10, 3)).toBe(45);
    limit[Symbol.dispose]();
    await arena.close();
  });

  test.each([undefined, 3])('a debug scheduler runs them on its clock, and finds their deadlocks (seed %s)', (seed) => {
    const debug = (fn) => new DebugScheduler({ seed }).execute(fn);
    const log = sharedInts(4);
    debug(() => wait([3, 1, 2].map((hours) => spawn(tasks.napAndNote, log, hours * 3_600_000, hours))));
    expect([...log]).toEqual([3, 1, 2, 3]);
    expect(debug(() => wait([spawn(tasks.fib, 8), spawn(tasks.pipeline, 10, 2)]))).toEqual([21, 45]);
    expect(() => debug(() => wait(spawn(tasks.relay, new Channel(), new Channel())))).toThrow(DeadlockError);
  });
});
