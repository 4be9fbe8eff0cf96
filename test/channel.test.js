const { setTimeout } = require('node:timers/promises');
const fc = require('fast-check');
const {
  AsyncValue,
  Channel,
  ChannelClosedError,
  Completer,
  TimeoutError,
  select,
  sleep,
  spawn,
  transfer,
  wait,
} = require('green-arena');
const { describeSchedulers, reaches, sharedInts, times } = require('./support/schedulers');
const { echo, echoLater, fail } = require('./tasks/basic');
const stress = require('./tasks/channel-stress');
const tasks = require('./tasks/channels');

const upTo = (length) => times(length, (i) => i);

describeSchedulers(
  ({ start }) => {
    test.each([0, 1, 5, Infinity])(
      'values arrive in order between any two kinds of thread (capacity %d)',
      async (capacity) => {
        const started =
          (task) =>
          (...args) =>
            start(task, ...args);
        for (const produce of [started(tasks.produce), started(tasks.produceAsync), tasks.produceAsync.fn]) {
          for (const collect of [started(tasks.collect), started(tasks.collectAsync), tasks.collectAsync.fn]) {
            const numbers = new Channel(capacity);
            expect((await Promise.all([collect(numbers), produce(numbers, 100)]))[0]).toEqual(upTo(100));
          }
        }
      },
    );

    test('a task can return the channel of a detached producer, to a main thread that blocks on it', () => {
      expect([...wait(start(tasks.makeProducer, 50))]).toEqual(upTo(50));
    });

    test('a cancelled receiver takes no value', async () => {
      const [numbers, begun] = [new Channel(1), sharedInts()];
      const receiver = start(tasks.receiveAfter, numbers, begun);
      await reaches(begun);
      receiver.cancel();
      await numbers.send(7);
      await expect(receiver).rejects.toMatchObject({ name: 'AbortError' });
      expect(await numbers.recv()).toBe(7);
    });

    test("a task's end withdraws its receives and sleeps, and leaves its sends", async () => {
      const [from, into] = [new Channel(1), new Channel()];
      await start(tasks.leaveBehind, from, into);
      await from.send(1);
      expect([await from.recv(), await into.recv()]).toEqual([1, 'still sent']);
    });

    test('a receive can be an argument, and is withdrawn with the task that needs it', async () => {
      const numbers = new Channel(1);
      const [cancelled, kept] = [start(echo, numbers.recv()), start(echo, numbers.recv())];
      cancelled.cancel();
      await numbers.send(1);
      expect(await kept).toBe(1);
    });

    test('a send that was refused and never observed fails its task', async () => {
      const closed = new Channel();
      closed.close();
      await expect(start(tasks.sendCarelessly, closed)).rejects.toThrow(ChannelClosedError);
    });

    test.each(['recv', 'send', 'select', 'turn'])("a child's unobserved failure is thrown from a %s", async (kind) => {
      const value = new AsyncValue(0);
      const held = await value.write();
      expect(await start(tasks.waitBesideFailure, kind, value)).toBe('the child');
      expect(await start(tasks.awaitBesideFailure, kind, value)).toBe('the child');
      held[Symbol.dispose]();
      (await value.write())[Symbol.dispose]();
    });

    test("a child's closed channel does not end its parent's loop over another", async () => {
      const closed = new Channel();
      closed.close();
      await expect(start(tasks.collectBesideRefusal, closed)).rejects.toThrow(ChannelClosedError);
    });

    test('an unobserved failure ends a wait on a channel outside tasks too', () => {
      void start(fail, 'the producer');
      expect(() => [...new Channel()]).toThrow('the producer');
    });

    test("a wait for a consumer and its producer throws the producer's failure", async () => {
      for (let i = 0; i < 5; i++) expect(await start(tasks.pipeline, false)).toEqual([0, 1, 2]);
      for (let i = 0; i < 5; i++) await expect(start(tasks.pipeline, true)).rejects.toThrow('the producer');
    });

    test('a select can be the result or the argument of a task', async () => {
      const values = new Channel(2);
      const large = { text: 'x'.repeat(100_000), bytes: new Uint8Array(10_000).fill(3) };
      const futures = [start(tasks.returnSelect, values), start(echo, select({ values }))];
      await Promise.all([values.send(large), values.send(large)]);
      expect(await Promise.all(futures)).toEqual([
        { key: 'é\ud800', value: large },
        { key: 'values', value: large },
      ]);
    });

    test('whoever gives up or is cancelled, each accepted value arrives once and in its sender’s order', async () => {
      const party = fc.record({
        way: fc.constantFrom('blocking', 'awaiting'),
        seed: fc.nat(),
        cancelled: fc.boolean(),
      });
      const parties = fc.array(party, { minLength: 2, maxLength: 5 });
      const capacities = fc.array(fc.constantFrom(0, 1, 3, 64), { minLength: 1, maxLength: 3 });
      const EACH = 300;
      const run = async (capacities, senders, receivers, closeEarly) => {
        const channels = capacities.map((capacity) => new Channel(capacity));
        const begin = (role, room) => (party, id) => {
          const log = sharedInts(room + 1);
          const future = start(stress[party.way].with({ grace: Infinity }), role, channels, log, party.seed, id);
          const ended = future.catch((error) => expect([party.cancelled, error.name]).toEqual([true, 'AbortError']));
          return { ...party, future, ended, entries: () => [...log.subarray(1, log[0] + 1)] };
        };
        // One receiver stays, so that the senders can finish.
        receivers = receivers.map((receiver, i) => ({ ...receiver, cancelled: receiver.cancelled && i > 0 }));
        const all = [senders.map(begin('send', EACH)), receivers.map(begin('receive', EACH * senders.length))];
        for (const { future, cancelled, seed } of all.flat())
          if (cancelled) await setTimeout(seed % 4).then(() => future.cancel());
        if (!closeEarly) await Promise.all(all[0].map(({ ended }) => ended));
        for (const channel of channels) channel.close();
        await Promise.all(all.flat().map(({ ended }) => ended));

        const left = channels
          .flatMap((channel) => [...channel])
          .map(({ number, index }) => number * channels.length + index);
        const received = [...all[1].map(({ entries }) => entries()), left];
        const ascending = (a, b) => a - b;
        expect(received.flat().sort(ascending)).toEqual(all[0].flatMap(({ entries }) => entries()).sort(ascending));
        const lineOf = (entry) => `${Math.floor(entry / channels.length / stress.SENDER)} ${entry % channels.length}`;
        for (const entries of received) {
          const latest = new Map();
          expect(
            entries.filter((entry) => latest.get(lineOf(entry)) > entry || !latest.set(lineOf(entry), entry)),
          ).toEqual([]);
        }
      };
      await fc.assert(fc.asyncProperty(capacities, parties, parties, fc.boolean(), run), { seed: 11, numRuns: 8 });
    });
  },
  { quantum: 1 },
);

describe('a channel', () => {
  test('makes a sender wait only when its buffer is full', () => {
    const numbers = new Channel(2);
    const sends = times(3, (i) => numbers.send(i));
    expect(sends.map(({ state }) => state)).toEqual(['fulfilled', 'fulfilled', 'pending']);
    expect(wait(times(3, () => numbers.recv()))).toEqual([0, 1, 2]);
    expect(sends[2].state).toBe('fulfilled');
  });

  test('when closed, gives what it has and then the error, and refuses senders', async () => {
    const numbers = new Channel(1);
    const [, waiting] = [numbers.send(1), numbers.send(2)];
    numbers.close(new RangeError('why'));
    numbers.close(new Error('too late'));
    const bytes = new Uint8Array(8);
    for (const refused of [waiting, numbers.send(transfer(bytes, [bytes.buffer]))])
      expect(() => wait(refused)).toThrow(ChannelClosedError);
    expect(bytes).toHaveLength(8);
    expect(await numbers.recv()).toBe(1);
    await expect(numbers.recv()).rejects.toThrow(RangeError);
    expect(() => [...numbers]).toThrow('why');
  });

  test('withdraws a request whose wait has timed out, or whose loop is left', async () => {
    const numbers = new Channel();
    expect(() => wait(numbers.recv(), { timeout: 1 })).toThrow(TimeoutError);
    expect(() => wait(numbers.send(1), { timeout: 1 })).toThrow(TimeoutError);
    const iterator = numbers[Symbol.asyncIterator]();
    const next = iterator.next();
    await iterator.return();
    expect(await next).toMatchObject({ done: true });
    expect(wait([numbers.send(2), numbers.recv()])[1]).toBe(2);
  });

  test('refuses a bad capacity, and a value that cannot be copied', () => {
    for (const capacity of [-1, 0.5, NaN]) expect(() => new Channel(capacity)).toThrow(/capacity of a Channel must be/);
    expect(() => new Channel().send({ f() {} })).toThrow(/value\.f of "Channel.send\(\)" is a function/);
  });
});

describe('select', () => {
  test('completes exactly one case, and takes ready channels in turn', () => {
    const cases = { a: new Channel(9), b: new Channel(9), out: { send: new Channel(9), value: 'x' } };
    for (let i = 0; i < 9; i++) wait([cases.a.send(i), cases.b.send(-i - 1)]);
    const chosen = times(9, () => wait(select(cases)));
    const valuesOf = (key) => chosen.filter((choice) => choice.key === key).map(({ value }) => value);
    cases.out.send.close();
    expect([valuesOf('a'), valuesOf('b'), [...cases.out.send]]).toEqual([
      [0, 1, 2],
      [-1, -2, -3],
      ['x', 'x', 'x'],
    ]);
  });

  test('takes futures, and withdraws the sleeps and turns that lose', async () => {
    const value = new AsyncValue(1);
    const held = await value.write();
    const [late, turn, gate] = [sleep(60_000), value.write(), new Completer()];
    const task = spawn(echoLater, { n: 1 });
    const choice = await select({ late, turn, task, gate: gate.future });
    expect([choice.key, late.state, turn.state, gate.future.state]).toEqual([
      'task',
      'rejected',
      'rejected',
      'pending',
    ]);
    expect(choice.value).toBe(await task);

    const won = select({ turn: value.write(), never: new Channel() });
    held[Symbol.dispose]();
    (await won).value.value = 2;
    (await won).value[Symbol.dispose]();
    expect(await value.get()).toBe(2);
  });

  test('prefers a settled future to a ready channel, and that to a sleep', async () => {
    const [ready, done] = [new Channel(1), spawn(echo, 1)];
    const over = sleep(0);
    await Promise.all([ready.send(2), done, over]);
    expect(await select({ ready, done })).toEqual({ key: 'done', value: 1 });
    expect(await select({ over, ready })).toEqual({ key: 'ready', value: 2 });
    expect(await select({ ready, over })).toEqual({ key: 'over', value: undefined });
  });

  test('rejects with the error of the case that is chosen', async () => {
    const closed = new Channel();
    const pending = select({ closed });
    closed.close();
    await expect(pending).rejects.toThrow(ChannelClosedError);
    await expect(select({ task: spawn(fail, 'why'), never: new Channel() })).rejects.toThrow('why');
  });

  test('refuses what is no case, and does nothing then', () => {
    const ready = new Channel(1);
    wait(ready.send(1));
    const begun = new Channel().recv();
    expect(() => select({ ready, begun })).toThrow(/'begun'.*has already begun/);
    expect(() => select({ ready, promise: Promise.resolve() })).toThrow(/'promise' of select\(\) must be a Channel/);
    expect(() => select({ ready, bad: { send: ready, value: Symbol() } })).toThrow(/is a symbol/);
    expect(() => select({})).toThrow(/at least one case/);
    expect(wait(ready.recv())).toBe(1);
    begun.cancel();
  });
});
