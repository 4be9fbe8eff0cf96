// The debug scheduler, statistics, snapshots and traces.
const { deepStrictEqual: same, ok } = require('node:assert');
const { mkdtempSync, readFileSync, rmSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { Arena, Completer, DebugScheduler, snapshot, spawn, stats, trace, wait } = require('green-arena');
const { sharedInts, times } = require('../../support/schedulers');
const basic = require('../../tasks/basic');
const channels = require('../../tasks/channels');

exports.anywhere = {
  async statistics({ between }) {
    const [arena, count] = [new Arena(), between(1, 30)];
    await Promise.all(times(count, (i) => arena.enqueue(basic.add, i, 1)));
    await arena.idle();
    same(stats(arena).completed, count);
    ok(stats().completed >= count);
    await arena.close();
  },
};

exports.onOwner = {
  debugOrder({ below }) {
    const seed = below(1e6);
    const order = () => {
      const counter = sharedInts();
      return new DebugScheduler({ seed }).execute(() => wait(times(6, () => spawn(basic.count, counter))));
    };
    const first = order();
    same(order(), first);
    same(first.sort(), [0, 1, 2, 3, 4, 5]);
  },
  debugClock() {
    const log = sharedInts(3);
    new DebugScheduler().execute(() =>
      wait([spawn(channels.nap, log, 7_200_000, 2), spawn(channels.nap, log, 3_600_000, 1)]),
    );
    same([...log], [2, 1, 2]);
  },
  async snapshot({ start }) {
    const gate = new Completer();
    const held = start(basic.echo, gate.future);
    const taken = snapshot();
    same(taken.tasks.find(({ id }) => id === held.id)?.state, 'held');
    ok(String(taken).includes('live task') && taken.toDot().includes('digraph'));
    gate.resolve('open');
    same(await held, 'open');
  },
};

exports.costly = {
  async trace({ start }) {
    const folder = mkdtempSync(join(tmpdir(), 'green-arena-soak-'));
    const file = join(folder, 'trace.json');
    const tracing = trace(file);
    same(await start(basic.fib.with({ name: 'traced' }), 10), 55);
    tracing[Symbol.dispose]();
    const written = JSON.parse(readFileSync(file, 'utf8'));
    rmSync(folder, { recursive: true });
    ok((written.traceEvents ?? written).some(({ name }) => name === 'traced'));
  },
};
