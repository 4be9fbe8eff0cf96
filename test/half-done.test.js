// An operation takes effect whole or not at all, and no wait outlasts the failure of what it was waiting for.
const {
  AsyncValue,
  Channel,
  Completer,
  DebugScheduler,
  select,
  shutdown,
  sleep,
  spawn,
  transfer,
  wait,
} = require('green-arena');
const { runProject } = require('./support/programs');
const { describeSchedulers, reaches, sharedInts } = require('./support/schedulers');
const { add, fail } = require('./tasks/basic');
const tasks = require('./tasks/half-done');

afterAll(() => shutdown());

describeSchedulers(({ start }) => {
  test.each(Object.entries(tasks.halfWriters))('a writer %s and throws publishes nothing', async (_, writer) => {
    const accounts = new AsyncValue({ from: 50, to: 50 });
    await expect(start(writer, accounts)).rejects.toThrow('half way');
    await expect(accounts.get()).rejects.toThrow('half way');
  });

  test.each(tasks.waits)("a child's failure ends a wait for %s", async (kind) => {
    await expect(start(tasks.waitBesideFailure, kind)).rejects.toThrow('no database');
    await expect(start(tasks.awaitBesideFailure, kind)).rejects.toThrow('no database');
  });
});

test('a write stands once its task has gone on to wait, and is the value at its disposal', async () => {
  const [value, gate] = [new AsyncValue('old'), new Completer()];
  const writer = spawn(tasks.writeThenWait, value, gate);
  while ((await value.get()) === 'old');
  gate.resolve();
  await expect(writer).rejects.toThrow('afterwards');
  expect(await value.get()).toBe('written');
});

test('a write stands once its task awaits something outside the library', async () => {
  const [value, flags] = [new AsyncValue('old'), sharedInts(2)];
  const writer = spawn(tasks.writeThenPoll, value, flags);
  await reaches(flags, 1, 1);
  expect(await value.get()).toBe('written');
  Atomics.store(flags, 0, 1);
  await writer;
});

test("the failure of a group that nobody joins ends its maker's wait", async () => {
  await expect(spawn(tasks.waitBesideFailedGroup)).rejects.toThrow('no database');
});

test("a child's failure ends a wait on a DebugScheduler too", () => {
  const run = () => wait(spawn(tasks.waitBesideFailure, 'a Completer'));
  expect(() => new DebugScheduler().execute(run)).toThrow('no database');
});

test("a parent that catches its child's failure can wait for the Completer again", async () => {
  expect(await spawn(tasks.recoverFromChild)).toBe('no database');
});

test('a failure that the parent is about to observe ends no other wait', async () => {
  expect(await spawn(tasks.settleAll)).toEqual([2, undefined, 'no database']);
  expect(await spawn(tasks.waitInOrder)).toEqual([1, 'no database']);
});

test("a handler on one child does not swallow another's failure", async () => {
  await expect(spawn(tasks.ignoreOneChild)).rejects.toThrow('no database');
});

test('outside tasks, a failure ends a blocking wait for a Completer', () => {
  void spawn(fail, 'why');
  expect(() => wait(new Completer().future)).toThrow('why');
});

test.each([
  ['is a sleep', () => sleep(0)],
  ['has settled', () => spawn(add, 1, 2)],
])('select refuses a transfer and leaves the buffer, if another case %s', async (_, make) => {
  const [frame, other] = [new Uint8Array(100_000), make()];
  await other;
  const sent = { send: new Channel(1), value: transfer(frame, [frame.buffer]) };
  expect(() => select({ sent, other })).toThrow('would lose what it transfers');
  await sent.send.send(frame);
  expect(frame.length).toBe(100_000);
});

describe('Completer.resolve', () => {
  const adopting = (source) => {
    const completer = new Completer();
    completer.resolve(source);
    completer.resolve('second');
    completer.reject(new Error('third'));
    return completer.future;
  };

  test('adopts a pending future while its thread is blocked', () => {
    expect(wait(adopting(spawn(add, 1, 2)))).toBe(3);
    expect(() => wait(adopting(spawn(fail, 'why')))).toThrow('why');
  });

  test('adopts a settled future', async () => {
    const [good, bad] = [spawn(add, 1, 2), spawn(fail, 'why')];
    await Promise.allSettled([good, bad]);
    expect(await adopting(good)).toBe(3);
    await expect(adopting(bad)).rejects.toThrow('why');
  });

  test('adopts a promise', async () => {
    expect(await adopting(Promise.resolve(3))).toBe(3);
    await expect(adopting(Promise.reject(new Error('why')))).rejects.toThrow('why');
    await expect(adopting(Promise.resolve(() => {}))).rejects.toMatchObject({ code: 'ERR_NOT_COPYABLE' });
  });

  test('keeps a receive in line after its task has ended', async () => {
    const [completer, channel] = [new Completer(), new Channel()];
    await spawn(tasks.resolveWithReceive, completer, channel);
    await channel.send('late');
    expect(await completer.future).toBe('late');
  });

  test('refuses its own future', async () => {
    const completer = new Completer();
    completer.resolve(completer.future);
    await expect(completer.future).rejects.toThrow('its own future');
  });
});

test.each([
  ['outside tasks', tasks.readUntilTimer],
  ['in a task', (values) => spawn(tasks.readUntilTimerInTask, values)],
])('timers fire during a loop over a channel that is never empty, %s', async (_, read) => {
  const values = new Channel(1);
  await values.send(1);
  expect(await read(values)).toBe(true);
});

test('for await over a channel goes on under mocked timers', async () => {
  const main = `const { Channel } = require('green-arena');
    require('node:test').mock.timers.enable();
    const values = new Channel(1);
    values.send(7);
    values.close();
    (async () => { for await (const value of values) process.stderr.write(String(value)); })();`;
  expect((await runProject({ 'main.js': main }, ['--no-warnings', 'main.js'])).stderr).toBe('7');
});
