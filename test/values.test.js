const { AssertionError } = require('node:assert');
const { createHash } = require('node:crypto');
const fc = require('fast-check');
const { Arena, TimeoutError, parallelMap, sharedCopy, shutdown, spawn, transfer, wait } = require('green-arena');
const { tables, values } = require('./support/any-value');
const { printed, runProgram } = require('./support/programs');
const portrait = require('./support/portrait');
const { add, echo } = require('./tasks/basic');
const tasks = require('./tasks/values');

afterAll(() => shutdown());

const mayGenerateCode = !process.execArgv.includes('--disallow-code-generation-from-strings');
const roundTrip = (value) => wait(spawn(echo, value));

test('values come back as structuredClone would return them', () => {
  const property = fc.property(values, (value) => {
    expect(portrait(roundTrip(value))).toBe(portrait(structuredClone(value)));
  });
  fc.assert(property, { seed: 1, numRuns: 1500 });
});

test("a value is the same whether a child ran on its parent's stack or elsewhere", () => {
  const arena = new Arena({ maxConcurrency: 1 });
  const property = fc.property(values, (value) => {
    const expected = portrait(structuredClone(value));
    expect(wait(arena.enqueue(tasks.viaChildren, value))).toEqual([
      { seen: expected, back: expected, inline: true },
      { seen: expected, back: expected, inline: false },
    ]);
  });
  wait(arena.enqueue(tasks.viaChildren, 'a function runs on a waiting stack once it has been seen to return'));
  fc.assert(property, { seed: 2, numRuns: 400 });
  expect(wait(arena.enqueue(tasks.copiesAtTheCall))).toEqual([1, { version: 2 }]);
});

test('a getter may delete and add keys of an object whose shape is known', () => {
  const make = () => ({
    get first() {
      delete this.second;
      this.added = 4;
      return 1;
    },
    second: 2,
    third: 3,
  });
  const copies = roundTrip(Array.from({ length: 50 }, make));
  expect(copies).toEqual(Array(50).fill({ first: 1, third: 3 }));
});

test('a getter may wait for a map that runs on its own stack', () => {
  const arena = new Arena({ maxConcurrency: 1 });
  wait(arena.enqueue(tasks.mapsInGetter));
  expect(wait(arena.enqueue(tasks.mapsInGetter))).toEqual({
    before: 'a',
    mapped: ['b', 2],
    after: 'c',
  });
});

test('a getter may start a task while its object is being copied', () => {
  const value = {
    before: 'a',
    get sum() {
      return wait(spawn(add, 1, 2));
    },
    after: 'b',
  };
  expect(roundTrip(value)).toEqual({ before: 'a', sum: 3, after: 'b' });
});

test('the holes of a sparse array take no memory', () => {
  const before = process.memoryUsage().heapUsed;
  const back = roundTrip(Object.assign([], { 30_000_000: 'last' }));
  expect(process.memoryUsage().heapUsed - before).toBeLessThan(2 ** 25);
  expect([back.length, Object.entries(back)]).toEqual([30_000_001, [['30000000', 'last']]]);
});

test('large values arrive whole', () => {
  const value = {
    text: 'é'.repeat(5e6),
    rows: Array.from({ length: 1e5 }, (_, id) => ({ id })),
    bytes: Buffer.alloc(2e7, 1),
  };
  const copy = roundTrip(value);
  expect([copy.text === value.text, copy.rows.length, copy.rows[99_999].id, copy.bytes.equals(value.bytes)]).toEqual([
    true,
    1e5,
    99_999,
    true,
  ]);
});

test.each([
  ['a gigabyte in a Buffer', 'true\n'],
  ['a gigabyte in strings', 'true\n'],
  ['more than the limit', 'LimitError 3\n'],
  ['a small view', 'true\n'],
])('sizes: %s', async (scenario, stdout) => {
  expect(await runProgram('sizes.js', scenario)).toMatchObject({ stdout, stderr: '' });
});

describe('depth', () => {
  const LINKS = 50_000;
  const chainOf = (link, end) => Array.from({ length: LINKS }).reduce(link, end);

  test.each([
    ['objects', (next) => ({ name: 'link', next }), ({ next }) => next],
    ['arrays', (next) => ['link', next], ([, next]) => next],
    ['keys of maps', (next) => new Map([[next, 1]]).set('last', 2), (map) => map.keys().next().value],
    ['sets', (next) => new Set([next, 'last']), (set) => set.values().next().value],
    [
      'causes',
      (cause) => Object.defineProperty(Object.create(Error.prototype), 'cause', { value: cause }),
      ({ cause }) => cause,
    ],
  ])('a long chain of %s crosses, with its end shared', (_, link, follow) => {
    const end = { bytes: Buffer.from('end') };
    const copy = roundTrip({ chain: chainOf(link, end), end });
    let node = copy.chain;
    for (let i = 0; i < LINKS; i++) node = follow(node);
    expect([node === copy.end, String(node.bytes)]).toEqual([true, 'end']);
  });

  test('a ring crosses as each of two arguments, and as an item of a map', async () => {
    const end = {};
    const ring = (end.next = chainOf((next) => ({ next }), end));
    expect(await spawn(tasks.ringLengths, ring, ring.next)).toEqual([LINKS + 1, LINKS + 1]);
    expect(await parallelMap([ring, ring], tasks.ringLengths)).toEqual([[LINKS + 1], [LINKS + 1]]);
  });

  test('a refusal far down names the way to it', () => {
    const value = { first: chainOf((next) => ({ next }), 0), second: chainOf((next) => ({ next }), Symbol()) };
    expect(() => spawn(echo, value)).toThrow(/^arguments\[0\]\.second(\.next){10}… of .* is a symbol/);
  });
});

describe('shapes', () => {
  test('tables come back as structuredClone would return them, and no key becomes code', () => {
    const sources = [];
    const Original = Function;
    globalThis.Function = new Proxy(Original, {
      construct: (target, args) => (sources.push(args.at(-1)), new target(...args)),
    });
    try {
      const property = fc.property(tables, (table) => {
        expect(portrait(roundTrip(table))).toBe(portrait(structuredClone(table)));
      });
      fc.assert(property, { seed: 3, numRuns: 200 });
    } finally {
      globalThis.Function = Original;
    }
    expect(sources.length > 20).toBe(mayGenerateCode);
    // What differs between shapes is the number of statements.
    const words = new Set(sources.flatMap((source) => source.replace(/\d+/g, '').match(/\w+/g)));
    expect(words.size).toBeLessThan(30);
  });

  test('a field of an error that is left out takes its shapes and its text with it', () => {
    const rows = () =>
      Array.from({ length: 500 }, (_, id) => ({ id, kind: `kind ${id % 7}`, label: `row number ${id}` }));
    const error = Object.assign(new Error('partly'), { lost: [rows(), { other: 'text' }, () => {}], kept: rows() });
    const [before, copy, after] = roundTrip([rows().slice(0, 3), error, rows()]);
    expect([before, { ...copy }, after]).toEqual([rows().slice(0, 3), { kept: rows() }, rows()]);
  });

  test('an object in a field that is left out is still sent where it comes again', () => {
    const details = Array.from({ length: 100 }, (_, id) => ({ id }));
    const errors = details.map((detail) => Object.assign(new Error('partly'), { lost: [detail, () => {}], detail }));
    const copy = roundTrip({ errors, details });
    expect(copy.details).toEqual(details);
    expect(copy.errors.every(({ detail }, i) => detail === copy.details[i])).toBe(true);
  });

  test('a getter may send objects of the shape that is being copied', () => {
    const row = (id) => ({ id, text: `row ${id}` });
    const rows = Array.from({ length: 50 }, (_, id) => row(id));
    const asks = {
      get inner() {
        return roundTrip([{ other: 1 }, ...rows]).length;
      },
    };
    expect(roundTrip([rows, asks, row(50)])).toEqual([rows, { inner: 51 }, row(50)]);
  });

  test('a key that Object.prototype has been given is not copied', () => {
    const rows = Array.from({ length: 300 }, (_, id) => ({ id }));
    Object.prototype.polluted = 1;
    try {
      expect(roundTrip(rows).filter((row) => Object.keys(row).join() !== 'id')).toEqual([]);
    } finally {
      delete Object.prototype.polluted;
    }
  });

  test.each([10, 5000, 100_000])('a table of %i rows keeps its repeats, its text and its memory', (length) => {
    const rows = Array.from({ length }, (_, id) => ({ id, text: `the row with the number ${id}` }));
    const copy = roundTrip({ bytes: Buffer.from('first'), rows, again: rows.toReversed(), last: Int8Array.of(7) });
    expect(JSON.stringify(copy.rows)).toBe(JSON.stringify(rows));
    expect(copy.again.every((row, i) => row === copy.rows[length - 1 - i])).toBe(true);
    expect([String(copy.bytes), copy.last[0]]).toEqual(['first', 7]);
  });

  test.each(['endless shapes', 'one kept field'])('%s cost no lasting memory', async (scenario) => {
    expect(await runProgram('retention.js', scenario, '--expose-gc')).toEqual(printed('flat\n'));
  });
});

describe('platform objects', () => {
  test('a URL, a query and headers cross as themselves', () => {
    const url = new URL('https://user:secret@example.com:8080/é?q=1#top');
    const headers = new Headers([
      ['set-cookie', 'a=1, b'],
      ['set-cookie', 'c=2'],
      ['accept', '*/*'],
    ]);
    const copy = roundTrip({ url, again: url, query: new URLSearchParams('q=é&q=+&=%26'), headers });
    expect([copy.url instanceof URL, copy.url.href, copy.again === copy.url]).toEqual([true, url.href, true]);
    expect([copy.query instanceof URLSearchParams, ...copy.query]).toEqual([true, ['q', 'é'], ['q', ' '], ['', '&']]);
    expect([copy.headers.getSetCookie(), copy.headers.get('accept')]).toEqual([['a=1, b', 'c=2'], '*/*']);
  });

  function callSite() {
    const { prepareStackTrace } = Error;
    Error.prepareStackTrace = (_, sites) => sites[0];
    const site = new Error().stack;
    Error.prepareStackTrace = prepareStackTrace;
    return site;
  }

  test('a subclass that Node would copy as its ancestor is refused, if that loses state', () => {
    class Upload extends Blob {
      #name = 'upload';
      get name() {
        return this.#name;
      }
    }
    expect(() => spawn(echo, new Upload([]))).toThrow(/instance of Upload,.* would lose its private fields/);
    class Labelled extends Blob {
      label = 'upload';
    }
    expect(() => spawn(echo, new Labelled([]))).toThrow(/instance of Labelled,.* would lose its fields/);
  });

  test.each([
    ['Request', () => new Request('https://example.com/')],
    ['Response', () => new Response('body')],
    ['FormData', () => new FormData()],
    ['AbortController', () => new AbortController()],
    ['AbortSignal', () => new AbortController().signal],
    ['EventTarget', () => new EventTarget()],
    ['Event', () => new Event('click')],
    ['TextEncoder', () => new TextEncoder()],
    ['TextDecoder', () => new TextDecoder()],
    ['Hash', () => createHash('sha256')],
    ['NumberFormat', () => new Intl.NumberFormat()],
    ['WeakRef', () => new WeakRef(globalThis)],
    ['WeakMap', () => Object.assign(new WeakMap(), { label: 'with a field' })],
    ['Array Iterator', () => [].values()],
    ['Math', () => Math],
    ['CallSite', callSite],
  ])('%s would arrive empty, and is refused', (name, make) => {
    const message = expect.stringMatching(new RegExp(`^arguments\\[0\\]\\.inner .*${name}`));
    expect(() => spawn(echo, { inner: make() })).toThrow(
      expect.objectContaining({ code: 'ERR_NOT_COPYABLE', message }),
    );
  });

  test.each([Uint8Array, DataView])("a view that is out of its buffer's bounds is refused", (View) => {
    const buffer = new ArrayBuffer(16, { maxByteLength: 32 });
    const [outside, empty] = [new View(buffer, 8, 8), new View(buffer, 4, 0)];
    buffer.resize(4);
    expect(() => spawn(echo, outside)).toThrow("out of its buffer's bounds");
    expect(roundTrip(empty).byteOffset).toBe(4);
  });
});

test('a task that arrives as a value has its function', async () => {
  expect(await spawn(tasks.callPlainly, add, 1, 2)).toBe(3);
  expect(roundTrip(add.with({ timeout: 1000 })).fn).toBe(add.fn);
});

describe('memory', () => {
  test('a Buffer stays a Buffer, and a small view costs only its own bytes', () => {
    const copy = roundTrip([Buffer.from('pooled'), new Float64Array(1e6).fill(2).subarray(10, 12)]);
    expect([Buffer.isBuffer(copy[0]), copy[0].toString(), copy[0].buffer.byteLength]).toEqual([true, 'pooled', 6]);
    expect([...copy[1], copy[1].buffer.byteLength]).toEqual([2, 2, 16]);
  });

  test('views that overlap still overlap', () => {
    const { buffer } = new Uint8Array(1000);
    const [bytes, doubles] = roundTrip([new Uint8Array(buffer, 101, 20), new Float64Array(buffer, 104, 4)]);
    doubles[0] = -0;
    expect([bytes[10], bytes.buffer.byteLength]).toEqual([0x80, 40]);
  });

  test('a shared array is the same memory on every thread', () => {
    const original = Float64Array.of(1, 2, 3, 4);
    const shared = sharedCopy(original.subarray(1));
    wait(spawn(tasks.fill, shared.subarray(1), 9));
    expect([[...shared], [...original]]).toEqual([
      [2, 9, 9],
      [1, 2, 3, 4],
    ]);
    expect(sharedCopy(Buffer.from('text')).toString()).toBe('text');
  });

  test.each([0, 16, 1e6])('transfer moves a buffer of %i bytes, in arguments and in results', (size) => {
    const bytes = new Uint8Array(size).fill(7);
    const future = spawn(tasks.moveBack, transfer({ tail: bytes.subarray(size / 2) }, [bytes.buffer]));
    expect(bytes.length).toBe(0);
    const { tail } = wait(future);
    expect([tail.byteOffset, Buffer.from(tail.buffer).equals(Buffer.alloc(size, 7))]).toEqual([size / 2, true]);
    const arena = new Arena({ maxConcurrency: 1 });
    wait(arena.enqueue(tasks.giveAway, size));
    expect(wait(arena.enqueue(tasks.keptLength, size))).toEqual([size, 0]);
  });

  test("Node's Buffer pool is never moved", () => {
    const [pooled, neighbour] = [Buffer.from('pooled'), Buffer.from('neighbour')];
    expect(roundTrip(transfer(pooled, [pooled.buffer])).toString()).toBe('pooled');
    expect(`${pooled} ${neighbour}`).toBe('pooled neighbour');
  });

  test('a call that throws moves nothing, then or later', () => {
    const buffer = new ArrayBuffer(8);
    expect(() => spawn(add, () => {}, transfer(buffer, [buffer]))).toThrow(TypeError);
    expect(() => spawn(add, transfer(buffer, [buffer]), () => {})).toThrow(TypeError);
    roundTrip(buffer);
    expect(buffer.byteLength).toBe(8);
  });
});

describe('errors', () => {
  const thrownBack = (value) => spawn(tasks.raise, value).catch((error) => error);

  test('an error keeps its name, message, stack, cause and own fields', async () => {
    class HttpError extends TypeError {
      name = 'HttpError';
      status = 404;
      retry = () => {};
    }
    const original = new HttpError('missing', { cause: new AggregateError([new RangeError('inner')], 'all') });
    const copy = await thrownBack(original);
    expect(copy).toBeInstanceOf(TypeError);
    expect([copy.message, copy.stack.slice(0, original.stack.length), { ...copy }]).toEqual([
      'missing',
      original.stack,
      { name: 'HttpError', status: 404 },
    ]);
    expect(copy.cause).toBeInstanceOf(AggregateError);
    expect(copy.cause.errors[0]).toBeInstanceOf(RangeError);
  });

  test('a stack goes on with where the task was started, through every task that passed the error on', async () => {
    // In a process of its own, since a burst of tasks uses up what a thread may spend on this.
    const { stdout } = await runProgram('faults.js', 'origin');
    expect(stdout).toMatch(
      /^RangeError: deep\n +at .*basic\.js.*--- task "fail" was started ---\n[^\n]*basic\.js.*was started ---\n +at Object\.beginsIt /s,
    );
  });

  test("green-arena's and the platform's own classes are kept", async () => {
    expect(await thrownBack(new TimeoutError('late'))).toBeInstanceOf(TimeoutError);
    const copy = await thrownBack(new DOMException('stopped', 'AbortError'));
    expect([copy instanceof DOMException, copy.name, copy.message]).toEqual([true, 'AbortError', 'stopped']);
  });

  test.each([
    new WebAssembly.CompileError('compile'),
    new WebAssembly.LinkError('link'),
    new WebAssembly.RuntimeError('trap'),
    new AssertionError({ actual: 1, expected: 2, operator: '==' }),
    ...[globalThis.SuppressedError, WebAssembly.SuspendError, globalThis.QuotaExceededError].flatMap((Class) =>
      Class ? new Class() : [],
    ),
  ])('a $name keeps its class', async (error) => {
    const copy = await thrownBack(error);
    expect([Object.getPrototypeOf(copy) === Object.getPrototypeOf(error), copy.message]).toEqual([true, error.message]);
  });

  test("a class that has only a built-in one's name does not become it, and its getters arrive as fields", async () => {
    class RuntimeError extends Error {
      #status = 503;
      get status() {
        return this.#status;
      }
    }
    RuntimeError.prototype.name = 'RuntimeError';
    const copy = await thrownBack(new RuntimeError());
    expect([copy.constructor, copy.name, copy.status]).toEqual([Error, 'RuntimeError', 503]);
  });

  test.each([undefined, 'text', { code: 1 }])('a thrown %p arrives as it is', async (value) => {
    await expect(spawn(tasks.raise, value)).rejects.toEqual(value);
  });
});
