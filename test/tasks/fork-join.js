const { threadId } = require('node:worker_threads');
const { sleep, spawn, task, wait } = require('green-arena');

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

const either = task(module, (flags, isSecond) => (isSecond ? run : awaitRun).fn(flags));

exports.runsSecondChild = task(module, () => {
  wait(spawn(either, sharedFlags(), true));
  const flags = sharedFlags();
  const first = spawnElsewhere(either, flags);
  return wait([first, spawn(either, flags, true)])[1] === threadId;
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

const failLater = task(module, async () => {
  await sleep(1);
  throw new Error('failed');
});
const sleepFor = task(module, (ms) => wait(sleep(ms)));

exports.throwsBeforeEndlessChild = task(module, () => {
  wait(spawn(sleepFor, 0));
  const children = [spawn(failLater), spawn(sleepFor, 1e9)];
  try {
    return wait(children);
  } catch (error) {
    children[1].cancel();
    return error.message;
  }
});
