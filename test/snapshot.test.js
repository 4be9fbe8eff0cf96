const { spawn: spawnProcess } = require('node:child_process');
const { once } = require('node:events');
const { join } = require('node:path');
const { setTimeout } = require('node:timers/promises');
const graphviz = require('@viz-js/viz');
const {
  Arena,
  AsyncValue,
  Channel,
  Completer,
  TaskGroup,
  dumpOnSignal,
  loadNative,
  shutdown,
  snapshot,
  spawn,
  stats,
} = require('green-arena');
const { compile } = require('./support/libraries');
const { root, runProgram } = require('./support/programs');
const { describeSchedulers, reaches, sharedInts, times } = require('./support/schedulers');
const { add, awaitFor, fib, gather, meet, waitFor } = require('./tasks/basic');
const { collect } = require('./tasks/channels');
const tasks = require('./tasks/diagnostics');

const native = loadNative(compile('tasks.c'));
const AWKWARD = 'say "hi" \\n \\ &amp; <b>\nsecond é line';

/** Names in the place of ids, and no numbers, once that many tasks are waiting or held. */
async function settledPicture(count) {
  for (;;) {
    const taken = snapshot();
    if (taken.tasks.filter(({ waitsFor }) => waitsFor && waitsFor !== 'a promise').length >= count) {
      const nameOf = (id) => taken.tasks.find((task) => task.id === id)?.name ?? '';
      const lines = taken.tasks.map(({ name, parent, state, waitsFor = '' }) =>
        `${nameOf(parent)}/${name}: ${state} ${waitsFor.replaceAll(/ #?\d+/g, '')}`.trim(),
      );
      return { taken, lines: lines.sort(), cycles: taken.cycles.map((cycle) => cycle.map(nameOf).sort()) };
    }
    await setTimeout(1);
  }
}

const named = (task, name) => task.with({ name });

describeSchedulers(({ start }) => {
  test('a snapshot has each task, its parent and what it waits for', async () => {
    const [channel, gate, value] = [new Channel(), new Completer(), new AsyncValue(0)];
    const turn = await value.write();
    const futures = [
      start(named(waitFor, 'outer'), named(collect, 'reader'), channel),
      start(named(awaitFor, 'awaiting'), named(tasks.joinOne, 'joiner'), named(tasks.awaitGate, 'member'), gate),
      start(named(tasks.leave, 'returned'), named(tasks.awaitGate, 'left'), gate),
      start(named(add, 'dependent'), gate.future, 1),
      start(named(add, 'next in turn'), value.get(), 1),
      start(native.relay, channel, new Channel()),
    ];
    const { lines, cycles } = await settledPicture(10);
    expect(lines).toEqual([
      '/awaiting: waiting task "joiner"',
      '/dependent: held Completer',
      '/next in turn: held its turn to read AsyncValue',
      '/outer: waiting task "reader"',
      '/relay: waiting a value from Channel',
      '/returned: waiting its children',
      'awaiting/joiner: waiting a TaskGroup',
      'joiner/member: waiting Completer',
      'outer/reader: waiting a value from Channel',
      'returned/left: waiting Completer',
    ]);
    turn[Symbol.dispose]();
    gate.resolve(1);
    channel.close();
    await Promise.all(futures);
    expect([cycles, snapshot().tasks]).toEqual([[], []]);
  });

  test('snapshots can be taken while tasks come and go', async () => {
    const busy = times(4, (i) => start(i % 2 ? fib : native.fib, 21));
    while (busy.some(({ state }) => state === 'pending')) {
      const ids = snapshot().tasks.map(({ id }) => id);
      expect(new Set(ids).size).toBe(ids.length);
      await setTimeout(0);
    }
    expect(await Promise.all(busy)).toEqual(times(4, () => 10946));
  });
});

describe('a snapshot', () => {
  afterAll(() => shutdown());

  test('tells running tasks from queued ones and from those that await a promise', async () => {
    const arena = new Arena({ maxConcurrency: 1 });
    const [pending, running] = [sharedInts(), sharedInts()];
    const futures = [spawn(named(gather, 'pending'), pending, 2), arena.enqueue(named(meet, 'running'), running, 2)];
    await Promise.all([reaches(pending), reaches(running)]);
    futures.push(arena.enqueue(named(add, 'queued'), 1, 2));
    const handle = new TaskGroup().defer(named(add, 'deferred'), 1, 2);
    while (!snapshot().tasks.some(({ waitsFor }) => waitsFor === 'a promise')) await setTimeout(1);
    expect((await settledPicture(1)).lines.slice(-2)).toEqual(['/queued: queued', '/running: running']);
    expect(String(snapshot())).toMatch(/"deferred" #\d+ .*held for its handle to be run/);
    handle[Symbol.dispose]();
    for (const counter of [pending, running]) Atomics.add(counter, 0, 1);
    await Promise.all(futures);
  });

  test('finds a cycle through a native task, and Graphviz draws it with every name as it is', async () => {
    const [there, back] = [new Channel(), new Channel()];
    const futures = [spawn(native.relay, there, back), spawn(named(tasks.relay, AWKWARD), back, there)];
    const { taken, cycles } = await settledPicture(2);
    for (const future of futures) future.cancel();
    await Promise.allSettled(futures);
    expect(cycles).toEqual([['relay', AWKWARD]]);
    expect(String(taken)).toContain('<b>\\nsecond é line" #');

    const viz = await graphviz.instance();
    const svg = viz.renderString(taken.toDot(), { format: 'svg' });
    const drawn = [...svg.matchAll(/<text[^>]*>([^<]*)/g)].map(([, line]) => line).join('\n');
    const inXml = AWKWARD.replace(/[&"<>]/g, (sign) => `&${{ '&': 'amp', '"': 'quot', '<': 'lt', '>': 'gt' }[sign]};`);
    expect(drawn).toContain(`${inXml} #${futures[1].id}\nwaiting`);
    expect(viz.renderJSON(taken.toDot()).edges.filter(({ color }) => color === 'red')).toHaveLength(4);
  });

  test('of a million tasks is a few lines', async () => {
    const { stdout } = await runProgram('stalls.js', 'million');
    expect(stdout.replaceAll(/"[^"]*"|#\d+/g, '_').split('\n')).toEqual([
      '1000000 true',
      'green-arena: 1000000 live tasks: 1000000 held',
      '',
      ' 750000 × _: held for Completer 1 (such as _)',
      ' 250000 × _: held for Completer 1 (such as _)',
      '',
    ]);
  });

  test.each([
    [
      'channels',
      /"ping" #\d+ waits for a value from Channel 2, which is up to "pong".*\n.*"pong" .* Channel 1, which is up to "ping"/,
    ],
    [
      'values',
      /"a then b" .* write AsyncValue 2, which is up to "b then a".*\n.*"b then a" .* AsyncValue 1, which is up to "a then b"/,
    ],
  ])(
    'is printed at each signal, with the cycle over two %s, while the main thread is stuck',
    async (scenario, cycle) => {
      const child = spawnProcess(process.execPath, [join(root, 'test', 'programs', 'stalls.js'), scenario]);
      try {
        await once(child.stdout, 'data');
        for (let i = 0; i < 2; i++) {
          child.kill('SIGUSR2');
          expect(String(await once(child.stderr, 'data'))).toMatch(cycle);
        }
      } finally {
        child.kill('SIGKILL');
      }
    },
  );

  test('cannot be asked for by a signal that cannot be caught', () => {
    expect(() => dumpOnSignal('SIGKILL')).toThrow("'SIGUSR2'");
    dumpOnSignal('SIGUSR2')[Symbol.dispose]();
  });
});

describe('stats', () => {
  afterAll(() => shutdown());

  // Only lower bounds are sure on a busy machine.
  test.each([
    ['TypeScript', tasks.spin],
    ['native', loadNative(compile('loops.c')).spin],
  ])('has the times and utilization of %s tasks, for each arena', async (_, spin) => {
    const [arena, other] = [new Arena({ maxConcurrency: 1 }), new Arena()];
    const start = performance.now();
    const futures = [40, ...times(9, () => 4)].map((ms) => arena.enqueue(spin, ms));
    const lag = performance.now() - start;
    await Promise.all(futures);
    const elapsed = performance.now() - start;
    const { runTime, queueTime, utilization, completed } = stats(arena);
    expect([completed, runTime.p50 > 3.7, runTime.p99 > 37, runTime.max >= 40]).toEqual([10, true, true, true]);
    expect([runTime.p50 < runTime.max, queueTime.p50 > 45 - lag, queueTime.max >= 72 - lag]).toEqual([
      true,
      true,
      true,
    ]);
    expect(Math.max(runTime.max, queueTime.max)).toBeLessThan(elapsed);
    expect(utilization).toBeGreaterThan(76 / (performance.now() - start));
    expect(stats(other)).toMatchObject({ utilization: 0, runTime: { p50: 0, p99: 0, max: 0 } });
    expect(stats().runTime.max).toBeGreaterThanOrEqual(runTime.max);
    await setTimeout(3 * elapsed);
    expect(stats(arena).utilization).toBeLessThan(0.5);
  });
});
