const { readFileSync } = require('node:fs');
const { setImmediate } = require('node:timers/promises');
const { Arena, TaskGroup, spawn, task, wait } = require('green-arena');
const { add, count, echoLater, gather } = require('./basic');

exports.executeIn = task(module, (arena, other) =>
  arena.execute(() => wait(other.enqueue(add, 1, 2)) + wait(spawn(add, 3, 4))),
);

exports.enqueueAfterGate = task(module, (arena, gate) => {
  wait(spawn(gather, gate, 2));
  return wait(arena.enqueue(add, 1, 2));
});

exports.waitForIdle = task(module, (arena) => wait(arena.idle()));
exports.awaitClose = task(module, async (arena) => await arena.close());

exports.currentArena = task(module, () => Arena.current());

exports.waitInOther = task(module, (other) => {
  // Long enough for oneTBB to withdraw this arena's demand for workers.
  wait(spawn(echoLater, 0, 20));
  return wait(other.enqueue(add, 1, 2));
});

exports.allowedCpus = task(
  module,
  () => /Cpus_allowed_list:\s*(.*)/.exec(readFileSync('/proc/thread-self/status', 'utf8'))[1],
);

/** Notes whether any of the other kind has still to begin. */
exports.race = task(module, (left, own) => {
  Atomics.sub(left, own, 1);
  Atomics.wait(left, 2, 0, 1);
  return Atomics.load(left, 1 - own) > 0;
});

const visits = [];
exports.enter = task(module, () => void visits.push('enter'));
exports.enterLater = task(module, async () => void visits.push(await setImmediate('enter')));
exports.exit = task(module, () => void visits.push('exit'));
exports.exitAtGate = task(module, (begun, gate) => {
  count.fn(begun);
  wait(gate.future);
});
exports.isEntered = task(
  module,
  () => visits.length % 2 === 1 && visits.every((visit, i) => visit === (i % 2 ? 'exit' : 'enter')),
);

exports.joinOwnGroup = task(module, (group, depth) =>
  depth > 0 ? wait(spawn(exports.joinOwnGroup, group, depth - 1)) : group.wait(),
);
exports.joinGroup = task(module, (group) => group.wait());
exports.dropHandle = task(module, (group, counter) => void (group ?? new TaskGroup()).defer(count, counter));
exports.deferAndDie = task(module, (group, counter) => {
  group.defer(count, counter);
  process.exit(1);
});

exports.enterWithHelp = task(module, () => {
  exports.enter.fn();
  return spawn(add, 1, 2);
});
