const { inspect } = require('node:util');
const fc = require('fast-check');
const { Channel, SharedMap, SharedSet, shutdown, spawn, transfer } = require('green-arena');
const { printed, runProgram } = require('./support/programs');
const { describeSchedulers, reaches, sharedInts, times } = require('./support/schedulers');
const { echo } = require('./tasks/basic');
const tasks = require('./tasks/sharing');

const SEED = { seed: 20270105, numRuns: 60 };

const anyKey = fc.oneof(
  fc.constantFrom('', '1', 1, 1n, 0, -0, 0n, NaN, -1n, -(2n ** 80n), '-1', 'a\0', 'é', '\ud800', '\u0161', 'a\u0001'),
  fc.nat(300),
  fc.double(),
  fc.string({ unit: 'binary', maxLength: 3 }),
  // On each side of the lengths at which a key leaves its entry, and the stack.
  fc.tuple(fc.constantFrom('a', '€'), fc.constantFrom(9, 10, 18, 19, 255, 256, 2000)).map(([c, n]) => c.repeat(n)),
);
const anyValue = fc.oneof(fc.double(), fc.constantFrom(undefined, null, 'text', 'x'.repeat(500), { a: [1] }, 5n));
const operationsOn = (...methods) =>
  fc.array(fc.tuple(fc.constantFrom(...times(15, () => methods).flat(), 'clear'), anyKey, anyValue), {
    maxLength: 400,
    size: 'max',
  });

describe('a seeded comparison', () => {
  test('SharedMap does what a Map does', () => {
    const check = (operations) => {
      const [ours, theirs] = [new SharedMap(), new Map()];
      for (const [method, key, value] of operations) {
        if (method === 'update') {
          const change = (old) => (old === undefined ? value : String(old).length);
          expect(ours.update(key, change)).toEqual(theirs.set(key, change(theirs.get(key))).get(key));
          continue;
        }
        const [result, expected] = [ours, theirs].map((map) => map[method](key, value));
        expect([result, ours.size]).toEqual([expected === theirs ? ours : expected, theirs.size]);
      }
      expect([new Map(ours), [...ours.values()].length]).toEqual([theirs, theirs.size]);
      expect(new Set(ours.keys())).toEqual(new Set(theirs.keys()));
    };
    fc.assert(fc.property(operationsOn('set', 'set', 'get', 'has', 'delete', 'update'), check), SEED);
  });

  test('SharedSet does what a Set does', () => {
    const check = (operations) => {
      const [ours, theirs] = [new SharedSet(), new Set()];
      for (const [method, key] of operations) {
        const expected = method === 'insert' ? theirs.size < theirs.add(key).size : theirs[method](key);
        expect([ours[method](key), ours.size]).toEqual([expected, theirs.size]);
      }
      expect([new Set(ours), [...ours].length]).toEqual([theirs, theirs.size]);
    };
    fc.assert(fc.property(operationsOn('insert', 'insert', 'has', 'delete'), check), SEED);
  });
});

/** Whether the calls on one key can be put in an order that agrees with their results and their times. */
function isLinear(calls, value) {
  const soonestEnd = Math.min(...calls.map(({ ended }) => ended));
  const explains = (call) => {
    const [result, next] = {
      get: [value, value],
      set: [undefined, call.argument],
      delete: [value !== undefined, undefined],
      add: times(2, () => (value ?? 0) + call.argument),
      update: times(2, () => (value ?? 1) * call.argument),
    }[call.method];
    return result === call.result && isLinear(calls.toSpliced(calls.indexOf(call), 1), next);
  };
  return calls.length === 0 || calls.some((call) => call.began < soonestEnd && explains(call));
}

test('the check of histories refuses a lost update and a stale read', () => {
  const add = { method: 'add', argument: 1, result: 1 };
  expect(
    isLinear([
      { ...add, began: 0, ended: 2 },
      { ...add, began: 1, ended: 3 },
    ]),
  ).toBe(false);
  expect(
    isLinear([
      { ...add, began: 0, ended: 1 },
      { method: 'get', began: 2, ended: 3 },
    ]),
  ).toBe(false);
});

describeSchedulers(({ slots, start }) => {
  test('of the tasks that contend, each is told something else', async () => {
    const [rounds, arrived, set] = [3000, sharedInts(), new SharedSet()];
    const map = new SharedMap(times(rounds, (i) => [i, i]));
    const told = await Promise.all(times(slots, () => start(tasks.contend, arrived, slots, map, set, rounds)));
    const all = (name) => told.flatMap((each) => each[name]).sort((a, b) => a - b);
    expect([all('sums'), all('lengths')]).toEqual(times(2, () => times(rounds * slots, (i) => i + 1)));
    expect([all('inserted'), all('deleted')]).toEqual(times(2, () => times(rounds, (i) => i)));
  });

  test('concurrent histories are those of atomic calls', async () => {
    const [parties, keys, arrived, clock, map] = [Math.min(slots, 2), 300, sharedInts(), sharedInts(), new SharedMap()];
    const operation = fc.tuple(
      fc.constantFrom('get', 'set', 'delete', 'add', 'update'),
      fc.integer({ min: 2, max: 9 }),
    );
    const plans = fc.sample(fc.array(operation, { minLength: 6, maxLength: 6 }), { ...SEED, numRuns: parties * keys });
    const histories = await Promise.all(
      times(parties, () => start(tasks.perform, arrived, parties, clock, map, plans.splice(0, keys))),
    );
    expect(times(keys, (key) => histories.flatMap((calls) => calls[key])).filter((calls) => !isLinear(calls))).toEqual(
      [],
    );
  });

  test('iteration beside writers gives each entry that stays exactly once', async () => {
    const [map, state] = [new SharedMap(times(1000, (i) => [i, `value ${i}`])), sharedInts(2)];
    const writer = start(tasks.churn, map, state, 30_000);
    await reaches(state, 1, 1);
    while (Atomics.load(state, 1) < 4) {
      const keys = [...map].map(([key]) => key);
      expect([keys.filter((key) => typeof key === 'number').length, new Set(keys).size]).toEqual([1000, keys.length]);
    }
    Atomics.store(state, 0, 1);
    await writer;
    expect(map.size).toBe(1000);
  });

  test('size is that of one moment', async () => {
    const [set, state, sizes] = [new SharedSet([0]), sharedInts(2), new Set()];
    const writer = start(tasks.hop, set, state);
    await reaches(state, 1, 1);
    while (Atomics.load(state, 1) < 100_000) sizes.add(set.size);
    Atomics.store(state, 0, 1);
    await writer;
    expect([...sizes].filter((size) => size !== 1 && size !== 2)).toEqual([]);
  });
});

describe('a shared map', () => {
  afterAll(() => shutdown());

  test('travels by reference, from and to any kind of task', async () => {
    const map = await spawn(tasks.makeMap, [['a', 1]]);
    expect(await spawn(tasks.callAsync, map, 'add', 'a', 2)).toBe(3);
    expect(await spawn(echo, map)).toBe(map);
    const set = new SharedSet();
    await spawn(tasks.call, map, 'set', 'set', set);
    expect(map.get('set')).toBe(set);
  });

  test.each([10, 5000, 3e6])('copies a value of %i bytes in and out', (size) => {
    const [value, map] = [{ bytes: Buffer.alloc(size, 1), text: 'x'.repeat(size) }, new SharedMap()];
    map.set('a', value);
    value.bytes[0] = map.get('a').bytes[0] = 2;
    expect([map.get('a').bytes[0], map.get('a').text.length]).toEqual([1, size]);
  });

  test('runs a change again if another writer came between, and keeps the value if it throws', () => {
    const [map, seen] = [new SharedMap([['a', ['first']]]), []];
    map.update('a', (value) => (seen.push(...value) === 1 && map.set('a', ['second']), ['third']));
    expect(() => map.update('a', () => () => {})).toThrow('a function');
    expect([...seen, ...map.get('a')]).toEqual(['first', 'second', 'third']);
  });

  test('says what is wrong with a call, and changes nothing', () => {
    const [map, bytes] = [new SharedMap([['name', 'text']]), new Uint8Array(8)];
    expect(() => map.set({}, transfer(bytes, [bytes.buffer]))).toThrow('a string, a number or a bigint');
    expect(() => map.add('name', 1)).toThrow("the value of 'name' must be a number");
    expect(() => map.add('count', '1')).toThrow('must be a number');
    expect(() => new SharedMap({ a: 1 })).toThrow('iterable');
    expect(() => new SharedMap(['ab'])).toThrow('a pair');
    expect([bytes.length, ...map]).toEqual([8, ['name', 'text']]);
  });

  test('shows its contents', () => {
    const map = new SharedMap([['a', { b: new SharedSet([1n]) }]]);
    expect(inspect(map)).toBe("SharedMap(1) { 'a' => { b: SharedSet(1) { 1n } } }");
    expect(inspect(map.set('a', map), { depth: null })).toBe("SharedMap(1) { 'a' => [Circular] }");
    expect(inspect(new SharedSet(times(1000, String)))).toMatch(/^SharedSet\(1000\) \{[^]*\} \.\.\. 900 more items$/);
    map.clear();
  });

  test('that holds a channel lets a failure end the wait for a task which could be waiting on that', async () => {
    await expect(spawn(tasks.waitForBoth, new SharedMap([['channel', new Channel()]]))).rejects.toThrow('no producer');
  });

  test.each([
    ['holds more than a Map can', 'many', '17000000 true'],
    ['reports that memory has run out, and stays whole', 'little memory', 'LimitError true'],
    ['may be the end of a long chain', 'chain', 'freed'],
  ])('%s', async (_, scenario, output) => {
    expect(await runProgram('tables.js', scenario, '--expose-gc')).toEqual(printed(`${output}\n`));
  });
});
