const { TimeoutError, currentTask, stats, wait } = require('green-arena');
const { describeSchedulers, sharedInts, times } = require('./support/schedulers');
const { add, count, echoLater, fail, fib, gather, meet, waitFor, whichThread } = require('./tasks/basic');
const tasks = require('./tasks/scheduling');

function suite({ slots, start }) {
  test('a task runs on another thread, and its future can be awaited or waited for', async () => {
    expect(await start(whichThread)).not.toBe(require('node:worker_threads').threadId);
    expect(wait(start(add, 1, 2))).toBe(3);
    expect(wait([start(add, 'a', 'b'), start(echoLater, 4)])).toEqual(['ab', 4]);
    expect(wait([])).toEqual([]);
  });

  test('every one of many tasks gets its own result', async () => {
    expect(await Promise.all(times(20_000, (i) => start(add, i, 0.5)))).toEqual(times(20_000, (i) => i + 0.5));
  });

  test('recursive waits finish while the main thread is blocked', () => {
    expect(wait(start(fib, 22))).toBe(17711);
  });

  test('as many tasks as there are slots run at once', () => {
    // The function is made to look brief first, which delays waking further lanes.
    for (let i = 0; i < 5000; i++) wait(start(meet, sharedInts(), 1));
    const arrived = sharedInts();
    expect(new Set(wait(times(slots, () => start(meet, arrived, slots)))).size).toBe(slots);
  });

  test('async tasks that compute after an await are spread over the slots', () => {
    const arrived = sharedInts();
    expect(new Set(wait(times(slots, () => start(tasks.meetAsync, arrived, slots)))).size).toBe(slots);
  });

  test('synchronous, async and blocking tasks together stay within the slots', async () => {
    const gauge = sharedInts(3);
    const kinds = [tasks.occupySync, tasks.occupyAsync, tasks.occupyBlocking];
    await Promise.all(times(150, (i) => start(kinds[i % 3], gauge)));
    expect(gauge[1]).toBeGreaterThan(0);
    expect(gauge[1]).toBeLessThanOrEqual(slots);
  });

  test.each(['turnUntil', 'respawnUntil'])('tasks that never rest (%s) starve no other kind', async (restless) => {
    const done = sharedInts();
    const busy = times(slots, () => start(tasks[restless], done, 3));
    await start(count, done);
    await start(tasks.countAsync, done);
    await start(waitFor, tasks.countAsync, done);
    await Promise.all(busy);
    expect(done[0]).toBe(3);
  });

  test('thousands of async tasks are pending at once, on few lanes', async () => {
    const arrived = sharedInts();
    const threads = await Promise.all(times(2000, () => start(tasks.threadWhile, arrived, 2000)));
    expect(new Set(threads).size).toBeLessThanOrEqual(2 * slots);
  });

  test('tasks nest to any depth', async () => {
    expect(await start(tasks.descend, 100_000)).toBe(100_000);
    expect(await start(tasks.descendAsync, 10_000)).toBe(10_000);
    expect(await start(tasks.handOn, 100_000)).toBe('bottom');
    expect(await start(tasks.blockThenAwait, 12)).toBe(12);
    expect(await start(tasks.fibAsync, 16)).toBe(987);
  });

  test('more tasks block than there are lanes, and all finish', async () => {
    const before = stats().suspensions;
    expect(await Promise.all(times(200, (i) => start(waitFor, echoLater, i)))).toEqual(times(200, (i) => i));
    expect(stats().suspensions).toBeGreaterThan(before);
  });

  test('a plain function may return a promise, always or sometimes', async () => {
    const futures = times(200, (i) => start(tasks.plainPromise, i));
    expect(await Promise.all(futures)).toEqual(futures.map(({ id }, i) => [i, id]));
    await Promise.all(times(100, () => start(tasks.promiseIf, false)));
    const later = times(100, () => start(tasks.promiseIf, true));
    expect(await Promise.all(later)).toEqual(later.map(({ id }) => id));
  });

  test('an async task may wait only if it is dedicated', async () => {
    await expect(start(tasks.waitInAsync, 1)).rejects.toThrow(/dedicated: true/);
    expect(await start(tasks.waitInAsync.with({ dedicated: true }), 1)).toBe(1);
  });

  test('a dedicated task shares its lane with no other', async () => {
    const arrived = sharedInts();
    const threads = await Promise.all(
      times(12, (i) => start(tasks.threadWhile.with({ dedicated: i < 3 }), arrived, 12)),
    );
    for (const thread of threads.slice(0, 3)) expect(threads.filter((other) => other === thread)).toHaveLength(1);
  });

  test('currentTask follows each task across awaits', async () => {
    const futures = times(50, (i) => start(i % 2 ? tasks.identify : tasks.identify.with({ name: `"é" ${i}` })));
    expect(await Promise.all(futures)).toEqual(
      futures.map(({ id }, i) => ({ same: true, id, name: i % 2 ? 'identify' : `"é" ${i}` })),
    );
    expect(new Set(futures.map(({ id }) => id)).size).toBe(50);
    expect(currentTask()).toBeUndefined();
  });

  test('a wait that times out leaves the task running', () => {
    const gate = sharedInts();
    const future = start(gather, gate, 2);
    expect(() => wait(future, { timeout: 5 })).toThrow(TimeoutError);
    expect(future.state).toBe('pending');
    Atomics.add(gate, 0, 1);
    wait(future);
    expect(future.state).toBe('fulfilled');
  });

  test('a wait for several futures throws at the first failure', () => {
    const gate = sharedInts();
    const stuck = start(gather, gate, 2);
    expect(() => wait([stuck, start(fail, 'second')])).toThrow('second');
    Atomics.add(gate, 0, 1);
    wait(stuck);
  });
}

// A task that is preempted keeps its lane, and would count as executing.
describeSchedulers(suite, { quantum: Infinity });
