const { execFileSync } = require('node:child_process');
const { writeFile } = require('node:fs/promises');
const { join } = require('node:path');
const { setTimeout } = require('node:timers/promises');
const {
  Arena,
  Completer,
  DeadlockError,
  LaneLostError,
  LimitError,
  importTask,
  init,
  partial,
  shutdown,
  spawn,
  stats,
  wait,
} = require('green-arena');
const { withFolder } = require('./support/programs');
const { reaches, sharedInts, times } = require('./support/schedulers');
const { add, awaitFor, echoLater, fib, gather, meet, waitFor, whichThread } = require('./tasks/basic');
const { loop, pendingUntil } = require('./tasks/endless');
const { commit } = require('./tasks/faulty');
const tasks = require('./tasks/state');

const lanesFallTo = async (count, arena) => {
  while (stats(arena).lanes > count) await setTimeout(1);
};

afterEach(() => shutdown());

describe('an arena with its own lanes', () => {
  test('has that many, which serve nothing else and end when it closes', async () => {
    const arena = new Arena({ lanes: 3 });
    await arena.initialize();
    expect([arena.maxConcurrency, stats(arena).lanes]).toEqual([3, 3]);
    const arrived = sharedInts();
    const own = new Set(await Promise.all(times(3, () => arena.enqueue(meet, arrived, 3))));
    const later = await Promise.all(times(300, () => arena.enqueue(whichThread)));
    const others = await Promise.all(times(300, () => spawn(whichThread)));
    expect([own.size, later.every((id) => own.has(id)), others.some((id) => own.has(id))]).toEqual([3, true, false]);
    await arena.close();
    await lanesFallTo(0, arena);
  });

  test('runs a child that its waiter left to another lane, once that one waits too', async () => {
    const [arena, completer, arrived] = [new Arena({ lanes: 2 }), new Completer(), sharedInts()];
    await arena.initialize();
    const both = [tasks.leaveChildAndWait, tasks.waitOnceParked].map((task) => arena.enqueue(task, completer, arrived));
    expect((await Promise.all(both))[1]).toBe('released');
  });

  test('runs no task after a setup that has thrown, though its child has not ended', async () => {
    const gate = sharedInts();
    const arena = new Arena({ lanes: 1, setup: partial(tasks.setUpAndLeave, { other: new Arena(), meet, gate }) });
    await expect(arena.enqueue(add, 1, 2)).rejects.toThrow('half done');
    Atomics.add(gate, 0, 1);
  });

  test('keeps its state while other lanes retire and are recycled', async () => {
    init({ idleTimeout: 1, recycleAbove: 1 });
    const arena = new Arena({ lanes: 1 });
    await arena.enqueue(tasks.append, 'kept');
    await spawn(add, 1, 2);
    await lanesFallTo(1);
    expect(await arena.enqueue(tasks.readLog)).toEqual(['kept']);
  });

  test('of a library leaves its host free to call init, once, and keeps its state', async () => {
    const arena = new Arena({ lanes: 1 });
    const pending = arena.enqueue(tasks.append, 'kept');
    init({ workers: 5 });
    expect(() => init()).toThrow('already running');
    await pending;
    expect([new Arena().maxConcurrency, await arena.enqueue(tasks.readLog)]).toEqual([5, ['kept']]);
  });

  test('starts tasks in the order they were sent, async or not, from a thread or a task', async () => {
    const arena = new Arena({ lanes: 1 });
    await Promise.all(times(200, (i) => arena.enqueue(i % 3 ? tasks.append : tasks.appendAsync, i)));
    await spawn(
      tasks.appendAll,
      arena,
      times(200, (i) => 200 + i),
    );
    expect(await arena.enqueue(tasks.readLog)).toEqual(times(400, (i) => i));
  });

  test('runs synchronous tasks, even ones that wait, beside pending async ones', async () => {
    const arena = new Arena({ lanes: 1 });
    const arrived = sharedInts();
    const pending = times(5, () => arena.enqueue(gather, arrived, 6));
    await reaches(arrived, 5);
    expect(await Promise.all([arena.enqueue(fib, 12), arena.enqueue(tasks.pause)])).toEqual([144, 1]);
    Atomics.add(arrived, 0, 1);
    await Promise.all(pending);
  });

  test.each([1, 2, 8])('finishes nested waits and awaits with %i', async (lanes) => {
    const arena = new Arena({ lanes });
    expect(await Promise.all(times(10, () => arena.enqueue(fib, 14)))).toEqual(times(10, () => 377));
    expect(await arena.enqueue(awaitFor, waitFor, add, 1, 2)).toBe(3);
    expect(await arena.enqueue(tasks.waitForImport)).toBe('b');
  });

  test.each([1, 2])('runs the async children that all of its %i lanes wait for', async (lanes) => {
    const arena = new Arena({ lanes });
    expect(await Promise.all(times(6, (i) => arena.enqueue(waitFor, echoLater, i)))).toEqual(times(6, (i) => i));
  });

  test('refuses a wait that needs the lane which it blocks', async () => {
    const waiting = new Arena({ lanes: 1 }).enqueue(waitFor, echoLater.with({ dedicated: true }), 1);
    await expect(waiting).rejects.toThrow(DeadlockError);
    await expect(waiting).rejects.toThrow('more lanes');
  });

  test('fails a dedicated child whose async parent keeps the only lane, whatever else that does', async () => {
    const [quiet, busy, argument] = [new Arena({ lanes: 1 }), new Arena({ lanes: 1 }), new Completer()];
    const parents = [quiet, busy].map((arena) => arena.enqueue(tasks.awaitDedicated, add, argument));
    const results = Promise.allSettled(parents);
    await quiet.enqueue(add, 1, 2);
    argument.resolve(20);
    while (parents[1].state === 'pending') await setTimeout(100).then(() => busy.enqueue(tasks.pause));
    for (const { reason } of await results) {
      expect(reason).toBeInstanceOf(LimitError);
      expect(reason.message).toContain('more lanes');
    }
  });

  test('begins a dedicated child when the lane has no task, however many are queued', async () => {
    const [arena, gate] = [new Arena({ lanes: 1 }), sharedInts()];
    const parent = arena.enqueue(tasks.leaveDedicated, gate);
    const appended = times(10_000, (i) => arena.enqueue(tasks.append, i));
    Atomics.add(gate, 0, 1);
    await Promise.all([parent, ...appended]);
    const log = await arena.enqueue(tasks.readLog);
    expect([log.includes('child'), log.at(-1)]).toEqual([true, 9999]);
  });

  test('takes the seats of idle lanes when there are no others', async () => {
    init({ workers: 2, maxLanes: 2 });
    await new Arena().initialize();
    expect(await new Arena({ lanes: 2 }).enqueue(add, 1, 2)).toBe(3);
    expect(stats().lanes).toBeLessThanOrEqual(2);
  });
});

describe.each([
  ['process.exit()', (arena) => arena.enqueue(tasks.exit), 'process.exit(3)'],
  ['a stray error', (arena) => arena.enqueue(commit, 'timer'), 'stray'],
  ['force', (arena) => arena.enqueue(loop.with({ timeout: 10 }), sharedInts()), 'by force'],
  [
    'a callback between tasks',
    async (arena, flag = sharedInts()) => {
      await arena.enqueue(tasks.dieWhenTold, flag);
      Atomics.store(flag, 0, 1);
      await lanesFallTo(0, arena);
    },
    'process.exit(5)',
  ],
])('an arena that loses its lane to %s', (_, kill, cause) => {
  async function afterLoss(options) {
    const counters = sharedInts(2);
    const arena = new Arena({ ...options, setup: partial(tasks.setUp, counters) });
    await arena.enqueue(tasks.append, 'lost');
    await kill(arena).catch(() => {});
    return { arena, counters };
  }

  test('fails every task until it is initialized again', async () => {
    const { arena, counters } = await afterLoss({ lanes: 1 });
    for (let i = 0; i < 3; i++) {
      const error = await arena.enqueue(tasks.readLog).catch((error) => error);
      expect(error).toBeInstanceOf(LaneLostError);
      for (const part of [cause, 'initialize()']) expect(error.message).toContain(part);
    }
    await arena.initialize();
    expect([await arena.enqueue(tasks.readLog), counters[0]]).toEqual([[], 2]);
  });

  test('sets up a new one if it has the option restart', async () => {
    const { arena, counters } = await afterLoss({ lanes: 1, restart: true });
    expect([await arena.enqueue(tasks.readLog), counters[0]]).toEqual([[], 2]);
  });
});

test('the queued tasks of an arena that loses its only lane fail, and those of one with several go on', async () => {
  const outcomes = [1, 2].map((lanes) => {
    const arena = new Arena({ lanes });
    return Promise.allSettled([arena.enqueue(tasks.exit), ...times(20, () => arena.enqueue(add, 1, 2))]);
  });
  const [one, two] = (await Promise.all(outcomes)).map((all) => all.filter(({ value }) => value === 3).length);
  expect([one, two]).toEqual([0, 20]);
});

describe('a stateful lane that abandons a task', () => {
  const hangIn = (arena) => arena.enqueue(tasks.hang.with({ grace: 0 }));
  const abandon = (future) => {
    future.cancel();
    return expect(future).rejects.toMatchObject({ name: 'AbortError' });
  };

  test.each(['helpAfterGate', 'helpAfterGateAsync'])('runs the child of %s', async (name) => {
    const [arena, gate] = [new Arena({ lanes: 1 }), sharedInts()];
    const hanging = hangIn(arena);
    const parent = arena.enqueue(tasks[name], gate, add);
    await reaches(gate);
    await abandon(hanging);
    Atomics.add(gate, 0, 1);
    expect(await parent).toBe(42);
  });

  test('spares a neighbour that has a child on its stack', async () => {
    const [arena, gate] = [new Arena({ lanes: 1 }), sharedInts()];
    const hanging = hangIn(arena);
    const parent = arena.enqueue(waitFor, meet, gate, 2);
    await reaches(gate);
    await abandon(hanging);
    Atomics.add(gate, 0, 1);
    expect(await parent).toBeGreaterThan(0);
  });

  test('spares the neighbours of one that has a child on its stack', async () => {
    const [arena, gate] = [new Arena({ lanes: 1 }), sharedInts()];
    const neighbour = arena.enqueue(gather, gate, 3);
    const parent = arena.enqueue(waitFor.with({ grace: 0 }), meet, gate, 3);
    await reaches(gate, 2);
    await abandon(parent);
    Atomics.add(gate, 0, 1);
    await expect(neighbour).resolves.toBeUndefined();
  });

  test('leaves children to a lane that can take them', async () => {
    const [arena, gate, begun, end] = [new Arena({ lanes: 2 }), sharedInts(), sharedInts(), new Completer()];
    const parent = arena.enqueue(tasks.offerChildAfterGate, gate, whichThread);
    await reaches(gate);
    const hanging = hangIn(arena);
    const neighbour = arena.enqueue(pendingUntil, end, begun, 0);
    await reaches(begun);
    await abandon(hanging);
    Atomics.add(gate, 0, 1);
    const { own, child } = await parent;
    end.resolve();
    expect([own, child]).not.toContain(await neighbour);
  });

  test('serves on if a neighbour needs a task from outside, and then reports the loss of its state', async () => {
    const [arena, begun, end] = [new Arena({ lanes: 1 }), sharedInts(), new Completer()];
    const hanging = hangIn(arena);
    const neighbour = arena.enqueue(pendingUntil, end, begun, 0);
    await reaches(begun);
    await abandon(hanging);
    await Promise.all([arena.enqueue(tasks.append, 'lost'), arena.enqueue(tasks.release, end), neighbour]);
    await expect(arena.enqueue(tasks.readLog)).rejects.toThrow('its state with it');
    await arena.initialize();
    expect(await arena.enqueue(tasks.readLog)).toBeUndefined();
  });

  test('is not ended later if it has begun to end, and the abandoned code has ended first', () =>
    withFolder({}, async (folder) => {
      const [arena, pipe, begun, end] = [new Arena({ lanes: 1 }), join(folder, 'pipe'), sharedInts(), new Completer()];
      execFileSync('mkfifo', [pipe]);
      await arena.enqueue(tasks.append, 'kept');
      const late = arena.enqueue(tasks.readPipe.with({ grace: 0 }), pipe, begun);
      const neighbour = arena.enqueue(pendingUntil, end, begun, 0);
      await reaches(begun, 2);
      await abandon(late);
      end.resolve();
      await neighbour;
      await writeFile(pipe, 'go');
      // Longer than a lane that is ending may take.
      await arena.enqueue(importTask(module, 'node:timers/promises', 'setTimeout'), 2000);
      expect(await arena.enqueue(tasks.readLog)).toEqual(['kept']);
    }));

  test('keeps its state if it serves on, and the abandoned code has ended', async () => {
    const [arena, gate, begun, end] = [new Arena({ lanes: 1 }), sharedInts(), sharedInts(), new Completer()];
    const late = arena.enqueue(gather.with({ grace: 0 }), gate, 2);
    const neighbour = arena.enqueue(pendingUntil, end, begun, 0);
    await reaches(begun);
    await abandon(late);
    Atomics.add(gate, 0, 1);
    await Promise.all([arena.enqueue(tasks.append, 'kept'), arena.enqueue(tasks.release, end), neighbour]);
    expect(await arena.enqueue(tasks.readLog)).toEqual(['kept']);
  });

  test('is ended if that task keeps its event loop from turning, even from inside another arena', async () => {
    const [arena, begun] = [new Arena({ lanes: 1 }), sharedInts()];
    const neighbour = hangIn(arena);
    const stuck = arena.enqueue(tasks.hangInside.with({ grace: 0 }), new Arena(), begun);
    await reaches(begun);
    await abandon(stuck);
    await expect(neighbour).rejects.toThrow('did not turn');
  });
});

test('async tasks overlap on one lane while the setup of another blocks', async () => {
  const [begun, gate, arrived] = [sharedInts(), new Completer(), sharedInts()];
  await new Arena({ maxConcurrency: 4 }).initialize(); // Idle lanes, which the arena has no slot for.
  const arena = new Arena({ maxConcurrency: 2, setup: partial(partial(tasks.setUpFirstAtGate, begun), gate) });
  await arena.enqueue(add, 1, 2);
  while (stats(arena).suspensions === 0) await setTimeout(1);
  await Promise.all(times(10, () => arena.enqueue(gather, arrived, 10)));
  gate.resolve();
  expect(arrived[0]).toBe(10);
});

describe.each([{ maxConcurrency: 3 }, { lanes: 3 }])('setup in an arena with %j', (options) => {
  test('has run on every lane when initialize settles, and runs once on each', async () => {
    const counters = sharedInts(2);
    const arena = new Arena({ ...options, setup: partial(tasks.setUp, counters) });
    wait(arena.initialize());
    expect(counters[0]).toBe(3);
    for (let round = 0; round < 20; round++) {
      const lanes = await Promise.all(times(50, () => arena.enqueue(tasks.describeLane)));
      expect(lanes.filter(({ setUps }) => setUps !== 1)).toEqual([]);
    }
  });

  test('that fails rejects initialize and the queued tasks with its error, and is tried again', async () => {
    const counters = sharedInts(2);
    counters[1] = 1e6;
    const arena = new Arena({ ...options, setup: partial(tasks.setUp, counters) });
    await expect(arena.initialize()).rejects.toThrow('no database');
    const results = await Promise.allSettled(times(100, () => arena.enqueue(add, 1, 2)));
    expect(new Set(results.map(({ reason }) => reason?.message))).toEqual(new Set(['no database']));
    await shutdown();
    counters[1] = 0;
    expect(await arena.enqueue(tasks.readLog)).toEqual([]);
  });

  test('that kills its lane fails the task', async () => {
    const arena = new Arena({ ...options, setup: tasks.setUpAndDie });
    await expect(arena.enqueue(add, 1, 2)).rejects.toThrow('process.exit(4)');
  });

  test('that returns a future has ended only when that has', async () => {
    const flag = sharedInts();
    const arena = new Arena({ ...options, setup: partial(tasks.setUpByFuture, flag) });
    expect(await arena.enqueue(tasks.readFlag, flag)).toBe(1);
  });

  test('that blocks ties up no more lanes than the arena has slots', async () => {
    const [begun, gate] = [sharedInts(), new Completer()];
    const arena = new Arena({ ...options, setup: partial(partial(tasks.setUpAtGate, begun), gate) });
    const sums = times(10, () => arena.enqueue(add, 1, 2));
    await reaches(begun, 3);
    expect(await new Arena({ lanes: 1 }).enqueue(add, 1, 2)).toBe(3);
    expect(stats(arena).lanes).toBe(3);
    gate.resolve();
    expect(await Promise.all(sums)).toEqual(times(10, () => 3));
  });

  test('may start tasks of its own', async () => {
    const arena = new Arena({ ...options, setup: partial(tasks.setUpWithHelp, add) });
    expect(await arena.enqueue(tasks.readLog)).toEqual([42]);
  });
});
