const { threadId } = require('node:worker_threads');
const { spawn, task, wait } = require('green-arena');

const [BEGUN, RAN] = [0, 1];
const sharedFlags = () => new Int32Array(new SharedArrayBuffer(8));

function raise(flags, index) {
  Atomics.store(flags, index, 1);
  Atomics.notify(flags, index);
  return threadId;
}

/** Returns once another lane has taken the child. */
function spawnElsewhere(child, flags) {
  const future = spawn(child, flags);
  Atomics.wait(flags, BEGUN, 0);
  return future;
}

const run = task(module, (flags) => raise(flags, RAN));

const awaitRun = task(module, (flags) => {
  raise(flags, BEGUN);
  Atomics.wait(flags, RAN, 0);
});

exports.runsSecondChild = task(module, () => {
  const flags = sharedFlags();
  const first = spawnElsewhere(awaitRun, flags);
  return wait([first, spawn(run, flags)])[1] === threadId;
});

const spawnLate = task(module, (flags) => {
  raise(flags, BEGUN);
  Atomics.wait(flags, RAN, 0, 10);
  const child = spawn(run, flags);
  Atomics.wait(flags, RAN, 0);
  return wait(child);
});

exports.runsLateGrandchild = task(module, () => {
  // A waiter takes only functions that its lane has met.
  wait(spawn(run, sharedFlags()));
  const child = spawnElsewhere(spawnLate, sharedFlags());
  const before = performance.now();
  return { isHere: wait(child) === threadId, ms: performance.now() - before };
});

exports.run = run;
exports.standsBy = task(module, (flags) => wait(spawnElsewhere(awaitRun, flags)));

const neverCalledBefore = task(module, () => threadId);
exports.runsNewFunction = task(module, () => wait(spawn(neverCalledBefore)) === threadId);
