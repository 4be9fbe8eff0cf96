// No task harms another, and what the scheduler has learnt changes no outcome.
const { setTimeout } = require('node:timers/promises');
const { Arena, Channel, Completer, init, shutdown, spawn, stats, wait } = require('green-arena');
const { runProgram, runProject } = require('./support/programs');
const { describeSchedulers, reaches, sharedInts, times } = require('./support/schedulers');
const { add, echoLater, fail, gather, waitFor } = require('./tasks/basic');
const { busyFor, countUntilAsync, pendingUntil } = require('./tasks/endless');
const tasks = require('./tasks/faulty');

const lost = { name: 'LaneLostError', message: expect.stringMatching(/stray|process\.exit\(7\)/) };

describe.each(['green threads', 'an arena'])('on %s with one slot', (kind) => {
  let start;
  beforeEach(() => {
    init({ workers: 1 });
    const arena = kind === 'an arena' && new Arena({ maxConcurrency: 1 });
    start = (...args) => (arena ? arena.enqueue(...args) : spawn(...args));
  });
  afterEach(() => shutdown());

  /** Calls `use` while another async task is pending, and checks that this then ends well. */
  async function besideNeighbour(use) {
    const [gate, threads] = [new Completer(), sharedInts(2)];
    const neighbour = start(pendingUntil, gate, threads, 0);
    await reaches(threads);
    await use(threads).finally(() => gate.resolve());
    expect(await neighbour).toBe(threads[0]);
  }

  /** A function that has only ever returned values, and so is run on the stack of whoever waits for it. */
  async function seemingSynchronous(task, ...args) {
    for (let i = 0; i < 3; i++) await start(waitFor, task, ...args);
    return task;
  }

  describe('a stray error', () => {
    test.each(Object.keys(tasks.FAULTS))('fails its own task, and no neighbour: %s', async (fault) => {
      await besideNeighbour(async (threads) => {
        await expect(start(tasks.commit, fault, threads, 1)).rejects.toMatchObject(lost);
        expect(threads[1]).toBe(threads[0]);
        expect(await start(echoLater, 'next')).toBe('next');
      });
    });

    test.each(['timer', 'immediate', 'tick', 'file callback', 'forgotten await', 'exit'])(
      'fails a child, and not the waiter on whose stack that runs: %s',
      async (fault) => {
        await start(tasks.outcomeOfChild, await seemingSynchronous(tasks.commitIfAsked));
        expect(await start(tasks.outcomeOfChild, tasks.commitIfAsked, fault)).toBe('LaneLostError');
      },
    );

    test('is left to a handler that the program has for it', async () => {
      await besideNeighbour(async () => expect(await start(tasks.handleOwnError)).toBe('stray'));
    });
  });

  describe.each(['timeout', 'signal'])('a %s', (cause) => {
    test.each(Object.keys(tasks.STUBBORN))('stops %s before it rejects, and nothing else', async (name) => {
      await besideNeighbour(async () => {
        const [progress, controller] = [sharedInts(), new AbortController()];
        const options = cause === 'timeout' ? { timeout: 30 } : { signal: controller.signal };
        const future = start(tasks.STUBBORN[name].with({ ...options, grace: 10 }), progress);
        if (cause === 'signal') await reaches(progress).then(() => controller.abort());
        await expect(future).rejects.toMatchObject({ name: cause === 'timeout' ? 'TimeoutError' : 'AbortError' });
        const last = progress[0];
        await start(echoLater, 0, 20);
        expect(progress[0]).toBe(last);
      });
    });
  });

  test('a timeout leaves out the time without a slot', async () => {
    const [arrived, stop, progress] = [sharedInts(), sharedInts(), sharedInts(9)];
    const timed = start(gather.with({ timeout: 1000 }), arrived, 2);
    await reaches(arrived);
    // An arena does not preempt, so there one task keeps it from its slot for good.
    const hog = start(countUntilAsync.with({ dedicated: true }), stop, progress, 0);
    await reaches(progress);
    if (kind === 'an arena') await setTimeout(1200);
    Atomics.add(arrived, 0, 1);
    Atomics.store(stop, 0, 1);
    await expect(Promise.all([timed, hog])).resolves.toHaveLength(2);
  });

  test.each([false, true])('100,000 async tasks are pending on a few lanes (one signal: %s)', async (hasSignal) => {
    const [gate, threads] = [new Completer(), sharedInts(100_000)];
    const task = pendingUntil.with({ signal: hasSignal ? new AbortController().signal : undefined });
    const all = times(threads.length, (i) => start(task, gate, threads, i));
    while (threads.includes(0)) await setTimeout(10);
    gate.resolve();
    expect(new Set(await Promise.all(all)).size).toBeLessThanOrEqual(24);
  });

  describe('a function that has returned values', () => {
    test.each(['microtask', 'timer', 'immediate', 'file', 'child'])('may return a promise: %s', async (how) => {
      expect(await start(waitFor, await seemingSynchronous(tasks.newLookUp(), 'cached'), how)).toBe(how);
    });

    test('is still itself after an await, and may reject', async () => {
      const [one, other] = [tasks.newLookUp(), tasks.newLookUp()];
      for (const task of [one, other]) await seemingSynchronous(task, 'cached');
      expect(await tasks.request.run('mine', () => start(waitFor, one, 'identity'))).toBe('mine');
      await expect(start(waitFor, other, 'rejection')).rejects.toThrow('not found');
    });

    test("is stopped by its waiter's timeout in a callback that never ends", async () => {
      const task = await seemingSynchronous(tasks.newLookUp(), 'cached');
      await expect(start(waitFor.with({ timeout: 50 }), task, 'endless immediate')).rejects.toThrow('timeout');
      expect(await start(add, 1, 2)).toBe(3);
    });
  });

  test('a function that has returned promises may wait, even for a neighbour on its lane', async () => {
    await start(tasks.waitIfGiven);
    for (let round = 0; round < 2; round++) {
      const [gate, threads] = [new Completer(), sharedInts(2)];
      const neighbour = start(tasks.releaseWhenBegun, gate, threads);
      await reaches(threads, 1, 1);
      expect(await start(tasks.waitIfGiven, gate, threads)).toBe('released');
      await neighbour;
    }
  });

  test('a wait after an await is refused every time, wherever the task runs', async () => {
    const task = await seemingSynchronous(tasks.newLookUp(), 'cached');
    for (const future of [() => start(waitFor, task, 'late wait'), () => start(task, 'late wait')]) {
      await expect(future()).rejects.toMatchObject({ code: 'ERR_WAIT_IN_ASYNC_TASK' });
      expect(await start(task, 'wait')).toBe('wait');
    }
  });

  test('a failure in a wait for several cancels none of the others', async () => {
    for (let round = 0; round < 5; round++)
      expect(await start(tasks.waitForSeveral, fail)).toEqual(['early', 'received']);
  });

  test('nor one that runs on the stack of that wait', async () => {
    for (let round = 0; round < 4; round++)
      expect(await start(tasks.waitBesideSelfSufficient, fail)).toEqual(['early', 'own']);
  });

  test('a lane serves on after a dedicated task has stopped for its timeout', async () => {
    for (let round = 0; round < 3; round++) {
      await expect(start(tasks.napAsync.with({ dedicated: true, timeout: 5 }), Infinity)).rejects.toThrow('timeout');
      expect(await start(add, 1, 2)).toBe(3);
    }
  });

  test('100,000 short async tasks under one signal all end', async () => {
    const task = tasks.identity.with({ signal: new AbortController().signal });
    expect((await Promise.all(times(100_000, (i) => start(task, i)))).every((value, i) => value === i)).toBe(true);
  });

  test('tasks that loop on wait(spawn()) let a task from outside in', async () => {
    const [stop, progress] = [sharedInts(), sharedInts()];
    const looper = start(tasks.forkUntil, add, stop, progress);
    await reaches(progress, 100);
    expect(await start(add, 1, 2)).toBe(3);
    Atomics.store(stop, 0, 1);
    await looper;
  });

  test('a ring of 60 blocked tasks needs no option', async () => {
    const links = times(61, () => new Channel());
    const ring = times(60, (i) => start(tasks.passOn, links[i + 1], links[i]));
    expect((await Promise.all([links[0].recv(), links[60].send(0), ...ring]))[0]).toBe(60);
  });
});

describe('a short task passes long ones that fill the slots', () => {
  beforeEach(() => init({ workers: 2 }));
  afterEach(() => shutdown());

  test.each([
    ['parseAsync', 'another async function', () => spawn(echoLater, 0)],
    ['parseAsync', 'the same function', () => spawn(tasks.parseAsync)],
    ['parse', 'the same function', () => spawn(tasks.parse)],
  ])('they call %s, and it calls %s', async (name, _, startShort) => {
    for (let round = 0; round < 3; round++) {
      const [stop, progress] = [sharedInts(), sharedInts(4)];
      await Promise.all(times(20, startShort));
      const long = [];
      for (let i = 0; i < progress.length; i++) {
        long.push(spawn(tasks[name], stop, progress, i));
        await reaches(progress, 1, i);
      }
      await Promise.all(times(20, startShort));
      expect(long.map(({ state }) => state)).toEqual(times(4, () => 'pending'));
      Atomics.store(stop, 0, 1);
      await Promise.all(long);
    }
  });

  test('and a batch of long ones stays on a few lanes', async () => {
    await spawn(busyFor, 0);
    expect(new Set(await Promise.all(times(200, () => spawn(busyFor, 25)))).size).toBeLessThanOrEqual(10);
  });
});

describe('when lanes are short', () => {
  afterEach(() => shutdown());

  test('tasks behind sleepers wait for them', async () => {
    init({ workers: 2, maxLanes: 3 });
    await Promise.all([700, 700, 700, 1, 1].map((ms) => spawn(tasks.sleepFor, ms)));
    expect(stats().lanes).toBeLessThanOrEqual(3);
  });

  test('a ring that cannot fit fails, and the error names the limit', async () => {
    init({ workers: 2, maxLanes: 4 });
    const links = times(7, () => new Channel());
    const ring = times(6, (i) => spawn(tasks.passOn, links[i + 1], links[i]));
    expect(() => wait(ring)).toThrow('maxLanes is 4');
    for (const future of ring) future.cancel();
  });

  test("timed parents on all of an arena's own lanes do not keep their timed children out", async () => {
    const arena = new Arena({ lanes: 2 });
    const [arrived, timeout] = [sharedInts(), 600_000];
    const parent = tasks.gatherAndAwait.with({ timeout });
    expect(await Promise.all(times(2, () => arena.enqueue(parent, arrived, echoLater.with({ timeout }))))).toEqual([
      1, 1,
    ]);
  });

  test('a lane that waits for what the main thread will send is no shortage', async () => {
    const [arena, channel] = [new Arena({ lanes: 1 }), new Channel()];
    const both = [arena.enqueue(waitFor, tasks.returnReceive, channel), arena.enqueue(add, 1, 2)];
    await setTimeout(700);
    await channel.send('late');
    expect(await Promise.all(both)).toEqual(['late', 3]);
  });

  test('an arena cannot ask for more than there can be', () => {
    init({ maxLanes: 4 });
    expect(() => new Arena({ lanes: 5 })).toThrow(/only 4 in all.*maxLanes/);
  });

  test('tasks wait for the lanes there are while no further one can start', async () => {
    expect(await runProgram('shortage.js', 'no new lanes')).toMatchObject({ code: 0, stdout: '6\n', stderr: '' });
  });

  test('a long wait gives one warning, which names the cause', async () => {
    const { code, stdout, stderr } = await runProgram('shortage.js', 'long wait');
    expect([code, stdout]).toEqual([0, '4\n']);
    expect(stderr.match(/Warning: .*/g)).toEqual([expect.stringMatching(/waiting for a lane.*maxLanes is 2/)]);
  });

  test.each([
    ['a task', 'await spawn(task(import.meta, () => 1))'],
    ['a map', 'await parallelMap([1, 2], task(import.meta, (n) => n))'],
  ])('a module that starts %s of its own as it loads is told to use isMain()', async (_, call) => {
    const files = {
      'table.mjs': `import { parallelMap, spawn, task } from 'green-arena'; ${call};`,
      'main.mjs': `import { init, stats } from 'green-arena';
        init({ workers: 2 });
        await import('./table.mjs').catch(({ message }) => console.log(stats().lanes < 5, message));`,
    };
    expect((await runProject(files, ['main.mjs'])).stdout).toMatch(/^true .*table\.mjs.*isMain/);
  });
});

describeSchedulers(({ start }) => {
  test('an abort of a shared signal stops all of its tasks, and none under another', async () => {
    const [gate, progress, threads] = [new Completer(), sharedInts(), sharedInts(10)];
    const [doomed, spared] = times(2, () => new AbortController());
    const stubborn = tasks.STUBBORN['a loop of timers'].with({ signal: doomed.signal, grace: 5 });
    const pairs = times(10, (i) => [
      start(stubborn, progress).catch((error) => error.name),
      start(pendingUntil.with({ signal: spared.signal, grace: 5 }), gate, threads, i),
    ]);
    while (threads.includes(0)) await setTimeout(1);
    doomed.abort();
    expect(await Promise.all(pairs.map(([first]) => first))).toEqual(times(10, () => 'AbortError'));
    gate.resolve();
    expect(await Promise.all(pairs.map(([, second]) => second))).toEqual([...threads]);
  });
});

test.each(['on green threads', 'on an arena', 'beside a first promise'])(
  'an error of a task that has ended is reported, and fails no other: %s',
  async (kind) => {
    const { code, stdout, stderr } = await runProgram('faults.js', `late error ${kind}`);
    expect([code, stdout]).toEqual([0, 'true\n']);
    expect(stderr).toMatch(/belongs to no running task: uncaught Error: stray/);
  },
);
