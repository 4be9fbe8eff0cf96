// Arenas and groups, each made, used and closed or left to the collector.
const { deepStrictEqual: same, ok, rejects, throws } = require('node:assert');
const { Arena, Completer, TaskGroup, limitParallelism, partial, spawn, wait } = require('green-arena');
const { sharedInts, times } = require('../../support/schedulers');
const basic = require('../../tasks/basic');
const state = require('../../tasks/state');
const waiting = require('../../tasks/waiting');

exports.anywhere = {
  async arena({ between, pick, below }) {
    const arena = new Arena({ maxConcurrency: between(1, 4), priority: pick(['low', 'normal', 'high']) });
    const [counter, count] = [sharedInts(), between(1, 50)];
    arena.pause();
    for (let i = 0; i < count; i++) void arena.enqueue(basic.count, counter);
    same(Atomics.load(counter, 0), 0);
    arena.resume();
    same(await arena.enqueue(basic.fib, 10), 55);
    await (below(4) > 0 ? arena.close() : arena.idle());
    same(counter[0], count);
  },
  async observer({ between }) {
    const arena = new Arena({ maxConcurrency: 2 });
    const [entries, exits, count] = [sharedInts(), sharedInts(), between(1, 8)];
    const observer = arena.observe({ onEntry: partial(basic.count, entries), onExit: partial(basic.count, exits) });
    same(await arena.enqueue(waiting.batch, Math.min(count, 2)), count > 1 ? 3 : 1);
    await arena.close();
    observer[Symbol.dispose]();
    ok(entries[0] > 0);
    same(exits[0], entries[0]);
  },
  async shedding() {
    const [arena, gate] = [new Arena({ maxPending: 2 }), new Completer()];
    const accepted = times(2, () => arena.enqueue(waiting.awaitCompleter, gate));
    throws(() => arena.enqueue(basic.add, 1, 2), { name: 'LimitError' });
    gate.resolve('open');
    same(await Promise.all(accepted), ['open', 'open']);
    await arena.close();
  },
  async group({ between, arenas, pick }) {
    const [group, counter, count] = [new TaskGroup(), sharedInts(), between(1, 60)];
    for (let i = 0; i < count; i++) void group.run(basic.count, counter);
    void pick(arenas).enqueue(group.defer(basic.count, counter));
    same([await group.join(), counter[0]], ['complete', count + 1]);

    void group.run(basic.failLater, 'a member');
    await rejects(group.join(), { message: 'a member' });

    void group.run(waiting.awaitCompleter, new Completer());
    group.cancel();
    same(await group.join(), 'cancelled');
  },
};

exports.onOwner = {
  execute({ arenas, pick, below }) {
    const n = below(1e6);
    same(
      pick(arenas).execute(() => wait([spawn(basic.add, n, 1), spawn(basic.fib, 10)])),
      [n + 1, 55],
    );
  },
  async limit({ arenas, between }) {
    const limit = limitParallelism(between(1, 3));
    same(await arenas[0].enqueue(basic.waitFor, basic.fib, 8), 21);
    limit[Symbol.dispose]();
  },
};

exports.costly = {
  async ownLanes({ between }) {
    const counters = sharedInts(2);
    const arena = new Arena({ lanes: 1, setup: partial(state.setUp, counters) });
    await arena.initialize();
    const items = times(between(1, 50), (i) => i);
    for (const item of items) void arena.enqueue(state.append, item);
    same(await arena.enqueue(state.readLog), items);
    await rejects(arena.enqueue(state.exit), { name: 'LaneLostError' });
    await rejects(arena.enqueue(state.readLog), { name: 'LaneLostError' });
    await arena.initialize();
    same([await arena.enqueue(state.readLog), counters[0]], [[], 2]);
    await arena.close();
  },
};
