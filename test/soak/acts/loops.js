// Loops, maps, streams and sorting.
const { deepStrictEqual: same, rejects } = require('node:assert');
const { parallelFor, parallelMap, parallelReduce, parallelSort, parallelStream, sharedCopy } = require('green-arena');
const { sharedInts, times } = require('../../support/schedulers');
const loops = require('../../tasks/loops');

const spelled = (length) => times(length, (i) => `${i},`).join('');

exports.anywhere = {
  async loop({ between, pick }) {
    const visits = sharedInts(between(1, 20_000));
    await parallelFor(visits.length, pick([loops.visit, loops.visitAsync]), visits);
    same([...new Set(visits)], [1]);
  },
  async reduction({ below, between, pick }) {
    const end = below(2000);
    const range = pick([end, { begin: 0, end, grain: between(20, 200) }]);
    same(await parallelReduce(range, pick([loops.spell, loops.spellAsync]), loops.concat), spelled(end));
  },
  async map({ below, pick }) {
    const items = times(below(500), () => below(1e6));
    same(await parallelMap(items, pick([loops.double, loops.doubleAsync])), items.map(loops.double.fn));
  },
  async mapStream({ below, between }) {
    const [items, doubled] = [times(below(60), () => below(1e6)), []];
    for await (const item of parallelStream(items, loops.double, { window: between(1, 16) })) doubled.push(item);
    same(doubled, items.map(loops.double.fn));
  },
  async sort({ below, pick }) {
    const keys = pick([Float64Array, Int32Array, Uint16Array]).from(times(below(20_000), () => below(1e6) - 5e5));
    const shared = sharedCopy(keys);
    await parallelSort(shared);
    same(shared, keys.sort());
  },
};

exports.onOwner = {
  async nestedLoops({ start, below }) {
    const lengths = times(below(5), () => below(300));
    same(await start(loops.spellEach, lengths), lengths.map(spelled));
  },
  async failingLoop({ below }) {
    const state = sharedInts(2);
    await rejects(parallelFor({ begin: 0, end: 8, grain: 1 }, loops.failAt, state, below(8)), { code: 'E_BAD' });
    same(state[0], 0);
  },
};
