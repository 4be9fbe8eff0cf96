const { setTimeout } = require('node:timers/promises');
const { Channel, init, loadNative, sharedCopy, shutdown, spawn, stats } = require('green-arena');
const { compile } = require('./support/libraries');
const { printed, runProgram } = require('./support/programs');
const { advances, reaches, sharedInts, times } = require('./support/schedulers');
const { add } = require('./tasks/basic');
const { sendThenReceive } = require('./tasks/channels');
const { countUntil } = require('./tasks/endless');

const library = compile('tasks.c');
const tasks = { ...loadNative(library), ...loadNative(compile('more.cc')) };

describe('on one worker', () => {
  afterEach(() => shutdown());

  /** Starts each with `flags` and its index, and has `meanwhile` run among them `rounds` times. */
  async function among(starts, rounds, meanwhile) {
    const flags = sharedInts(starts.length + 1);
    const futures = starts.map((start, i) => start(flags, i + 1));
    for (let round = 0; round < rounds; round++) {
      for (let i = 1; i <= starts.length; i++) await advances(flags, i);
      await meanwhile();
    }
    Atomics.store(flags, 0, 1);
    return { results: await Promise.all(futures), flags };
  }

  const loop = (flags, index) => spawn(tasks.loop, flags, index);
  const nap = async () => expect(await spawn(tasks.nap, sharedInts(2), 2)).toBe(0);

  test('three endless loops all advance, and a sleeper wakes', async () => {
    init({ workers: 1 });
    await among([loop, loop, loop], 10, nap);
    expect(stats().preemptions).toBeGreaterThan(10);
  });

  test('they do not all run at once', async () => {
    init({ workers: 1, quantum: 60_000 });
    const flags = sharedInts(3);
    const both = [loop(flags, 1), loop(flags, 2)];
    await advances(flags, 1);
    await setTimeout(50);
    expect(flags[2]).toBe(0);
    Atomics.store(flags, 0, 1);
    await Promise.all(both);
  });

  test('loops in C and in TypeScript share the worker, with short tasks of both kinds', async () => {
    init({ workers: 1 });
    await among([loop, (flags, index) => spawn(countUntil, flags, flags, index), loop], 5, async () => {
      expect(await Promise.all([spawn(add, 1, 2), spawn(tasks.fib, 10)])).toEqual([3, 55]);
    });
  });

  test('a loop that gets its slot straight from a waiting lane is preempted too', async () => {
    init({ workers: 1 });
    const [flags, go, never] = [sharedInts(3), new Channel(), new Channel()];
    const looping = spawn(tasks.receiveThenLoop, go, flags);
    await reaches(flags, 1, 2);
    const waiting = spawn(sendThenReceive, go, never);
    await advances(flags, 1);
    await nap();
    Atomics.store(flags, 0, 1);
    await Promise.all([looping, never.send(1), waiting]);
  });

  test('a task that keeps starting children that block starves no other', async () => {
    init({ workers: 1 });
    const flags = sharedInts(2);
    const server = spawn(tasks.keepStartingNaps, flags, Infinity);
    await reaches(flags, 100);
    expect(await spawn(tasks.add, 1, 2)).toBe(3);
    server.cancel();
    await expect(server).rejects.toMatchObject({ name: 'AbortError' });
  });

  test('tasks in malloc, free, snprintf and a shared mutex get right results at a quantum of 1 ms', async () => {
    init({ workers: 1, quantum: 1 });
    const total = sharedCopy(new Float64Array(1));
    const end = performance.now() + 1000 * Number(process.env.CHURN_SECONDS ?? 1);
    const churn = (flags, index) => spawn(tasks.churn, flags, index, total);
    const { flags } = await among(
      times(6, () => churn),
      10,
      async () => {
        do expect(await spawn(tasks.sumOfChildren, 100)).toBe(5050);
        while (performance.now() < end);
      },
    );
    expect(total[0]).toBe(flags.subarray(1).reduce((a, b) => a + b));
  });

  test('a task that sleeps in system calls loses its slot, and is never interrupted', async () => {
    init({ workers: 1, quantum: 1 });
    const sleeper = (flags, index) => spawn(tasks.sleepInSystem, flags, index);
    expect((await among([sleeper, sleeper, sleeper], 60, nap)).results).toEqual([0, 0, 0]);
  });
});

describe('a program', () => {
  const run = (scenario) => runProgram('native.js', `${scenario}:${library}`);

  test.each([
    ['only native', '610 0\ndone\n'],
    ['larger stack', '3500\n'],
    ['WebAssembly out of bounds', 'RuntimeError\n'],
    ['terminated owner', '3\n'],
    ['signal', ''],
    ['restart', '100 0\n100 0\n'],
  ])('ends by itself: %s', async (scenario, output) => {
    expect(await run(scenario)).toEqual(printed(output));
  });

  test('that overflows a stack ends with a message that names the task and the option', async () => {
    const { code, stderr } = await run('overflow');
    expect(code).toMatch(/SIGSEGV|SIGBUS/);
    expect(stderr).toMatch(/"useStack" overflowed its stack of 262144 bytes.*stackSize/);
  });

  test('is told by shutdown of a task that ignores its cancellation, and can exit', async () => {
    expect(await run('deaf')).toEqual({ code: 7, stdout: 'TimeoutError true pending\n', stderr: '' });
  });
});
