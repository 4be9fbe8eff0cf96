const { setImmediate, setTimeout } = require('node:timers/promises');
const { threadId } = require('node:worker_threads');
const { Arena, parallelFor, parallelMap, parallelReduce, spawn, task, transfer, wait } = require('green-arena');
const { hang, request } = require('./state');

const each = (begin, end, make) => Array.from({ length: end - begin }, (_, i) => make(begin + i));

exports.visit = task(module, (begin, end, visits) => {
  for (let i = begin; i < end; i++) Atomics.add(visits, i, 1);
});
exports.visitAsync = task(module, async (begin, end, visits) =>
  exports.visit.fn(begin, end, await setImmediate(visits)),
);
exports.visitByPromise = task(module, (begin, end, visits) => exports.visitAsync.fn(begin, end, visits));

exports.spell = task(module, (begin, end) => each(begin, end, (i) => `${i},`).join(''));
exports.spellAsync = task(module, async (begin, end) => exports.spell.fn(begin, await setImmediate(end)));
exports.concat = task(module, (left, right) => left + right);
exports.bracket = task(module, (left, right) => `(${left} ${right})`);
exports.showRange = task(module, (begin, end) => `${begin}-${end}`);

exports.visitRows = task(module, (begin, end, visits, width) => {
  for (let row = begin; row < end; row++)
    wait(parallelFor({ begin: row * width, end: (row + 1) * width }, exports.visit, visits));
});
exports.spellBy = task(module, (n) => wait(parallelReduce(n, exports.spell, exports.concat)));
exports.spellEach = task(module, async (list) => await parallelMap(list, exports.spellBy));

exports.meet = task(module, (begin, end, arrived, parties) => {
  Atomics.add(arrived, 0, end - begin);
  while (Atomics.load(arrived, 0) < parties);
});
/** Only the last two indexes have to run at once. */
exports.meetAtEnd = task(module, (begin, end, arrived, length) => {
  for (let i = begin; i < end; i++) if (i === length - 1 || i === length - 100) exports.meet.fn(0, 1, arrived, 2);
});

/** `state` has how many calls are running, and how many have begun. */
function busy(state, fails) {
  Atomics.add(state, 0, 1);
  Atomics.add(state, 1, 1);
  for (const until = performance.now() + 1; performance.now() < until;);
  Atomics.sub(state, 0, 1);
  if (fails) throw Object.assign(new RangeError('bad index'), { code: 'E_BAD' });
}
exports.failAt = task(module, (begin, end, state, bad) => busy(state, begin <= bad && bad < end));
exports.failItem = task(module, (state, item) => busy(state, item === 'bad'));
exports.writeForEver = task(module, async (begin, end, state) => {
  for (;;) Atomics.add(state, 0, await setTimeout(1, 1));
});
exports.writeItemForEver = task(module, (state) => exports.writeForEver.fn(0, 1, state));
exports.writeToReceived = task(module, async (begin, end, channel) =>
  exports.writeItemForEver.fn(await channel.recv()),
);
exports.writeByChild = task(module, (state) => spawn(exports.writeItemForEver, state));
let kept;
exports.writeToKept = task(module, () => exports.writeItemForEver.fn(kept));
/** It ends once there have been `goal[0]` writes. */
exports.outlastWriter = task(module, async (state, goal) => {
  kept = state;
  while (Atomics.load(state, 0) < Atomics.load(goal, 0)) await setTimeout(1);
  return 'unharmed';
});
exports.mapHanging = task(module, async () => await parallelMap([0], hang.with({ timeout: 5, grace: 5 })));
exports.exitAt = task(module, (begin, end) => begin <= 50 && end > 50 && process.exit(1));

const seen = new WeakSet();
exports.listNewcomers = task(module, (begin, end, table) => (seen.has(table) ? '' : seen.add(table) && `${threadId},`));
exports.describePlace = task(module, () => [Arena.current().maxConcurrency, request.get()]);
exports.takesIndex = task(module, (i, xs) => xs[i]);
exports.hasDefault = task(module, (begin, end, visits, by = 1) => Atomics.add(visits, 0, by * (end - begin)));

exports.double = task(module, (item) => item * 2);
exports.doubleAsync = task(module, async (item) => 2 * (await setImmediate(item)));
exports.doubleByPromise = task(module, (item) => exports.doubleAsync.fn(item));
const scratch = { value: 0 };
exports.throughScratch = task(module, (item) => Object.assign(scratch, { value: item.count++ }));
exports.moveBack = task(module, (bytes) => transfer(bytes, [bytes.buffer]));

/** `state` has how many are in flight, and the most that have been. Each stays until `full` have been. */
exports.crowd = task(module, (state, full, item) => {
  const now = Atomics.add(state, 0, 1) + 1;
  for (let most; (most = Atomics.load(state, 1)) < now && Atomics.compareExchange(state, 1, most, now) !== most;);
  return setTimeout(Atomics.load(state, 1) < full ? 5 : 0).then(() => (Atomics.sub(state, 0, 1), item));
});
exports.afterGate = task(module, async (gate, item) => {
  while (item === 0 && Atomics.load(gate, 0) === 0) await setTimeout(1);
  return item;
});

exports.awaitEndless = task(module, async (state) => {
  const controller = new AbortController();
  const loop = parallelFor(1, exports.writeForEver.with({ signal: controller.signal, grace: 10 }), state);
  while (Atomics.load(state, 0) === 0) await setTimeout(1);
  controller.abort();
  await loop;
});
