const fc = require('fast-check');
const {
  AsyncValue,
  Completer,
  DeadlockError,
  LaneLostError,
  TimeoutError,
  spawn,
  stats,
  transfer,
  wait,
} = require('green-arena');
const { describeSchedulers, reaches, sharedInts } = require('./support/schedulers');
const { add, count, echo, echoLater, fail, gather } = require('./tasks/basic');
const tasks = require('./tasks/waiting');

describeSchedulers(({ start }) => {
  describe('a future as an argument', () => {
    test('is replaced by its value, whether or not it has settled', async () => {
      const settled = start(echo, { n: 1 });
      await settled;
      expect(await start(add, start(echoLater, 1), spawn(add, 2, 3))).toBe(6);
      expect(await start(echo, settled)).toEqual({ n: 1 });
    });

    test('holds no lane while the task waits for it', async () => {
      const gate = new Completer();
      const before = stats();
      const futures = Array.from({ length: 5000 }, (_, i) => start(add, gate.future, i));
      expect(stats()).toMatchObject({ queued: 0, suspensions: before.suspensions, waiting: 0 });
      gate.resolve(1);
      expect(await Promise.all(futures)).toEqual(futures.map((_, i) => i + 1));
    });

    test('passes on its failure or cancellation, and the task never starts', async () => {
      const counter = sharedInts();
      const failed = start(fail, 'source');
      await expect(start(count, counter, new Completer().future, start(echo, failed))).rejects.toThrow('source');
      await expect(start(count, counter, failed)).rejects.toThrow(RangeError);
      const cancelled = start(echo, new Completer().future);
      const dependant = start(count, counter, cancelled);
      cancelled.cancel();
      await expect(dependant).rejects.toMatchObject({ name: 'AbortError' });
      expect(counter[0]).toBe(0);
    });

    test('gives each dependant its own copy, even of a moved buffer', async () => {
      const gate = new Completer();
      const bytes = new Uint8Array(100_000);
      const source = start(echo, gate.future);
      const bumped = [0, 1, 2].map(() => start(tasks.bump, source));
      gate.resolve(transfer(bytes, [bytes.buffer]));
      expect([...(await Promise.all(bumped)), (await source)[0]]).toEqual([1, 1, 1, 0]);
    });
  });

  describe('a Completer', () => {
    test('settles once, for every thread', async () => {
      const gate = new Completer();
      const futures = [start(tasks.waitForEach, gate), start(tasks.awaitCompleter, gate), gate.future];
      await start(tasks.resolve, gate, 'first');
      gate.reject(new Error('second'));
      expect(await Promise.all(futures)).toEqual([['first'], 'first', 'first']);
    });

    test('passes on its error', async () => {
      const gate = new Completer();
      gate.reject(new RangeError('refused'));
      await expect(start(tasks.waitForEach, gate)).rejects.toThrow(RangeError);
    });

    test.each(['waitForEach', 'awaitCompleter'])('does not keep a cancelled task in %s', async (waiter) => {
      const future = start(tasks[waiter], new Completer());
      while (stats().waiting === 0) await new Promise(setImmediate);
      future.cancel();
      await expect(future).rejects.toMatchObject({ name: 'AbortError' });
    });
  });

  describe('an AsyncValue', () => {
    test('gives the result that the same calls give in sequence', () => {
      const call = fc.tuple(fc.nat(1000), fc.shuffledSubarray([0, 1, 2, 3, 4], { minLength: 1 }));
      const property = fc.property(fc.array(call, { maxLength: 60, size: 'max' }), (calls) => {
        const serial = [0, 1, 2, 3, 4].map((value) => ({ value }));
        const values = serial.map(({ value }) => new AsyncValue(value));
        for (const [salt, [target, ...sources]] of calls) {
          tasks.mix.fn(salt, serial[target], ...sources.map((i) => serial[i]));
          void start(tasks.mix, salt, values[target].write(), ...sources.map((i) => values[i].read()));
        }
        expect(wait(values.map((value) => value.get()))).toEqual(serial.map(({ value }) => value));
      });
      fc.assert(property, { seed: 3, numRuns: 40 });
    });

    test('lets the readers of one epoch run together', async () => {
      const value = new AsyncValue([]);
      const arrived = sharedInts();
      void start(tasks.append, value.write(), 'a');
      for (let i = 0; i < 3; i++) void start(gather, arrived, 4, value.read());
      const writer = start(tasks.append, value.write(), 'b');
      await reaches(arrived, 3);
      expect(writer.state).toBe('pending');
      Atomics.add(arrived, 0, 1);
      expect(await value.get()).toEqual(['a', 'b']);
    });

    test('places the turns of one call together, so opposite orders cannot deadlock', async () => {
      const [a, b] = [new AsyncValue(0), new AsyncValue(0)];
      await Promise.all([start(tasks.moveOften, a, b, 2000), start(tasks.moveOften, b, a, 1500)]);
      expect(wait([a.get(), b.get()])).toEqual([-500, 500]);
    });

    test("passes a writer's error to the turns after it, and to none before", async () => {
      const value = new AsyncValue('old');
      const held = wait(value.write());
      const before = start(tasks.read, value.read());
      const failedEarly = start(tasks.append, value.write(), start(fail, 'dependency'));
      const after = start(tasks.read, value.read()).catch((error) => error.message);
      await expect(failedEarly).rejects.toThrow('dependency');
      held[Symbol.dispose]();
      expect([await before, await after]).toEqual(['old', 'dependency']);

      const other = new AsyncValue('old');
      start(tasks.writeThenFail, other.write()).catch(() => {});
      await expect(other.get()).rejects.toThrow('writer');
    });

    test('gives up the turns of a call that throws', async () => {
      const value = new AsyncValue('old');
      expect(() => start(tasks.append, value.write(), () => {})).toThrow(TypeError);
      expect(() => start('no task', value.write())).toThrow(TypeError);
      expect(() => start(tasks.move, value.write(), value.read())).toThrow(DeadlockError);
      const [first, between, second] = [value.read(), value.write(), value.read()];
      expect(() => start(add, first, second)).toThrow(DeadlockError);
      between.cancel();
      expect(await start(tasks.waitAndWrite, value, 'new')).toBe('old');
    });

    test('gives a turn to one holder', async () => {
      const value = new AsyncValue([]);
      const turn = value.write();
      void start(tasks.append, turn, 1);
      expect(() => start(tasks.append, turn, 2)).toThrow('once');
      await expect(turn).rejects.toThrow('passed to a task');
      await expect(start(tasks.assign, value.read())).rejects.toThrow(TypeError);
      expect(await start(echo, value.get())).toEqual([1]);
    });

    test("refuses a turn that conflicts with an ancestor's, and shares a read", async () => {
      const below = (held, asked, early) => {
        const value = new AsyncValue('old');
        const future = start(tasks.askBelow, value[held](), value, asked, early);
        start(tasks.read, value.write()).catch(() => {});
        return future;
      };
      await expect(below('write', 'read')).rejects.toThrow(DeadlockError);
      await expect(below('read', 'write')).rejects.toThrow(DeadlockError);
      expect(await below('read', 'read')).toBe('old');
      expect(await below('write', 'write', true)).toBe('old');
      for (const viaChild of [false, true])
        await expect(start(tasks.waitBehindSelf, viaChild)).rejects.toThrow(DeadlockError);
    });

    test('withdraws a request whose wait times out', async () => {
      const value = new AsyncValue('old');
      const gate = sharedInts();
      void start(gather, gate, 2, value.read());
      expect(() => wait(value.write(), { timeout: 1 })).toThrow(TimeoutError);
      expect(await start(tasks.read, value.read())).toBe('old');
      Atomics.add(gate, 0, 1);
    });

    test('gets back the turns of a task that ends or dies', async () => {
      const [kept, argument, written, read] = [0, 1, 2, 3].map(() => new AsyncValue('old'));
      await start(tasks.forgetToDispose, kept);
      for (const args of [
        [tasks.die, argument.write()],
        [tasks.takeAndDie, written, 'write'],
        [tasks.takeAndDie, read, 'read'],
      ]) {
        await expect(start(...args)).rejects.toThrow(LaneLostError);
      }
      expect(await kept.get()).toBe('kept');
      for (const value of [argument, written]) await expect(value.get()).rejects.toThrow(LaneLostError);
      expect(await start(tasks.waitAndWrite, read, 'new')).toBe('old');
    });
  });
});
