const fc = require('fast-check');
const { Arena, LimitError, TimeoutError, sharedCopy, shutdown, spawn, transfer, wait } = require('green-arena');
const { values } = require('./support/any-value');
const { runProgram } = require('./support/programs');
const portrait = require('./support/portrait');
const { add, echo } = require('./tasks/basic');
const tasks = require('./tasks/values');

afterAll(() => shutdown());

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

test('nesting works up to its limit, and is refused beyond', () => {
  const nest = (depth) => Array.from({ length: depth }).reduce((inner) => ({ inner }), 0);
  expect(JSON.stringify(roundTrip(nest(1000)))).toBe(JSON.stringify(nest(1000)));
  expect(() => spawn(echo, nest(1e6))).toThrow(LimitError);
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

  test.each([undefined, 'text', { code: 1 }])('a thrown %p arrives as it is', async (value) => {
    await expect(spawn(tasks.raise, value)).rejects.toEqual(value);
  });
});
