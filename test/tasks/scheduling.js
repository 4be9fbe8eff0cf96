const { setImmediate, setTimeout } = require('node:timers/promises');
const { threadId } = require('node:worker_threads');
const { currentTask, spawn, task, wait } = require('green-arena');
const { echoLater } = require('./basic');

/** `gauge` holds how many are inside, and the most there have been. */
function occupy(gauge) {
  const inside = Atomics.add(gauge, 0, 1) + 1;
  for (let most = 0; most < inside;) most = Atomics.compareExchange(gauge, 1, most, inside);
  Atomics.wait(gauge, 2, 0, 0.1);
  Atomics.sub(gauge, 0, 1);
}

exports.occupy = occupy;
exports.occupySync = task(module, occupy);

exports.occupyAsync = task(module, async (gauge) => {
  for (const pause of [setImmediate, () => setTimeout(1), () => spawn(exports.occupySync, gauge)]) {
    occupy(gauge);
    await pause();
  }
  occupy(gauge);
});

exports.occupyBlocking = task(module, (gauge) => {
  occupy(gauge);
  wait(spawn(exports.occupyAsync, gauge));
  occupy(gauge);
});

exports.turnUntil = task(module, async (counter, count) => {
  while (Atomics.load(counter, 0) < count) await setImmediate();
});

/** Keeps the queue full of synchronous work until the counter is reached. */
exports.respawnUntil = task(module, (counter, count) => {
  if (Atomics.load(counter, 0) < count) void spawn(exports.respawnUntil, counter, count);
});

exports.countAsync = task(module, async (counter) => Atomics.add(counter, 0, 1));

exports.meetAsync = task(module, async (counter, parties) => {
  await setImmediate();
  Atomics.add(counter, 0, 1);
  while (Atomics.load(counter, 0) < parties);
  return threadId;
});

exports.descend = task(module, (depth) => (depth === 0 ? 0 : 1 + wait(spawn(exports.descend, depth - 1))));
exports.descendAsync = task(module, async (depth) =>
  depth === 0 ? 0 : 1 + (await spawn(exports.descendAsync, depth - 1)),
);
exports.handOn = task(module, (depth) => (depth === 0 ? 'bottom' : spawn(exports.handOn, depth - 1)));

exports.blockThenAwait = task(module, (depth) =>
  depth === 0 ? 0 : 1 + wait(spawn(exports.awaitThenBlock, depth - 1)),
);
exports.awaitThenBlock = task(module, async (depth) => 1 + (await spawn(exports.blockThenAwait, depth - 1)));

exports.fibAsync = task(module, async (n) => {
  if (n < 2) return n;
  const [a, b] = await Promise.all([spawn(exports.fibAsync, n - 1), spawn(exports.fibAsync, n - 2)]);
  return a + b;
});

/** As an async function is compiled for an older target. */
exports.plainPromise = task(module, (value) => setTimeout(1).then(() => [value, currentTask().id]));
exports.promiseIf = task(module, (later) => (later ? setTimeout(1).then(() => currentTask().id) : 0));
exports.waitInAsync = task(module, async (value) => {
  await setImmediate();
  return wait(spawn(echoLater, value));
});

exports.identify = task(module, async function identify() {
  const before = currentTask();
  await setTimeout(1);
  return { same: currentTask() === before, id: before.id, name: before.name };
});

exports.threadWhile = task(module, async (counter, parties) => {
  Atomics.add(counter, 0, 1);
  while (Atomics.load(counter, 0) < parties) await setTimeout(1);
  return threadId;
});
