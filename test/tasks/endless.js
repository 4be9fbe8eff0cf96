// Tasks that go on until they are told to stop, or for ever. Each raises `progress[index]` as it goes.
const { pbkdf2Sync } = require('node:crypto');
const { setTimeout } = require('node:timers/promises');
const { threadId } = require('node:worker_threads');
const { AsyncValue, Channel, TaskGroup, currentTask, sleep, spawn, task, wait } = require('green-arena');

function loop(progress, index = 0) {
  for (;;) Atomics.add(progress, index, 1);
}

exports.loop = task(module, loop);

exports.loopAsync = task(module, async (progress, index) => {
  await sleep(0);
  loop(progress, index);
});

/** It raises the counter to 1, and loops once that is 2. */
exports.loopWhenTold = task(module, async (progress) => {
  for (Atomics.store(progress, 0, 1); Atomics.load(progress, 0) === 1;) await setTimeout(1);
  loop(progress);
});

/** It cannot report from inside the match, which would take longer than anyone lives. */
exports.regExp = task(module, (progress, index) => {
  Atomics.add(progress, index, 1);
  return /^(a+)+$/.test(`${'a'.repeat(80)}!`);
});

// (module (import "js" "memory" (memory 1 1 shared))
//   (func (export "run") (param $at i32) (loop (drop (i32.atomic.rmw.add (local.get $at) (i32.const 1))) (br 0))))
const WASM_LOOP =
  '0061736d01000000' +
  '01050160017f00' +
  '020f01026a73066d656d6f727902030101' +
  '03020100' +
  '0707010372756e0000' +
  '0a12011000034020004101fe1e02001a0c000b0b';

/** Counts in its own memory, which it first hands to `report`. */
exports.wasm = task(module, (report) => {
  const memory = new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true });
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(WASM_LOOP, 'hex')), {
    js: { memory },
  });
  report.resolve(new Int32Array(memory.buffer));
  exports.run(0);
});

/** Counts until `stop[0]` is set. */
exports.countUntil = task(module, (stop, progress, index) => {
  while (Atomics.load(stop, 0) === 0) Atomics.add(progress, index, 1);
  return threadId;
});

exports.countUntilAsync = task(module, async (stop, progress, index) => {
  await sleep(0);
  return exports.countUntil.fn(stop, progress, index);
});

/** Returns the units of work that it has done by the time the counter is used up. */
exports.takeShare = task(module, (left) => {
  let taken = 0;
  while (Atomics.sub(left, 0, 1) > 0) {
    for (let i = 0, state = 1; i < 100_000; i++) left[1] = state = (state * 31 + i) | 0;
    taken++;
  }
  return taken;
});

exports.busyFor = task(module, (ms) => {
  for (const end = performance.now() + ms; performance.now() < end;);
  return threadId;
});

/** Is inside a system call until something is written to the pipe. */
exports.readPipe = task(module, (path, progress) => {
  Atomics.add(progress, 0, 1);
  return require('node:fs').readFileSync(path, 'utf8');
});

exports.deriveUntil = task(module, (stop, progress) => {
  Atomics.add(progress, 0, 1);
  while (Atomics.load(stop, 0) === 0) pbkdf2Sync('password', 'salt', 100_000, 32, 'sha256');
});

exports.spinOnChild = task(module, (other, flag) => {
  void spawn(other, flag);
  while (Atomics.load(flag, 0) === 0);
});

/** Has a child that loops, on its own stack or on another lane. */
exports.aboveLoop = task(module, (progress, blocks) => {
  const child = spawn(exports.loop, progress, 0);
  return blocks ? wait(child) : undefined;
});

/** Ignores its cancellation, and never blocks the lane. */
exports.deaf = task(module, async (progress, index, value) => {
  if (value) await value.write();
  Atomics.store(progress, index, threadId);
  for (;;) await setTimeout(1);
});

exports.pendingUntil = task(module, async (gate, progress, index) => {
  Atomics.store(progress, index, threadId);
  await gate.future;
  return threadId;
});

/** `flags` counts those that have begun, and those whose `finally` has run. */
exports.tidy = task(module, (flags, depth) => {
  try {
    const child = depth > 0 && spawn(exports.tidyAsync, flags, depth - 1);
    Atomics.add(flags, 0, 1);
    wait(child || sleep(Infinity));
  } finally {
    Atomics.add(flags, 1, 1);
  }
});

exports.tidyAsync = task(module, async (flags, depth) => {
  try {
    const child = depth > 0 && spawn(exports.tidy, flags, depth - 1);
    Atomics.add(flags, 0, 1);
    await (child || sleep(Infinity));
  } finally {
    Atomics.add(flags, 1, 1);
  }
});

exports.untilAborted = task(module, (progress) => {
  const { signal } = currentTask();
  Atomics.add(progress, 0, 1);
  while (!signal.aborted);
});

/** Once it has been abandoned, and `flags[1]` is set, it uses all that would look at its ancestors. */
exports.zombie = task(module, async (flags) => {
  Atomics.add(flags, 0, 1);
  while (Atomics.load(flags, 1) === 0) await setTimeout(1);
  await Promise.allSettled([new Channel(1).send(1), new AsyncValue(0).read(), new TaskGroup().join()]);
  Atomics.add(flags, 0, 1);
});

exports.insideArena = task(module, async (arena, stop, progress) =>
  arena.execute(() => exports.countUntil.fn(stop, progress, 0)),
);

exports.leaveLoop = task(module, (progress) => void globalThis.setTimeout(loop, 1, progress));
