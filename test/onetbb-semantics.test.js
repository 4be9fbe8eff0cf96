// Waiting in an arena, with one slot and with several, under limitParallelism(1) and without.
const { Arena, AsyncValue, Completer, limitParallelism, shutdown, spawn, stats, wait } = require('green-arena');
const { reaches, sharedInts } = require('./support/schedulers');
const { add, count, meet } = require('./tasks/basic');
const { waitInAsync } = require('./tasks/scheduling');
const tasks = require('./tasks/waiting');

const completers = (length) => Array.from({ length }, () => new Completer());

afterAll(() => shutdown());

describe.each([1, 4].flatMap((slots) => [1, 100].map((limit) => [slots, limit])))(
  'with %i slots and a limit of %i',
  (slots, limit) => {
    let arena;
    let limited;
    beforeEach(() => {
      arena = new Arena({ maxConcurrency: slots });
      limited = limitParallelism(limit);
    });
    afterEach(async () => {
      await arena.close();
      limited[Symbol.dispose]();
    });

    async function suspended(count) {
      while (stats(arena).suspensions < count) await new Promise(setImmediate);
    }

    test('top-level get_wait() with max_allowed_parallelism = 1 and TbbScheduler{1}', () => {
      expect(wait(arena.enqueue(add, 1, 2))).toBe(3);
      expect(arena.execute(() => wait(spawn(add, 3, 4)))).toBe(7);
    });

    test('nested get_wait() from an async task under the same configuration', () => {
      expect(wait(arena.enqueue(waitInAsync.with({ dedicated: true }), 5))).toBe(5);
    });

    test('two sequential suspensions of the same resumed synchronous stack', async () => {
      const gates = completers(2);
      const future = arena.enqueue(tasks.waitForEach, ...gates);
      for (const [i, gate] of gates.entries()) {
        await suspended(i + 1);
        gate.resolve(i);
      }
      expect(await future).toEqual([0, 1]);
    });

    test('several tasks suspended independently and resumed in different orders', async () => {
      for (const order of ['012', '210', '102', '120']) {
        const before = stats(arena).suspensions;
        const gates = completers(3);
        const futures = gates.map((gate) => arena.enqueue(tasks.waitForEach, gate));
        await suspended(before + 3);
        for (const [done, i] of [...order].entries()) {
          expect(futures.filter(({ state }) => state === 'pending')).toHaveLength(3 - done);
          gates[i].resolve(i);
          expect(await futures[i]).toEqual([i]);
        }
      }
    });

    test('readiness becoming true during waiter registration', async () => {
      const gates = completers(1500);
      const progress = sharedInts();
      const future = arena.enqueue(tasks.passGates, gates, progress);
      await reaches(progress);
      gates.forEach((gate, i) => {
        while (Atomics.load(progress, 0) <= i);
        // Sweeps the result across the waiter's spin, its parking and its sleep.
        for (const settleAt = performance.now() + i / 10_000; performance.now() < settleAt;);
        gate.resolve(1);
      });
      expect(await future).toBe(gates.length);
    });

    test('repeated ready-value access that never enters the suspension path', async () => {
      const ready = new Completer();
      ready.resolve(1);
      expect(await arena.enqueue(tasks.readOften, new AsyncValue(2), ready, 1000)).toBe(3000);
      expect(stats(arena).suspensions).toBe(0);
    });

    test('a multi-worker stress test for lost wakeups and duplicate resume attempts', async () => {
      const futures = [0, 1, 2].flatMap(() => {
        const [left, right] = [completers(3000), completers(3000)];
        return [arena.enqueue(tasks.keepStep, left, right), arena.enqueue(tasks.keepStep, right, left)];
      });
      expect(await Promise.all(futures)).toEqual(new Array(6).fill(3000));
    });

    test('an idle wait satisfied by a later submission', async () => {
      const gate = new Completer();
      const waiting = arena.enqueue(tasks.waitForEach, gate);
      await suspended(1);
      void arena.enqueue(tasks.resolve, gate, 'later');
      expect(await waiting).toEqual(['later']);
    });

    test('writer waits behind preceding readers or an active writer', async () => {
      const value = new AsyncValue('first');
      for (const turns of [wait([value.read(), value.read()]), null]) {
        const held = turns ?? [wait(value.write())];
        const before = stats(arena).suspensions;
        const writer = arena.enqueue(tasks.waitAndWrite, value, 'next');
        await suspended(before + 1);
        for (const turn of held) {
          expect(writer.state).toBe('pending');
          turn[Symbol.dispose]();
        }
        expect(await writer).toBe(turns ? 'first' : 'next');
      }
    });

    test('concurrent coroutine waits nested inside lightweight batches', async () => {
      expect(await Promise.all([arena.enqueue(tasks.batch, 10), arena.enqueue(tasks.batch, 4)])).toEqual([55, 10]);
    });

    test('unsatisfied predicate-only requests rejected before entering the arena', async () => {
      await expect(arena.enqueue(tasks.waitForPromise)).rejects.toThrow(TypeError);
      expect(() => arena.execute(() => wait(new Promise(() => {})))).toThrow('Completer');
      expect(stats(arena).suspensions).toBe(0);
    });

    test('initial admission and rescheduling from outside a saturated arena', async () => {
      const gate = new Completer();
      const rescheduled = arena.enqueue(tasks.waitForEach, gate);
      await suspended(1);
      const hogs = Math.min(slots, limit);
      const arrived = sharedInts();
      for (let i = 0; i < hogs; i++) void arena.enqueue(meet, arrived, hogs + 1);
      await reaches(arrived, hogs);

      const admitted = arena.enqueue(add, 1, 2);
      gate.resolve('again');
      expect([admitted.state, rescheduled.state]).toEqual(['pending', 'pending']);
      Atomics.add(arrived, 0, 1);
      expect(wait([admitted, rescheduled])).toEqual([3, ['again']]);
    });

    test('run_all() ordered after accepted admission waiting for that activation', () => {
      const ran = sharedInts();
      for (let admitted = 1; admitted <= 500; admitted++) {
        void arena.enqueue(count, ran);
        wait(arena.idle());
        expect(ran[0]).toBe(admitted);
      }
    });
  },
);
