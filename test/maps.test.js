const { PassThrough, Readable } = require('node:stream');
const { pipeline } = require('node:stream/promises');
const { setImmediate } = require('node:timers/promises');
const fc = require('fast-check');
const {
  Arena,
  loadNative,
  parallelMap,
  parallelStream,
  partial,
  shutdown,
  spawn,
  stats,
  transfer,
  wait,
} = require('green-arena');
const { compile } = require('./support/libraries');
const portrait = require('./support/portrait');
const { describeSchedulers, reaches, sharedInts, times } = require('./support/schedulers');
const { echo, echoLater, meet } = require('./tasks/basic');
const { loop } = require('./tasks/endless');
const tasks = require('./tasks/loops');
const { raise, returnFunction } = require('./tasks/values');

const native = loadNative(compile('loops.c'));
const SEED = { seed: 20270104, numRuns: 20 };
const upTo = (length) => times(length, (i) => i);

async function collect(results) {
  const all = [];
  for await (const result of results) all.push(result);
  return all;
}

describeSchedulers(({ slots, within }) => {
  test.each([
    ['synchronous', tasks.double],
    ['async', tasks.doubleAsync],
    ['promise-returning', tasks.doubleByPromise],
    ['native', native.double],
  ])('maps and streams of a %s task keep their order', async (_, double) => {
    const check = async (length, window) => {
      const expected = times(length, (i) => 2 * i);
      expect(await within(() => parallelMap(upTo(length), double, { window }))).toEqual(expected);
      expect(await collect(within(() => parallelStream(upTo(length), double, { window })))).toEqual(expected);
    };
    const windows = fc.option(fc.integer({ min: 1, max: 300 }), { nil: undefined });
    await fc.assert(fc.asyncProperty(fc.oneof(fc.nat(5), fc.nat(600)), windows, check), { ...SEED, numRuns: 10 });
  });

  test('a few long items use every slot', async () => {
    const lanes = await within(() =>
      parallelMap(
        times(slots, () => slots),
        partial(meet, sharedInts()),
      ),
    );
    expect(new Set(lanes).size).toBe(slots);
  });

  test.each([1, 5, undefined])('a window of %p bounds the async items in flight, and is used', async (window) => {
    const state = sharedInts(2);
    const full = window ?? 16;
    expect(await within(() => parallelMap(upTo(600), partial(partial(tasks.crowd, state), full), { window }))).toEqual(
      upTo(600),
    );
    expect(state[1]).toBeLessThanOrEqual(window ?? 128);
    expect(state[1]).toBeGreaterThanOrEqual(full);
  });

  test("the first error stops a map, and names the item's index", async () => {
    const state = sharedInts(2);
    const items = times(100_000, (i) => (i === 17 ? 'bad' : 'good'));
    const error = await within(() => parallelMap(items, partial(tasks.failItem, state))).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(RangeError);
    expect(error).toMatchObject({ message: 'bad index (item at index 17)', itemIndex: 17, code: 'E_BAD' });
    expect([state[0], state[1] < items.length / 4]).toEqual([0, true]);
  });
});

describe('parallelMap', () => {
  afterAll(() => shutdown());

  test('copies any items and results as a task does', () => {
    const anything = fc.anything({
      withMap: true,
      withSet: true,
      withTypedArray: true,
      withDate: true,
      withBigInt: true,
    });
    const check = (items) => {
      expect(wait(parallelMap(items, echo)).map(portrait)).toEqual(
        items.map((item) => portrait(structuredClone(item))),
      );
    };
    fc.assert(fc.property(fc.array(anything, { maxLength: 300, size: 'max' }), check), SEED);
    const large = ['small', 'é'.repeat(1e6), Buffer.alloc(1e6, 1), 1];
    expect(wait(parallelMap(new Set(large), echo)).map(String)).toEqual(large.map(String));
  });

  test('batches cheap items, and each is still a copy of its own', async () => {
    const { completed } = stats();
    const item = { count: 0 };
    const results = await parallelMap(Array(100_000).fill(item), tasks.throughScratch);
    expect([new Set(results).size, results.filter(({ value }) => value !== 0)]).toEqual([100_000, []]);
    expect(stats().completed - completed).toBeLessThan(10_000);
  });

  test('moves what is marked, unless the call is refused', async () => {
    const [a, b] = times(2, (i) => new Uint8Array(10_000).fill(i));
    const marked = () => [a, b].map((bytes) => transfer(bytes, [bytes.buffer]));
    expect(() => parallelMap([...marked(), () => {}], echo)).toThrow(/^items\[2\] of .* is a function/);
    expect(a.length).toBe(10_000);
    const results = await parallelMap(marked(), tasks.moveBack);
    expect([a.length, b.length, ...results.map((bytes) => bytes[9999])]).toEqual([0, 0, 0, 1]);
  });

  test('gives an array to a task that depends on it, and to its caller too', async () => {
    const map = parallelMap([1, 2], tasks.double);
    expect(await Promise.all([spawn(echo, map), map])).toEqual([
      [2, 4],
      [2, 4],
    ]);
  });

  test('names the item for a timeout, a thrown value and a result that cannot be copied', async () => {
    const timedOut = parallelMap([sharedInts()], loop.with({ timeout: 10 }));
    await expect(timedOut).rejects.toMatchObject({ name: 'TimeoutError', itemIndex: 0 });
    await expect(parallelMap(['text'], raise)).rejects.toMatchObject({ cause: 'text', itemIndex: 0 });
    await expect(parallelMap([0], returnFunction)).rejects.toThrow('results[0].list[1]');
  });

  test.each([
    ['awaits', (future) => future],
    ['blocks', wait],
  ])('reports progress while its caller %s', async (_, finish) => {
    const gate = sharedInts();
    const reports = [];
    const onProgress = (done, total) => {
      reports.push([done, total]);
      // The first item ends only once the others have been reported.
      Atomics.store(gate, 0, 1);
    };
    await finish(parallelMap(upTo(50), partial(tasks.afterGate, gate), { onProgress }));
    expect([reports.length > 1, reports.at(-1)]).toEqual([true, [50, 50]]);
    expect(reports.every(([done], i) => i === 0 || done > reports[i - 1][0])).toBe(true);
  });

  test('is cancelled by its signal, and by an error of onProgress', async () => {
    const state = sharedInts(2);
    const controller = new AbortController();
    const slow = partial(tasks.failItem, state);
    const map = parallelMap(upTo(100_000), slow, { signal: controller.signal });
    await reaches(state, 5, 1);
    controller.abort('enough');
    await expect(map).rejects.toMatchObject({ name: 'AbortError', cause: 'enough' });
    const onProgress = () => raise.fn('broken bar');
    await expect(parallelMap(upTo(100_000), slow, { onProgress })).rejects.toMatchObject({ cause: 'broken bar' });
    expect(state[0]).toBe(0);
  });

  test('refuses bad input', () => {
    expect(() => parallelMap(5, echo)).toThrow('iterable');
    expect(() => parallelMap([], echo.fn)).toThrow('is not a task');
    expect(() => parallelMap([], echo, { window: 0 })).toThrow(RangeError);
    expect(() => parallelStream(null, echo)).toThrow('iterable');
  });
});

describe('parallelStream', () => {
  afterAll(() => shutdown());

  test('closes a source that it has not begun to read', async () => {
    const [aborted, returned] = times(2, () => new PassThrough());
    await expect(collect(parallelStream(aborted, echo, { signal: AbortSignal.abort() }))).rejects.toThrow('cancelled');
    await parallelStream(returned, echo)[Symbol.asyncIterator]().return();
    expect([aborted.destroyed, returned.destroyed]).toEqual([true, true]);
  });

  function* counting(log) {
    try {
      for (;;) yield log.read++;
    } finally {
      log.closed = true;
    }
  }

  test.each([
    ['synchronous', counting],
    [
      'async',
      async function* (log) {
        yield* counting(log);
      },
    ],
  ])('reads a %s source no further than its window, and closes it', async (_, makeSource) => {
    const log = { read: 0, closed: false };
    let mostAhead = 0;
    for await (const item of parallelStream(makeSource(log), echo, { window: 4 })) {
      await setImmediate();
      mostAhead = Math.max(mostAhead, log.read - item);
      if (item === 100) break;
    }
    expect([mostAhead, log.closed]).toEqual([4, true]);
  });

  test('gives results while its source is quiet, and destroys it when the consumer stops', async () => {
    const source = new PassThrough({ objectMode: true });
    source.write(21);
    for await (const result of parallelStream(source, tasks.double)) if (result === 42) break;
    expect(source.destroyed).toBe(true);
  });

  test('without order is not held up by a slow item', async () => {
    const gate = sharedInts();
    const seen = [];
    for await (const item of parallelStream(upTo(30), partial(tasks.afterGate, gate), { ordered: false })) {
      if (seen.push(item) === 29) Atomics.store(gate, 0, 1);
    }
    expect([seen.length, seen.at(-1)]).toEqual([30, 0]);
  });

  test('gives the results before a failure, of a task or of the source', async () => {
    const failing = function* () {
      yield* ['a', 'b'];
      throw new Error('source');
    };
    const cases = [
      [parallelStream(['a', 'b', 'bad', 'c'], partial(tasks.failItem, sharedInts(2))), 'bad index (item at index 2)'],
      [parallelStream(failing(), echoLater), 'source'],
      [parallelStream(['a', 'b', () => {}], echoLater), 'index 2'],
    ];
    for (const [results, message] of cases) {
      const seen = [];
      await expect(async () => {
        for await (const result of results) seen.push(result);
      }).rejects.toThrow(message);
      expect(seen).toHaveLength(2);
    }
  });

  test('stops at its signal', async () => {
    const log = { read: 0, closed: false };
    const results = collect(parallelStream(counting(log), echoLater, { signal: AbortSignal.timeout(30) }));
    await expect(results).rejects.toMatchObject({ name: 'AbortError' });
    expect(log.closed).toBe(true);
  });

  test('fits pipeline, and stays in the arena that it was made in', async () => {
    const arena = new Arena({ maxConcurrency: 5 });
    const stage = (source) => arena.execute(() => parallelStream(source, tasks.describePlace));
    expect(await pipeline(Readable.from(upTo(40)), stage, collect)).toEqual(times(40, () => [5, undefined]));
  });
});
