const {
  Arena,
  AsyncValue,
  DebugScheduler,
  importTask,
  init,
  limitParallelism,
  sharedCopy,
  shutdown,
  spawn,
  stats,
  task,
  transfer,
  wait,
} = require('green-arena');
const { add, echo } = require('./tasks/basic');
const { returnFunction } = require('./tasks/values');

afterEach(() => expect(wait(spawn(add, 1, 2))).toBe(3));
afterAll(() => shutdown());

const detached = new ArrayBuffer(8);
structuredClone(detached, { transfer: [detached] });

test.each([
  [{ a: { 'b c': [1, () => {}] } }, 'arguments[1].a["b c"][1] of "named" is a function'],
  [new Map([['key', Symbol()]]), 'arguments[1].values()[0] of "named" is a symbol'],
  [[new Map().keys()], 'arguments[1][0] of "named" is an instance of Map Iterator'],
  [new Set([1, new WeakMap()]), 'arguments[1].values()[1] of "named" is an instance of WeakMap'],
  [[Promise.resolve()], 'arguments[1][0] of "named" is an instance of Promise'],
  [{ proxy: new Proxy({}, {}) }, 'arguments[1].proxy of "named" is a Proxy'],
  [(function* () {})(), 'arguments[1] of "named" is an instance of Generator'],
  [{ detached }, 'arguments[1].detached of "named" is memory that has been transferred'],
])('a value that cannot be copied is named by where it sits (%#)', (value, message) => {
  expect(() => spawn(echo.with({ name: 'named' }), 0, value)).toThrow(message);
});

test('a result that cannot be copied fails its task', async () => {
  await expect(spawn(returnFunction)).rejects.toThrow(/^result\.list\[1\] of "values\.js:\d+:\d+" is a function/);
});

test('an undeclared function gets a TypeError that shows the fix', () => {
  const resize = () => {};
  expect(() => spawn(resize)).toThrow(TypeError);
  expect(() => spawn(resize)).toThrow('export const resize = task(import.meta,');
});

test.each([
  [
    () => new Arena({ maxConcurrency: 0 }),
    RangeError,
    'maxConcurrency of new Arena() must be a whole number from 1 to 1024, but is 0',
  ],
  [() => new Arena({ maxConcurrency: 1.5 }), RangeError, 'but is 1.5'],
  [() => new Arena({ maxConcurrency: '2' }), TypeError, "but is '2'"],
  [() => new Arena({ maxConcurency: 2 }), TypeError, "has no option 'maxConcurency'. Its options are maxConcurrency"],
  [() => new Arena(2), TypeError, 'must be an object'],
  [() => new Arena().execute(async () => {}), TypeError, 'a synchronous function'],
  [() => new Arena({ maxConcurrency: 2, reservedSlots: 3 }), RangeError, 'from 0 to 2, but is 3'],
  [() => new Arena({ priority: 'urgent' }), TypeError, "one of 'low', 'normal', 'high'"],
  [() => new Arena({ numaNode: 999 }), RangeError, /no numaNode 999|cannot be bound/],
  [() => new Arena({ coreType: 999 }), RangeError, /no coreType 999|cannot be bound/],
  [() => new Arena().observe({ onEntry() {} }), TypeError, 'is not a task'],
  [() => limitParallelism(0), RangeError, 'limitParallelism()'],
  [() => new DebugScheduler({ seed: 0.5 }), RangeError, 'seed'],
  [() => new AsyncValue({ f() {} }), TypeError, 'value.f of "new AsyncValue()" is a function'],
  [() => spawn(echo, [spawn(add, 1, 2)]), TypeError, 'pass a Future as an argument of its own'],
  [() => init({ workers: NaN }), RangeError, 'workers of init()'],
  [() => init({ idleTimeout: -1 }), RangeError, 'idleTimeout of init()'],
  [() => add.with({ detached: 1 }), TypeError, 'detached of with() must be a boolean'],
  [() => task({}, () => {}), TypeError, '`import.meta` in an ES module, `module` in CommonJS'],
  [() => task(module, 'add'), TypeError, 'must be a function'],
  [() => importTask(module), TypeError, 'specifier'],
  [() => wait(Promise.resolve()), TypeError, 'A Promise needs the event loop'],
  [() => wait([3]), TypeError, 'needs a Future, but got 3'],
  [() => wait([], { timeout: -1 }), RangeError, 'timeout of wait()'],
  [() => transfer(0, [new Uint8Array(1)]), TypeError, 'list the .buffer of a view'],
  [() => sharedCopy([1]), TypeError, 'a typed array'],
  [() => stats({}), TypeError, 'an Arena'],
  [() => init(), Error, 'already running'],
])('%s is refused', (call, errorClass, message) => {
  expect(call).toThrow(errorClass);
  expect(call).toThrow(message);
});
