// What a module makes at its top level is one thing for the whole program, or its use on a lane is an error.
const { printed, runProject } = require('./support/programs');

const HEAD = `import * as fs from 'node:fs';
  import { threadId } from 'node:worker_threads';
  import * as api from 'green-arena';
  const { Arena, AsyncValue, Channel, Completer, SharedMap, SharedSet, TaskGroup } = api;
  const { importTask, isMain, partial, shared, sharedCopy, shutdown, spawn, task, wait } = api;
  const show = (future) => future.then((value) => console.log(value), (error) => console.log(error.message));\n`;

const run = (main, others = {}, options = []) => {
  const files = Object.entries({ 'main.mjs': main, ...others }).map(([name, code]) => [name, HEAD + code]);
  return runProject(Object.fromEntries(files), [...options, 'main.mjs']);
};

const THINGS = [
  ['new Channel(1)', 'wait(it.send(7))', 'await it.recv()'],
  ['new Completer()', 'it.resolve(7)', 'await it.future'],
  ['new AsyncValue(0)', 'const turn = wait(it.write()); turn.value = 7', 'await it.get()'],
  ['new Arena({ lanes: 1 })', 'wait(it.enqueue(keep, 7))', 'await it.enqueue(keep)'],
  ['new Arena({ lanes: 1 })', 'wait(spawn(keep.with({ arena: it }), 7))', 'await it.enqueue(keep)'],
  ['new SharedMap()', 'it.add("a", 7)', 'it.get("a")'],
  ['new SharedSet()', 'it.insert(7)', '...it'],
  ['sharedCopy(new Int32Array(1))', 'it[0] += 7', 'it[0]'],
  ['sharedCopy(new Int32Array(1))', 'Atomics.add(it, 0, 7)', 'it[0]'],
  ['sharedCopy(new Int32Array(2)).subarray(1)', 'wait(spawn(fill, it))', 'it[0]'],
  ['{ channel: new Channel(1) }', 'wait(spawn(sendTo, it))', 'await it.channel.recv()'],
];

describe.each(THINGS)('%s, used by %s', (make, use, read) => {
  const runWith = (declaration, afterwards = '') =>
    run(
      `import { it } from './state.mjs';
      let kept;
      const keep = task(import.meta, (value) => (kept ??= value));
      const fill = task(import.meta, (array) => array.fill(7));
      const sendTo = task(import.meta, ({ channel }) => wait(channel.send(7)));
      const work = task(import.meta, () => { ${use}; });
      if (isMain()) { await show(spawn(work)); ${afterwards} }`,
      { 'state.mjs': `export const it = ${declaration};` },
    );

  test.concurrent('is an error that names shared', async () => {
    expect(await runWith(make)).toEqual(
      printed(expect.stringMatching(/top level of a module[^]*shared\(import\.meta/)),
    );
  });

  test.concurrent('is one object under shared', async () => {
    expect(await runWith(`shared(import.meta, () => (${make}))`, `console.log(${read});`)).toEqual(
      printed('undefined\n7\n'),
    );
  });
});

test("a Completer's future that the module has kept is such an error too", async () => {
  const main = `const { future } = new Completer();
    const work = task(import.meta, async () => await future);
    if (isMain()) await show(spawn(work));`;
  expect((await run(main)).stdout).toContain('shared(import.meta');
});

test("a call of Node's that refuses a top-level array on a lane says why", async () => {
  const main = `(await import('node:crypto')).randomFillSync(sharedCopy(new Int32Array(1)));
    const work = task(import.meta, () => {});
    if (isMain()) await show(spawn(work));`;
  expect((await run(main)).stdout).toContain('shared(import.meta');
});

test('what only the main thread uses after the load may be made, filled and bound at the top level', async () => {
  const main = `const [arena, channel, xs] = [new Arena(), new Channel(1), sharedCopy(new Float64Array(3)).fill(2)];
    channel.send(1);
    xs[0] = xs.length;
    const sum = partial(task(import.meta, (xs, channel) => xs[0] + xs[1] + wait(channel.recv())), xs);
    if (isMain()) await show(arena.enqueue(sum, channel));`;
  expect(await run(main)).toEqual(printed('6\n'));
});

describe('shared', () => {
  const onLanes = (count) => `const arena = new Arena({ lanes: ${count}, maxConcurrency: ${count} });
    const arrived = sharedCopy(new Int32Array(1));
    const all = Array.from({ length: ${count} }, () => arena.enqueue(importTask(import.meta, './work.mjs'), arrived));`;
  const meeting = (count, result) => `export default (arrived) => {
    for (Atomics.add(arrived, 0, 1); Atomics.load(arrived, 0) < ${count}; );
    return ${result};
  };`;
  const slowly = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200)';

  test('makes its value once, although several lanes load the module at once, and outlasts them', async () => {
    const main = `${onLanes(4)}
      const makers = new Set(await Promise.all(all));
      await shutdown();
      const { maker, counts } = await import('./work.mjs');
      console.log(makers.size, makers.has(maker), counts.map((count) => count[0]), fs.readFileSync('made', 'utf8'));`;
    const work = `export const maker = shared(import.meta, () => (fs.appendFileSync('made', 'x'), ${slowly}, threadId));
      export const counts = [1, 2].map(() => shared(import.meta, () => sharedCopy(new Int32Array(1))));
      counts.forEach((count, i) => Atomics.add(count, 0, i + 1));
      ${meeting(4, 'maker')}`;
    expect(await run(main, { 'work.mjs': work })).toEqual(printed('1 true [ 5, 10 ] x\n'));
  });

  test.each(['throw new Error("not yet")', 'process.exit(3)'])('lets the next thread try after %s', async (failure) => {
    const main = `${onLanes(2)}
      console.log((await Promise.allSettled(all)).map(({ value }) => value).sort());`;
    const work = `const value = shared(import.meta, () => {
        if (fs.existsSync('tried')) return 'made';
        fs.writeFileSync('tried', '');
        ${slowly};
        ${failure};
      });
      ${meeting(1, 'value')}`;
    expect((await run(main, { 'work.mjs': work })).stdout).toMatch(/^\[ 'made', /);
  });

  test('gives the thread that made the value a copy, as it does the others', async () => {
    const main = `class Point { x = 1 }
      console.log(shared(import.meta, () => new Point()));`;
    expect(await run(main)).toEqual(printed('{ x: 1 }\n'));
  });

  test('works in TypeScript', async () => {
    const work = `export const hits: SharedMap<string, number> = shared(import.meta, () => new SharedMap());
      export const hit = task(import.meta, (): number => hits.add('a', 1));`;
    const main = `import { hit, hits } from './work.mts';
      console.log(hits.add('a', 1), await spawn(hit));`;
    expect(await run(main, { 'work.mts': work }, ['--import', 'tsx'])).toEqual(printed('1 2\n'));
  });

  test.each([
    [
      'a call under a condition',
      'if (isMain()) shared(import.meta, () => 1);\nshared(import.meta, () => 2);',
      /not the same call/,
    ],
    [
      'a task in its function',
      'try { shared(import.meta, () => spawn(work)); } catch (e) { console.log(e.message); }',
      /fill it afterwards/,
    ],
    [
      'a promise',
      'try { shared(import.meta, async () => 1); } catch (e) { console.log(e.message); }',
      /Promise.*cannot be copied/,
    ],
  ])('refuses %s', async (_, code, message) => {
    const main = `const work = task(import.meta, () => {});\n${code}\nif (isMain()) await show(spawn(work));`;
    expect((await run(main)).stdout).toMatch(message);
  });

  test('with a channel in it leaves fork-join on few lanes', async () => {
    const main = `shared(import.meta, () => new Channel());
      const count = task(import.meta, (n) => (n < 2 ? 1 : wait([spawn(count, n - 1), spawn(count, n - 2)]).reduce((a, b) => a + b)));
      if (isMain()) console.log(await new Arena({ maxConcurrency: 1 }).enqueue(count, 10), api.stats().lanes);`;
    expect(await run(main)).toEqual(printed('89 1\n'));
  });

  test('lets a failure end the wait for a task that could be waiting on a shared channel', async () => {
    const main = `const channel = shared(import.meta, () => new Channel());
      const consume = task(import.meta, () => wait(channel.recv()));
      const produce = task(import.meta, () => { throw new Error('no producer'); });
      const both = task(import.meta, () => wait([spawn(consume), spawn(produce)]));
      const one = task(import.meta, () => (spawn(produce), wait(spawn(consume))));
      if (isMain()) for (const parent of [both, one]) await show(spawn(parent));`;
    expect(await run(main)).toEqual(printed('no producer\nno producer\n'));
  });
});
