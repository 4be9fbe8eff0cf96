const fc = require('fast-check');
const {
  Arena,
  Channel,
  DebugScheduler,
  importTask,
  limitParallelism,
  loadNative,
  parallelFor,
  parallelMap,
  parallelReduce,
  parallelSort,
  parallelStream,
  partial,
  sharedCopy,
  shutdown,
  spawn,
  stats,
  wait,
} = require('green-arena');
const { compile } = require('./support/libraries');
const { describeSchedulers, reaches, sharedInts, times } = require('./support/schedulers');
const { echo } = require('./tasks/basic');
const tasks = require('./tasks/loops');
const { request } = require('./tasks/state');

const native = loadNative(compile('loops.c'));
/** Looking up a global is slow under jest. */
const [{ imul }, { is }] = [Math, Object];
const SEED = { seed: 20270104, numRuns: 30 };

const ranges = fc
  .record({
    begin: fc.nat(50),
    length: fc.oneof(fc.nat(10), fc.nat(3000)),
    grain: fc.option(fc.integer({ min: 1, max: 200 }), { nil: undefined }),
  })
  .map(({ begin, length, grain }) => ({ begin, end: begin + length, grain }));

describeSchedulers(({ slots, start, within }) => {
  test.each([
    ['synchronous', tasks.visit],
    ['async', tasks.visitAsync],
    ['promise-returning', tasks.visitByPromise],
    ['timed', tasks.visit.with({ timeout: 60_000 })],
    ['native', native.visit],
    ['blocking native', native.visitLater],
  ])('parallelFor gives each index to a %s body once', (_, body) => {
    const check = (range) => {
      const visits = sharedInts(range.end + 1);
      expect(wait(within(() => parallelFor(range, body, visits)))).toBeUndefined();
      expect(visits.findIndex((count, i) => count !== Number(i >= range.begin && i < range.end))).toBe(-1);
    };
    fc.assert(fc.property(ranges, check), SEED);
  });

  test.each([
    ['synchronous', tasks.spell, tasks.concat],
    ['async', tasks.spellAsync, tasks.concat],
    ['native', native.spell, native.concat],
    ['mixed', native.spell, tasks.concat],
  ])('parallelReduce combines %s results in index order', (_, body, combine) => {
    const check = (range) =>
      wait(within(() => parallelReduce(range, body, combine))) === tasks.spell.fn(range.begin, range.end);
    fc.assert(fc.property(ranges, check), SEED);
  });

  test('native loops whose bodies block finish side by side', async () => {
    const visits = sharedInts(500);
    for (let round = 0; round < 10; round++)
      await Promise.all(times(4, () => within(() => parallelFor(500, native.visitLater, visits))));
    expect(new Set(visits)).toEqual(new Set([40]));
  });

  test('with a grain, the pieces and the tree are always the same', () => {
    const tree = (begin, end, grain) => {
      if (end - begin <= grain) return `${begin}-${end}`;
      const middle = begin + grain * 2 ** (Math.ceil(Math.log2(Math.ceil((end - begin) / grain))) - 1);
      return `(${tree(begin, middle, grain)} ${tree(middle, end, grain)})`;
    };
    const check = ({ begin, end, grain = 1 }) =>
      wait(within(() => parallelReduce({ begin, end, grain }, tasks.showRange, tasks.bracket))) ===
      tree(begin, end, grain);
    fc.assert(fc.property(ranges, check), { ...SEED, numRuns: 100 });
  });

  test.each([
    ['TypeScript', tasks.meet],
    ['native', native.meet],
  ])('a %s loop uses every slot', async (_, meet) => {
    const arrived = sharedInts();
    await within(() => parallelFor(slots, meet, arrived, slots));
    expect(arrived[0]).toBe(slots);
  });

  test('loops nest in each other and in tasks', async () => {
    const visits = sharedInts(40 * 300);
    await within(() => parallelFor(40, tasks.visitRows, visits, 300));
    expect(new Set(visits)).toEqual(new Set([1]));
    expect(await start(tasks.spellEach, [0, 3, 500])).toEqual([0, 3, 500].map((n) => tasks.spell.fn(0, n)));
  });

  test.each([
    ['TypeScript', tasks.failAt],
    ['native', native.failAt],
  ])('a %s failure or cancel stops the rest, and no body runs afterwards', async (_, failAt) => {
    const range = { begin: 0, end: 1e6, grain: 1 };
    const state = sharedInts(3);
    await expect(within(() => parallelFor(range, failAt, state, 20))).rejects.toThrow('bad index');
    expect([state[0], state[1] < range.end / 10]).toEqual([0, true]);

    const loop = within(() => parallelFor(range, failAt, state.fill(0), -1));
    await reaches(state, 20, 1);
    loop.cancel();
    await expect(loop).rejects.toMatchObject({ name: 'AbortError' });
    expect([state[0], state[1] < range.end / 10]).toEqual([0, true]);
  });

  test('parallelSort with a carried array is stable', () => {
    const check = (Keys, Carried, length, seed) => {
      const values = [NaN, -NaN, -0, 0, -3, 7, 100, Infinity];
      const keys = Keys.from(times(length, () => values[(seed = imul(seed, 1664525) + 1013904223) >>> 29]));
      const carried = Carried.from(times(length, Carried === BigInt64Array ? BigInt : Number));
      const [sorted, moved] = [sharedCopy(keys), sharedCopy(carried)];
      wait(within(() => parallelSort(sorted, moved)));
      const order = values
        .map((value) => Keys.of(value)[0])
        .filter((value, i, all) => all.findIndex((other) => is(other, value)) === i);
      const expected = [...Keys.from(order).sort()].flatMap((key) =>
        times(length, Number).filter((i) => is(keys[i], key)),
      );
      return expected.every((from, i) => is(sorted[i], keys[from]) && moved[i] === carried[from]);
    };
    const types = [fc.constantFrom(Float64Array, Float32Array, Int8Array, Uint32Array)];
    types.push(fc.constantFrom(Uint8Array, Int32Array, BigInt64Array));
    fc.assert(fc.property(...types, fc.oneof(fc.nat(20), fc.nat(12_000)), fc.integer(), check), SEED);
  });

  test('parallelSort agrees with the sort of every typed array', () => {
    const types = [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array];
    const special = [NaN, -0, 0, Infinity, -Infinity, Number.MIN_VALUE];
    const check = (Type, length, seed) => {
      const bytes = new Uint8Array(length * Type.BYTES_PER_ELEMENT);
      const array = new Type(bytes.map(() => (seed = imul(seed, 1664525) + 1013904223) >>> 24).buffer);
      if (Type.name.startsWith('Float')) for (let i = 0; i < length; i += 7) array[i] = special[i % special.length];
      const shared = sharedCopy(array);
      wait(within(() => parallelSort(shared.subarray(1))));
      array.subarray(1).sort();
      return array.every((value, i) => is(value, shared[i]));
    };
    const anyType = fc.constantFrom(
      ...types,
      BigInt64Array,
      BigUint64Array,
      ...times(6, (i) => (i % 2 ? Float32Array : Float64Array)),
    );
    fc.assert(fc.property(anyType, fc.oneof(fc.nat(20), fc.nat(12_000)), fc.integer(), check), {
      ...SEED,
      numRuns: 60,
    });
  });
});

describe('a loop', () => {
  afterAll(() => shutdown());

  test('balances work that is all at one end', async () => {
    const arrived = sharedInts();
    await new Arena({ maxConcurrency: 2 }).execute(() => parallelFor(1000, tasks.meetAtEnd, arrived, 1000));
    expect(arrived[0]).toBe(2);
  });

  test('sends its arguments to each lane once', async () => {
    const arena = new Arena({ maxConcurrency: 4 });
    const range = { begin: 0, end: 50_000, grain: 1 };
    const lanes = (await arena.execute(() => parallelReduce(range, tasks.listNewcomers, tasks.concat, {}))).split(',');
    expect(lanes.length).toBeGreaterThan(1);
    expect(new Set(lanes).size).toBe(lanes.length);
  });

  test('runs in the current arena, else the default one, with the TaskLocals of its caller', () => {
    const where = () => wait(parallelReduce(1, tasks.describePlace, tasks.concat));
    expect(request.run('id', () => new Arena({ maxConcurrency: 7 }).execute(where))).toEqual([7, 'id']);
    expect(where()).toEqual([new Arena().maxConcurrency, undefined]);
  });

  test.each([
    ['a debug scheduler', () => new DebugScheduler({ seed: 1 })],
    ['one lane of its own', () => new Arena({ lanes: 1 })],
    ['three lanes of its own', () => new Arena({ lanes: 3 })],
    ['an arena with every slot reserved', () => new Arena({ maxConcurrency: 2, reservedSlots: 2 })],
  ])('works on %s', (_, make) => {
    const array = sharedCopy(Float64Array.from(times(9000, (i) => -i)));
    const texts = make().execute(() => {
      wait(parallelSort(array));
      return wait([tasks, native].map(({ spell, concat }) => parallelReduce(500, spell, concat)));
    });
    expect([array[0], ...texts]).toEqual([-8999, ...times(2, () => tasks.spell.fn(0, 500))]);
  });

  test.each([
    ['TypeScript', tasks.visit],
    ['native', native.visit],
  ])('with a %s body takes futures as arguments', async (_, visit) => {
    const visits = sharedInts(100);
    await parallelFor(100, visit, spawn(echo, visits));
    expect(new Set(visits)).toEqual(new Set([1]));
  });

  test('with a native body starts no lane, and keeps to limitParallelism', async () => {
    await shutdown();
    const limit = limitParallelism(1);
    const state = sharedInts(3);
    await new Arena({ maxConcurrency: 4 }).execute(() =>
      parallelFor({ begin: 0, end: 300, grain: 1 }, native.failAt, state, -1),
    );
    limit[Symbol.dispose]();
    expect([...state, stats().lanes]).toEqual([0, 300, 1, 0]);
  });

  test('that is stopped by force settles only when its bodies have stopped', async () => {
    const state = sharedInts();
    const controller = new AbortController();
    const loop = parallelFor(4, tasks.writeForEver.with({ signal: controller.signal, grace: 10 }), state);
    await reaches(state, 10);
    controller.abort();
    await expect(loop).rejects.toMatchObject({ name: 'AbortError' });
    const written = state[0];
    await spawn(importTask(module, 'node:timers/promises', 'setTimeout'), 20);
    expect(state[0]).toBe(written);
  });

  test('that is stopped by force spares the task that awaits it', async () => {
    const arena = new Arena({ maxConcurrency: 1 });
    await expect(arena.enqueue(tasks.awaitEndless, sharedInts())).rejects.toMatchObject({ name: 'AbortError' });
    await expect(arena.enqueue(tasks.mapHanging)).rejects.toMatchObject({ name: 'TimeoutError', itemIndex: 0 });
    await arena.close();
  });

  /** `start` begins a loop that writes to `state` for ever. Returns the loop's error. */
  async function failBesideNeighbour(start, options = { maxConcurrency: 1 }) {
    const arena = new Arena(options);
    const [state, goal] = [sharedInts(), sharedInts()];
    Atomics.store(goal, 0, options.lanes ? 150 : 2 ** 30);
    const neighbour = arena.enqueue(tasks.outlastWriter, state, goal);
    const error = await arena.execute(() => [start(state)])[0].catch((thrown) => thrown);
    const written = state[0];
    await arena.enqueue(importTask(module, 'node:timers/promises', 'setTimeout'), 20);
    Atomics.store(goal, 0, 0);
    expect([state[0], await neighbour]).toEqual([written, 'unharmed']);
    await arena.close();
    return error;
  }

  test.each([
    ['range', (state) => parallelFor(1, tasks.writeForEver.with({ grace: 5 }), state)],
    ['map whose call has a child', (state) => parallelMap([state], tasks.writeByChild.with({ grace: 5 }))],
    ['map whose memory is module state', () => parallelMap([0], tasks.writeToKept.with({ grace: 5 }))],
  ])('over a %s that shares its lane is not abandoned by cancel() while it writes', async (_, start) => {
    const startAndCancel = (state) => {
      const loop = start(state);
      void reaches(state).then(() => loop.cancel());
      return loop;
    };
    expect((await failBesideNeighbour(startAndCancel, { lanes: 1, restart: true })).name).toBe('AbortError');
  });

  const limits = { timeout: 5, grace: 5 };
  test.each([
    ['range', (state) => parallelFor(1, tasks.writeForEver.with(limits), state), undefined],
    ['map', (state) => parallelMap([state], tasks.writeItemForEver.with(limits)), 0],
    ['map with a partial', (state) => parallelMap([0], partial(tasks.writeItemForEver, state).with(limits)), 0],
    ['stream', (state) => parallelStream([state], tasks.writeItemForEver.with(limits)).next(), 0],
  ])('over a %s fails only once a call that has timed out beside another task has stopped', async (_, start, index) => {
    const error = await failBesideNeighbour(start);
    expect([error.name, error.itemIndex]).toEqual(['TimeoutError', index]);
  });

  function sent(value) {
    const channel = new Channel(1);
    void channel.send(value);
    return channel;
  }

  test.each([
    [
      'range whose memory comes by a channel',
      (state, options) => parallelFor(1, tasks.writeToReceived.with(options), sent(state)),
    ],
    ['map whose call has a child', (state, options) => parallelMap([state], tasks.writeByChild.with(options))],
    [
      'stream whose item has a child',
      (state, options) => parallelStream([state], tasks.writeByChild.with(options)).next(),
    ],
  ])('over a %s is cancelled only once the writing has stopped', async (_, start) => {
    const error = await failBesideNeighbour((state) => {
      const controller = new AbortController();
      void reaches(state).then(() => controller.abort());
      // The timeout only makes each call a task of its own.
      return start(state, { timeout: 600_000, grace: 5, signal: controller.signal });
    });
    expect(error.name).toBe('AbortError');
  });

  test('fails if a lane dies under it', async () => {
    await expect(parallelFor(100, tasks.exitAt)).rejects.toThrow('process.exit(1)');
  });

  test('that sorts leaves the array whole when it is cancelled', async () => {
    const array = sharedCopy(new Float64Array(1e6).map((_, i) => (i * 7919) % 1e6));
    const sorting = parallelSort(array);
    while (stats().running === 0 && sorting.state === 'pending');
    sorting.cancel();
    await sorting.catch(() => {});
    expect(
      array
        .slice()
        .sort()
        .every((value, i) => value === i),
    ).toBe(true);
  });

  test.each([-1, 1.5, NaN, Infinity, { begin: 2, end: 1 }, { begin: -1, end: 1 }, { begin: 0, end: 4, grain: 0 }])(
    'refuses the range %j',
    (range) => {
      expect(() => parallelFor(range, tasks.spell)).toThrow(RangeError);
      expect(() => parallelReduce(range, native.spell, native.concat)).toThrow(RangeError);
    },
  );

  test('refuses arrays that native code cannot be given', async () => {
    const [plain, keys] = [new Int32Array(4), sharedInts(4)];
    await expect(parallelFor(4, native.visit, plain)).rejects.toThrow('sharedCopy');
    expect(() => parallelSort(plain)).toThrow('sharedCopy');
    expect(() => parallelSort(keys, plain)).toThrow('carried array');
    expect(() => parallelSort(keys, sharedInts(3))).toThrow('one for each key');
    expect(() => parallelSort(keys.subarray(0, 2), keys.subarray(1, 3))).toThrow('overlap');
  });

  test('refuses a body that takes one index', async () => {
    const visits = sharedInts();
    expect(() => parallelFor(4, tasks.takesIndex, visits)).toThrow('takes one index');
    expect(() => parallelFor(4, tasks.double)).toThrow(TypeError);
    expect(() => parallelFor(4, native.double)).toThrow('takes one index');
    expect(() => parallelFor(4, native.visit)).toThrow('takes 3 arguments');
    await expect(parallelFor(4, importTask(module, 'node:path', 'dirname'))).rejects.toThrow('takes one index');
    await parallelFor(4, tasks.hasDefault, visits, 2);
    expect(visits[0]).toBe(8);
  });
});
