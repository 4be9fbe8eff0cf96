import { readFileSync } from 'node:fs';
import { Channel, TimeoutError, sharedCopy, sleep, spawn, stats, topology, transfer, wait } from 'green-arena';
import { Account, Money, Overdrawn, withdraw } from '../src/classes';
import { echo, refuse } from '../src/tasks';

const LARGE = 5000;

function thrownBy(fn: () => unknown): Error {
  try {
    fn();
  } catch (error) {
    return error as Error;
  }
  throw new Error('it did not throw');
}

test.each([
  ['objects and arrays', { list: [1, { deep: [null, undefined] }], text: 'é' }],
  ['collections', [new Map([[{ key: 1 }, new Set([2n])]])]],
  ['dates and patterns', [new Date(5), /a/gu]],
  ['boxed values', [Object(1), Object('s')]],
  ['a Buffer', Buffer.from('abc')],
  ['small views', [new Uint8Array([1]), new Float64Array([0.5]), new DataView(new ArrayBuffer(2))]],
  ['large views', [new Uint8Array(LARGE), new Float64Array(LARGE), Buffer.alloc(LARGE)]],
  ['buffers', [new ArrayBuffer(8), new ArrayBuffer(LARGE), new Float64Array(2).buffer.byteLength]],
  ['shared memory', [new SharedArrayBuffer(8), new Int32Array(new SharedArrayBuffer(8))]],
  ['errors', [new TypeError('a', { cause: new Error('b') }), new AggregateError([new RangeError('c')], 'd')]],
])('%s come back strictly equal', async (_, value) => {
  expect(await spawn(echo, value)).toStrictEqual(value);
});

test("instances of copyable classes are the test's own, and so is a URL", async () => {
  const account = (await spawn(withdraw, new Account(new Money(7)), new Money(2))) as Account;
  expect([account instanceof Account, account.balance.cents]).toEqual([true, 5]);
  expect(await spawn(withdraw, account, new Money(6))).toBeInstanceOf(Overdrawn);
  expect(await spawn(echo, new URL('https://example.com/'))).toBeInstanceOf(URL);
});

test('memory keeps its class', async () => {
  const shared = (await spawn(echo, sharedCopy(new Int32Array([1])))) as Int32Array;
  expect(shared).toBeInstanceOf(Int32Array);
  expect(shared.buffer).toBeInstanceOf(SharedArrayBuffer);
  const moved = new Float64Array([1, 2]);
  expect(await spawn(echo, transfer(moved, [moved.buffer]))).toStrictEqual(new Float64Array([1, 2]));
  expect(moved.length).toBe(0);
});

test("values that Node made come back as the test's own", async () => {
  expect(await spawn(echo, structuredClone({ list: [new Map([[1, new Date(2)]])] }))).toStrictEqual({
    list: [new Map([[1, new Date(2)]])],
  });
  const error = await spawn(
    echo,
    thrownBy(() => readFileSync('missing')),
  );
  expect(error).toBeInstanceOf(Error);
  expect(error).toMatchObject({ code: 'ENOENT' });
});

test("a task's error has its class, fields, cause and line", async () => {
  const error = await spawn(refuse).catch((error) => error);
  expect(error).toBeInstanceOf(RangeError);
  expect(error.cause).toBeInstanceOf(TypeError);
  expect(error.code).toBe('REFUSED');
  expect(error.stack).toContain('tasks.ts:14:');
});

test("the library's own values and errors are the test's", async () => {
  for (const value of [stats(), topology()]) expect(value).toStrictEqual(JSON.parse(JSON.stringify(value)));
  const channel = new Channel<object>(1);
  wait(channel.send({ list: [] }));
  expect(await channel.recv()).toStrictEqual({ list: [] });
  const nap = sleep(100_000);
  expect(() => wait(nap, { timeout: 1 })).toThrow(TimeoutError);
  expect(() => spawn(echo, () => 1)).toThrow(TypeError);
});
