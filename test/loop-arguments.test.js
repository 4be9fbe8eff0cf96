// A loop's arguments are copies. A body may read them, and a change is an error.
const { parallelFind, parallelFor, parallelReduce, partial, sharedCopy, spawn } = require('green-arena');
const { describeSchedulers } = require('./support/schedulers');
const { echo } = require('./tasks/basic');
const tasks = require('./tasks/sharing');

function makeArgument() {
  const value = {
    list: [0, 0],
    holes: Array(9),
    deep: { inner: { count: 0 } },
    map: new Map([
      ['a', 1],
      ['b', []],
    ]),
    set: new Set(),
    date: new Date(0),
    bytes: new Uint8Array(5000),
    buffer: new ArrayBuffer(1),
    url: new URL('file:///a'),
  };
  return Object.assign(value, { self: value });
}

const refusal = { code: 'ERR_NOT_SHARED', message: expect.stringMatching(/argument out \(args\[2\].*sharedCopy/) };

describeSchedulers(({ within }) => {
  test.each(tasks.changeNames)('a change of any one call is found: %s', async (how) => {
    for (const at of [0, 500, 999]) {
      await expect(within(() => parallelFor(1000, tasks.change, how, at, makeArgument()))).rejects.toMatchObject(
        refusal,
      );
    }
    await within(() => parallelFor(1000, tasks.change, how, -1, makeArgument()));
  });

  test.each([
    ['an async body', (...args) => parallelFor(100, tasks.changeLater, ...args)],
    ['a timed body', (...args) => parallelFor(100, tasks.change.with({ timeout: 60_000 }), ...args)],
    ['a timed async body', (...args) => parallelFor(100, tasks.changeLater.with({ timeout: 60_000 }), ...args)],
    ['a reduction', (...args) => parallelReduce(100, tasks.change, echo, ...args)],
    ['a search', (...args) => parallelFind(100, tasks.change, ...args)],
    ['the value of a future', (how, at, out) => parallelFor(100, tasks.change, how, at, spawn(echo, out))],
  ])('and so with %s', async (_, loop) => {
    await expect(within(() => loop('push', 70, makeArgument()))).rejects.toMatchObject(refusal);
    await within(() => loop('push', -1, makeArgument()));
  });

  test('a typed array that is not shared may be read, also from partial', async () => {
    const [out, kernel] = [sharedCopy(new Float64Array(4)), { weights: Float64Array.of(1, 2) }];
    await within(() => parallelFor(2, tasks.weigh, out, kernel));
    await within(() => parallelFor({ begin: 2, end: 4 }, partial(tasks.weighBy, kernel), out));
    expect([...out]).toEqual([1, 2, 1, 2]);
    await expect(within(() => parallelFor(4, partial(tasks.scribble, kernel)))).rejects.toThrow(
      'kernel (from partial())',
    );
  });

  test("the rest of a value of partial is the lane's to keep", async () => {
    const body = partial(tasks.memoize, new Map([['kernel', new Uint8Array(1)]]));
    for (let i = 0; i < 9; i++) expect(await within(() => parallelFor(4, body))).toBeUndefined();
  });

  test('a combine that changes an argument which the body has returned is right or refused', async () => {
    const range = { begin: 0, end: 7, grain: 1 };
    const sum = within(() => parallelReduce(range, tasks.oneOrZero, tasks.addInto, { n: 0 }));
    expect([1, 'ERR_NOT_SHARED']).toContain(
      await sum.then(
        ({ n }) => n,
        ({ code }) => code,
      ),
    );
  });
});
