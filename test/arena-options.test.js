const { readFileSync } = require('node:fs');
const {
  Arena,
  Completer,
  TaskGroup,
  limitParallelism,
  partial,
  shutdown,
  spawn,
  stats,
  topology,
  wait,
} = require('green-arena');
const { printed, runProject } = require('./support/programs');
const { reaches, sharedInts, times } = require('./support/schedulers');
const tasks = require('./tasks/arenas');
const { add, count, echoLater, meet, waitFor } = require('./tasks/basic');
const { countAsync, occupy, occupyAsync, occupySync } = require('./tasks/scheduling');

afterEach(() => shutdown());

describe('reserved slots', () => {
  test('(4, 1) runs three tasks, and a thread that enters beside them', async () => {
    const arena = new Arena({ maxConcurrency: 4, reservedSlots: 1 });
    const arrived = sharedInts();
    const hogs = times(3, () => arena.enqueue(meet, arrived, 4));
    await reaches(arrived, 3);
    const fourth = arena.enqueue(add, 1, 2);
    await spawn(echoLater, 0, 50);
    expect(fourth.state).toBe('pending');
    arena.execute(() => meet.fn(arrived, 4));
    await Promise.all([...hogs, fourth]);
  });

  test('(1, 1) runs an enqueued task beside the thread that enters, but not two tasks', async () => {
    const arena = new Arena({ maxConcurrency: 1, reservedSlots: 1 });
    const arrived = sharedInts();
    const partner = arena.enqueue(meet, arrived, 2);
    arena.execute(() => meet.fn(arrived, 2));
    await partner;
    const gauge = sharedInts(3);
    arena.execute(() => wait(times(50, (i) => spawn(i % 2 ? occupySync : occupyAsync, gauge))));
    expect(gauge[1]).toBe(1);
  });

  test('(4, 4) refuses enqueue, and runs what execute starts', () => {
    const arena = new Arena({ maxConcurrency: 4, reservedSlots: 4 });
    expect(() => arena.enqueue(add, 1, 2)).toThrow('reserved');
    expect(arena.execute(() => wait(new TaskGroup().run(waitFor, echoLater, 3)))).toBe(3);
  });
});

test('of two arenas that compete for the CPUs, the one with high priority finishes first', async () => {
  const arenas = ['low', 'high'].map((priority) => new Arena({ maxConcurrency: topology().cpus, priority }));
  await new Arena({ maxConcurrency: 2 * topology().cpus }).initialize();
  // The high one has more to do, and starts second.
  const sizes = [200 * topology().cpus, 400 * topology().cpus];
  const left = sharedInts(3);
  left.set(sizes);
  for (const arena of arenas) arena.pause();
  const futures = arenas.map((arena, i) => times(sizes[i], () => arena.enqueue(tasks.race, left, i)));
  for (const arena of arenas) arena.resume();
  const [low, high] = futures.map((list) => wait(list));
  expect([low.at(-1), high.at(-1)]).toEqual([false, true]);
});

describe('limitParallelism', () => {
  test('bounds all arenas together, and the smallest live limit wins', async () => {
    const arenas = times(2, () => new Arena({ maxConcurrency: 3 }));
    const mostAtOnce = () => {
      const gauge = sharedInts(3);
      wait(times(120, (i) => arenas[i % 2].enqueue(i % 3 ? occupySync : occupyAsync, gauge)));
      return gauge[1];
    };
    mostAtOnce();
    const [two, one] = [limitParallelism(2), limitParallelism(1)];
    expect(mostAtOnce()).toBe(1);
    one[Symbol.dispose]();
    one[Symbol.dispose]();
    expect(mostAtOnce()).toBeLessThanOrEqual(2);
    const pair = sharedInts();
    wait(arenas.map((arena) => arena.enqueue(meet, pair, 2)));
    two[Symbol.dispose]();
    const all = sharedInts();
    wait(times(6, (i) => arenas[i % 2].enqueue(meet, all, 6)));
  });

  test('of 1 lets a task in one arena wait for a task in another', () => {
    const limit = limitParallelism(1);
    const [first, second] = times(2, () => new Arena({ maxConcurrency: 1 }));
    expect(wait(first.enqueue(tasks.waitInOther, second))).toBe(3);
    first.execute(() => occupy(sharedInts(3)));
    limit[Symbol.dispose]();
  });
});

test('initialize starts the lanes before the first task', async () => {
  const arena = new Arena({ maxConcurrency: 3 });
  await arena.initialize();
  expect(stats().lanes).toBe(3);
  const arrived = sharedInts();
  wait(times(3, () => arena.enqueue(meet, arrived, 3)));
  expect(stats().lanes).toBe(3);
});

test('no task starts between pause and resume', async () => {
  const arena = new Arena({ maxConcurrency: 2 });
  const counter = sharedInts();
  for (let round = 0; round < 200; round++) {
    arena.pause();
    const futures = [arena.enqueue(count, counter), arena.enqueue(countAsync, counter)];
    await spawn(round % 50 ? add : echoLater, 0, 10);
    expect(counter[0]).toBe(2 * round);
    arena.resume();
    wait(futures);
  }
});

test('current is the arena of the task or of execute', async () => {
  const arena = new Arena();
  expect([Arena.current(), await spawn(tasks.currentArena)]).toEqual([undefined, undefined]);
  expect(arena.execute(() => Arena.current())).toBe(arena);
  expect(await arena.enqueue(waitFor, tasks.currentArena)).toBe(arena);
  expect(await new TaskGroup().run(tasks.currentArena)).toBeInstanceOf(Arena);
});

describe('constraints', () => {
  const { numaNodes, coreTypes, cpus, tbbVersion } = topology();

  test('topology describes the machine', () => {
    expect([cpus, tbbVersion]).toEqual([require('node:os').availableParallelism(), expect.stringMatching(/^20\d\d\./)]);
  });

  test('are honoured, or refused where oneTBB cannot bind threads', async () => {
    if (numaNodes.length === 0) {
      expect(() => Arena.perNumaNode()).toThrow('tbbbind');
      expect(() => new Arena({ maxThreadsPerCore: 1 })).toThrow('tbbbind');
      return;
    }
    const expand = (list) =>
      list.split(',').flatMap((range) => {
        const [first, last = first] = range.split('-').map(Number);
        return times(last - first + 1, (i) => first + i);
      });
    const arenas = Arena.perNumaNode({ maxConcurrency: 1 });
    expect(arenas).toHaveLength(numaNodes.length);
    for (const [i, arena] of arenas.entries()) {
      const ofNode = expand(readFileSync(`/sys/devices/system/node/node${numaNodes[i]}/cpulist`, 'utf8'));
      expect(ofNode).toEqual(expect.arrayContaining(expand(await arena.enqueue(tasks.allowedCpus))));
    }
    const narrow = new Arena({ coreType: coreTypes.at(-1), maxThreadsPerCore: 1 });
    expect(expand(await narrow.enqueue(tasks.allowedCpus))).toHaveLength(narrow.maxConcurrency);
  });
});

describe('observers', () => {
  test.each(['enter', 'enterLater'])(
    '%s and exit alternate on each lane, around the tasks of the arena',
    async (onEntry) => {
      const arena = new Arena({ maxConcurrency: 2 });
      expect(await arena.enqueue(tasks.isEntered)).toBe(false);
      const observer = arena.observe({ onEntry: tasks[onEntry], onExit: tasks.exit });
      for (let round = 0; round < 20; round++) {
        expect(wait(times(10, () => arena.enqueue(waitFor, tasks.isEntered)))).not.toContain(false);
        expect(await spawn(tasks.isEntered)).toBe(false);
      }
      observer[Symbol.dispose]();
      expect(await arena.enqueue(tasks.isEntered)).toBe(false);
      expect(stats(arena).completed).toBe(402);
    },
  );

  test('run on a thread that enters, once', () => {
    const arena = new Arena();
    arena.observe({ onEntry: tasks.enter, onExit: tasks.exit });
    expect([arena.execute(() => arena.execute(tasks.isEntered.fn)), tasks.isEntered.fn()]).toEqual([true, false]);
  });

  test.each([{ lanes: 1 }, { maxConcurrency: 2 }])(
    'may wait for tasks of their own, in an arena with %j',
    async (options) => {
      const arena = new Arena(options);
      arena.observe({ onEntry: tasks.enterWithHelp, onExit: tasks.exit });
      expect(await arena.enqueue(tasks.isEntered)).toBe(true);
      await arena.close();
    },
  );

  test('that block in their exit leave the slot to the next task', async () => {
    const [arena, begun, gate] = [new Arena({ maxConcurrency: 1 }), sharedInts(), new Completer()];
    arena.observe({ onExit: partial(partial(tasks.exitAtGate, begun), gate) });
    await arena.enqueue(add, 1, 2);
    await reaches(begun);
    expect(await arena.enqueue(add, 3, 4)).toBe(7);
    gate.resolve();
    await arena.close();
  });

  test('keep the process alive for an exit that has no entry', async () => {
    const main = `import { setTimeout } from 'node:timers/promises';
      import { Arena, isMain, task } from 'green-arena';
      const leave = task(import.meta, async () => console.log(await setTimeout(20, 'left')));
      const nothing = task(import.meta, () => {});
      if (isMain()) {
        const arena = new Arena({ maxConcurrency: 1 });
        arena.observe({ onExit: leave });
        await arena.enqueue(nothing);
      }`;
    expect(await runProject({ 'main.mjs': main }, ['main.mjs'])).toEqual(printed('left\n'));
  });

  test('that throw are reported, and stop no task', async () => {
    const main = `import { Arena, isMain, task } from 'green-arena';
      const broken = task(import.meta, function broken() { throw new Error('no device'); });
      const one = task(import.meta, () => 1);
      if (isMain()) {
        const warnings = [];
        process.on('warning', (warning) => warnings.push(warning.message));
        process.on('exit', () => console.log(warnings.length, warnings[0]));
        const arena = new Arena({ maxConcurrency: 1 });
        arena.observe({ onEntry: broken, onExit: broken });
        console.log(await arena.enqueue(one), arena.execute(one.fn));
      }`;
    expect(await runProject({ 'main.mjs': main }, ['--no-warnings', 'main.mjs'])).toEqual(
      printed('1 1\n4 The arena observer "broken" failed: no device\n'),
    );
  });
});
