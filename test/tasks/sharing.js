const { setImmediate, setTimeout } = require('node:timers/promises');
const { threadId } = require('node:worker_threads');
const { Arena, SharedMap, parallelFor, sleep, spawn, task, wait } = require('green-arena');
const { meet } = require('./basic');

exports.call = task(module, (object, method, ...args) => object[method](...args));
exports.callAsync = task(module, async (object, method, ...args) => (await setImmediate(object))[method](...args));

/** Each of `parties` does the same at the same time, and returns what it was told. */
exports.contend = task(module, (arrived, parties, map, set, rounds) => {
  meet.fn(arrived, parties);
  const told = { sums: [], lengths: [], inserted: [], deleted: [] };
  for (let i = 0; i < rounds; i++) {
    told.sums.push(map.add('sum', 1));
    told.lengths.push(map.update('boxed', (box) => ({ length: (box?.length ?? 0) + 1 })).length);
    if (set.insert(`key ${i}`)) told.inserted.push(i);
    if (map.delete(i)) told.deleted.push(i);
  }
  return told;
});

/** Does the operations on one key, and notes by a shared clock when each began and ended. */
exports.perform = task(module, (arrived, parties, clock, map, rounds) =>
  rounds.map((operations, key) => {
    meet.fn(arrived, parties * (key + 1));
    return operations.map(([method, argument]) => {
      const began = Atomics.add(clock, 0, 1);
      const result = method === 'update' ? map.update(key, (n = 1) => n * argument) : map[method](key, argument);
      return {
        method,
        argument,
        result: method === 'set' ? undefined : result,
        began,
        ended: Atomics.add(clock, 0, 1),
      };
    });
  }),
);

/** Makes the map grow and shrink until `state[0]` is set, and counts its rounds in `state[1]`. */
exports.churn = task(module, (map, state, count) => {
  while (Atomics.load(state, 0) === 0) {
    for (let i = 0; i < count; i++) map.set(`passing ${threadId} ${i}`, i % 2 ? i : [i]);
    for (let i = 0; i < count; i++) map.delete(`passing ${threadId} ${i}`);
    Atomics.add(state, 1, 1);
  }
});

/** It always has one of its two keys in the set. */
exports.hop = task(module, (set, state) => {
  for (let i = 0; Atomics.load(state, 0) === 0; i++) {
    set.insert(i + 1);
    set.delete(i);
    Atomics.add(state, 1, 1);
  }
});

exports.receiveFrom = task(module, (map) => wait(map.get('channel').recv()));
const fail = task(module, () => {
  throw new Error('no producer');
});
exports.waitForBoth = task(module, (map) => wait([spawn(exports.receiveFrom, map), spawn(fail)]));
exports.makeMap = task(module, (entries) => new SharedMap(entries));

exports.slots = task(module, () => Arena.current()?.maxConcurrency);
exports.slotsOfRange = task(module, (begin, end) => [Arena.current()?.maxConcurrency, end - begin].slice(0, 1));
exports.yieldSlots = task(module, function* () {
  yield Arena.current()?.maxConcurrency;
});
exports.slotsOfCombine = task(module, () => [Arena.current()?.maxConcurrency]);
exports.startGiven = task(module, (given) => wait(spawn(given)));

// This file is in sloppy mode, where a write to a frozen object would be silent.
const CHANGES = {
  element: (out) => (out.list[0] = 1),
  push: (out) => out.list.push(1),
  hole: (out) => (out.holes[3] = 1),
  field: (out) => (out.deep.inner.count = NaN),
  'new field': (out) => (out.deep.added = undefined),
  deletion: (out) => delete out.deep.inner,
  Map: (out) => out.map.set('a', 2),
  'value of a Map': (out) => out.map.get('b').push(1),
  Set: (out) => out.set.add(1),
  Date: (out) => out.date.setTime(1),
  'typed array': (out) => (out.bytes[1] = 1),
  buffer: (out) => (new Uint8Array(out.buffer)[0] = 1),
  URL: (out) => (out.url.hash = 'a'),
};
exports.changeNames = Object.keys(CHANGES);
exports.change = task(module, (begin, end, how, at, out) => void (begin <= at && at < end && CHANGES[how](out)));
exports.changeLater = task(module, async (begin, end, how, at, out) =>
  exports.change.fn(begin, end, how, at, await setImmediate(out)),
);
exports.weigh = task(module, (begin, end, out, kernel) => {
  for (let i = begin; i < end; i++) out[i] = kernel.weights[i % 2];
});
exports.weighBy = task(module, (kernel, begin, end, out) => exports.weigh.fn(begin, end, out, kernel));
exports.scribble = task(module, (kernel, begin, end) => void (kernel.weights[0] = end - begin + 5));
exports.memoize = task(module, (cache, begin, end) => {
  if (!cache.has('scratch')) cache.set('scratch', new Float64Array(1));
  cache.get('scratch')[0] += end - begin;
});
exports.oneOrZero = task(module, (begin, end, zero) => (end === 7 ? { n: 1 } : zero));
exports.addInto = task(module, (left, right) => Object.assign(left, { n: left.n + right.n }));

/** `plan` says what an index does. `state` counts the indexes that have been looked at. */
exports.seek = task(module, (begin, end, plan, state) => {
  for (let i = begin; i < end; i++) {
    Atomics.add(state, 0, 1);
    if (plan[i] === 'throw') throw new Error(`bad ${i}`);
    if (plan[i] === 'hang') wait(sleep(1e9));
    if (plan[i] === 'hit') return i;
  }
  return undefined;
});
exports.seekAsync = task(module, async (begin, end, plan, state) =>
  exports.seek.fn(begin, end, plan, await setImmediate(state)),
);
/** The first index ends only after the last has done so, or is stuck. */
exports.seekSlowFirst = task(module, (begin, end, last, state) => {
  if (begin === 0) {
    while (Atomics.load(state, 0) === 0) wait(sleep(1));
    return 'first';
  }
  Atomics.store(state, 0, end);
  if (last === 'throw') throw new Error('too late to matter');
  return last === 'hang' ? wait(sleep(1e9)) : 'last';
});

exports.same = task(module, (lines) => lines);
exports.sameLater = task(module, async (lines) => await setImmediate(lines));
exports.batch = task(module, (lines) => [lines.length]);
exports.join = task(module, (left, right) => left.concat(right));
exports.countLines = task(module, (lines, counts) => lines.forEach((line) => counts.add(line, 1)));
exports.countInLoop = task(module, (lines, counts) => wait(parallelFor(lines.length, countOne, counts)));
const countOne = task(module, (begin, end, counts) => void counts.add('lines', end - begin));
exports.keepLines = task(module, (lines, kept) => void kept.push(...lines));
exports.refuse = task(module, (lines, bad) => {
  if (lines.includes(bad)) throw Object.assign(new SyntaxError(lines[0]), { code: 'E_BAD' });
});
exports.linesAtGate = task(module, async (lines, gate) => {
  while (Atomics.load(gate, 0) === 0) await setTimeout(1);
  return lines.length;
});
