const { readFile } = require('node:fs/promises');
const { setImmediate, setTimeout } = require('node:timers/promises');
const { threadId } = require('node:worker_threads');
const { Arena, TaskLocal, importTask, sleep, spawn, stats, task, wait, yieldNow } = require('green-arena');
const { gather, meet } = require('./basic');

let log;
let setUps = 0;

/** Fails while `counters[1]` is above 0. */
exports.setUp = task(module, async (counters) => {
  Atomics.add(counters, 0, 1);
  await setTimeout(5);
  if (Atomics.sub(counters, 1, 1) > 0) throw new RangeError('no database');
  setUps++;
  log = [];
});
exports.setUpAndDie = task(module, () => process.exit(4));
exports.setUpWithHelp = task(module, (helper) => void (log = [wait(spawn(helper, 20, 22))]));
exports.setUpAtGate = task(module, (begun, gate) => {
  Atomics.add(begun, 0, 1);
  wait(gate.future);
});
exports.setUpFirstAtGate = task(module, (begun, gate) => {
  if (Atomics.add(begun, 0, 1) === 0) wait(gate.future);
});
const raiseLater = task(module, async (flag) => Atomics.store(flag, 0, await setTimeout(20, 1)));
exports.setUpByFuture = task(module, (flag) => spawn(raiseLater, flag));
exports.readFlag = task(module, (flag) => Atomics.load(flag, 0));

/** It has a request in flight until something is written to the pipe. */
exports.readPipe = task(module, (path, begun) => (Atomics.add(begun, 0, 1), readFile(path)));

exports.helpAfterGate = task(module, (gate, helper) => {
  meet.fn(gate, 2);
  return wait(spawn(helper, 20, 22));
});
exports.helpAfterGateAsync = task(module, async (gate, helper) => {
  await gather.fn(gate, 2);
  return await spawn(helper, 20, 22);
});
/** Its child is in the queue for a while before it waits for it. */
exports.offerChildAfterGate = task(module, (gate, helper) => {
  meet.fn(gate, 2);
  const child = spawn(helper);
  Atomics.wait(gate, 0, 2, 50);
  return { own: threadId, child: wait(child) };
});
exports.awaitDedicated = task(
  module,
  async (helper, argument) => await spawn(helper.with({ dedicated: true }), argument.future, 22),
);
exports.leaveDedicated = task(module, async (gate) => {
  meet.fn(gate, 2);
  void spawn(exports.append.with({ dedicated: true }), 'child');
  await setImmediate();
});
exports.hangInside = task(module, (arena, begun) =>
  arena.execute(() => Atomics.wait(begun, 0, Atomics.add(begun, 0, 1) + 1)),
);
exports.hang = task(module, async () => await new Promise(() => {}));

exports.describeLane = task(module, () => ({ threadId, setUps }));
exports.append = task(module, (item) => (log ??= []).push(item));
exports.appendAsync = task(module, async (item) => exports.append.fn(item));
exports.readLog = task(module, () => log);
exports.appendAll = task(module, (arena, items) => wait(items.map((item) => arena.enqueue(exports.append, item))));
exports.exit = task(module, () => process.exit(3));
exports.dieWhenTold = task(module, (flag) => {
  const poll = () => (Atomics.load(flag, 0) ? process.exit(5) : globalThis.setTimeout(poll, 1));
  poll();
});
exports.waitForImport = task(module, () => wait(spawn(importTask(module, 'node:path', 'basename'), '/a/b')));
exports.pause = task(module, () => {
  wait(sleep(1));
  wait(yieldNow());
  return Arena.current().maxConcurrency;
});

const seen = new WeakSet();
/** Says whether this lane has had this very object before. */
exports.lookUp = task(module, (table, key) => {
  const isNew = !seen.has(table);
  seen.add(table);
  return { found: table[key], isNew, threadId };
});
exports.list = task(module, (...args) => args);

const request = new TaskLocal('request');
exports.request = request;
exports.readLocal = task(module, () => request.get());
exports.readLocalLater = task(module, async () => {
  await setTimeout(1);
  return [request.get(), await spawn(exports.readLocal)];
});
exports.overrideLocal = task(module, () => {
  const before = spawn(exports.readLocal);
  const inside = request.run('inner', () => [wait(spawn(exports.readLocal)), wait(before), request.get()]);
  return [...inside, request.get()];
});

const hoard = [];
exports.hoard = task(module, (megabytes) => {
  hoard.push(new Array((megabytes * 2 ** 20) / 8).fill(0.5));
  return threadId;
});
exports.hoardLater = task(module, async (megabytes) => exports.hoard.fn(await setTimeout(2, megabytes)));

/** Throws while its child, in another arena, goes on until `gate` has been raised. */
exports.setUpAndLeave = task(module, ({ other, meet, gate }) => {
  void other.enqueue(meet, gate, 2);
  while (Atomics.load(gate, 0) === 0);
  throw new Error('half done');
});
exports.release = task(module, (completer) => completer.resolve('released'));
exports.leaveChildAndWait = task(module, (completer, arrived) => {
  Atomics.add(arrived, 0, 1);
  while (Atomics.load(arrived, 0) < 2);
  // Of several, one that could be waiting for the others is left to another lane.
  return wait([spawn(exports.release, completer), completer.future]);
});
exports.waitOnceParked = task(module, (completer, arrived) => {
  Atomics.add(arrived, 0, 1);
  while (stats(Arena.current()).suspensions === 0);
  return wait(completer.future);
});
