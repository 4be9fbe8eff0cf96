// Whole jobs on data, from cold to exit. Each gives a digest of its result, which all contenders have to agree on.
const { once } = require('node:events');
const { statSync } = require('node:fs');
const { Worker } = require('node:worker_threads');
const work = require('../data-work.cjs');
const { expect } = require('../timing.cjs');

/** `ways` has a function for each contender. Ours is given the library and the tasks. */
const rowFor = (target, inputs, ways, digest, more) => ({
  unit: 'ms',
  target,
  rounds: 3,
  wholeProcess: true,
  ours: ['green-arena'],
  peers: ['serial'],
  prepare: () => inputs.forEach((input) => input()),
  async measure(contender, threads) {
    const paths = inputs.map((input) => input());
    if (contender !== 'green-arena') return digest(await ways[contender](...paths, threads));
    const library = require('green-arena');
    library.init({ workers: threads });
    return digest(await ways.ours(library, require('../data-tasks.cjs'), ...paths));
  },
  ...more,
});

const readings = {
  ours: ({ parallelLines }, tasks, path) => parallelLines(path, tasks.addReadings, tasks.mergeReadings),
  serial(path, _, stations = new Map()) {
    work.eachBatch(path, (lines) => work.addReadings(lines, stations));
    return stations;
  },
  'serial, on bytes': work.readingsFromBytes,
  async 'plain threads'(path, threads) {
    const edge = (i) => Math.floor((statSync(path).size * i) / threads);
    const start = (_, i) =>
      new Worker(require.resolve('../peers/plain-lines.cjs'), { workerData: { path, from: edge(i), to: edge(i + 1) } });
    const parts = await Promise.all(Array.from({ length: threads }, start).map((worker) => once(worker, 'message')));
    return parts.flat().reduce(work.mergeReadings);
  },
};
const listed = (stations) => [...stations].map(([name, station]) => [name, ...Object.values(station)].join()).sort();

exports.lines = rowFor(1.85, [work.inputs.readings], readings, listed, { references: ['serial, on bytes'] });
exports['lines, by hand'] = rowFor(1, [work.inputs.readings], readings, listed, { peers: ['plain threads'] });

const groupBy = {
  async ours({ SharedMap, parallelLines }, tasks, path) {
    const counts = new SharedMap();
    await parallelLines(path, tasks.countKeys, undefined, counts);
    return counts;
  },
  // A count in a cell takes one look-up for each line, and one in the Map itself two.
  serial(path) {
    const [cells, counts] = [new Map(), []];
    work.eachBatch(path, (lines) => {
      for (const line of lines) {
        const key = work.keyOf(line);
        const cell = cells.get(key);
        if (cell === undefined) cells.set(key, counts.push(1) - 1);
        else counts[cell]++;
      }
    });
    return counts;
  },
};

function histogramOf(counts) {
  const keysWith = [];
  for (const count of counts.values()) keysWith[count] = (keysWith[count] ?? 0) + 1;
  return keysWith;
}

exports['group-by'] = rowFor(2.5, [work.inputs.events], groupBy, histogramOf);
exports['group-by, long keys'] = rowFor(2.5, [work.inputs.visits], groupBy, histogramOf);

const join = {
  async ours({ SharedMap, parallelLines }, tasks, users, events) {
    const table = new SharedMap();
    await parallelLines(users, tasks.addRows, undefined, table);
    return parallelLines(events, tasks.joinRows, tasks.add, table);
  },
  serial(users, events) {
    const table = new Map();
    let total = 0;
    work.eachBatch(users, (lines) => work.addRows(lines, table));
    work.eachBatch(events, (lines) => (total += work.joinRows(lines, table)));
    return total;
  },
};

exports.join = rowFor(2, [work.inputs.users, work.inputs.events], join, Number);

const searchFrom = (mark, first = work.firstState(mark)) => ({
  async ours({ SharedSet, parallelMap, partial }, tasks) {
    const visited = new SharedSet([first]);
    const expand = partial(tasks.expand, { visited, mark });
    let depth = 0;
    for (let level = [first]; level.length > 0; depth++) level = (await parallelMap(level, expand)).flat();
    return [visited.size, depth];
  },
  serial() {
    const visited = new Set([first]);
    const isNew = (state) => visited.size < visited.add(state).size;
    let depth = 0;
    for (let level = [first]; level.length > 0; depth++) level = work.expand(level, mark, isNew);
    return [visited.size, depth];
  },
});
const depthOf = ([states, depth]) => (expect(states, work.STATES), depth);

exports['graph search'] = rowFor(1.8, [], searchFrom('a'), depthOf);
// V8 takes a string of digits for its own hash, which keeps neighbouring states near each other in memory.
exports['graph search, digits'] = rowFor(1.8, [], searchFrom('0'), depthOf);
