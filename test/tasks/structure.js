const { once } = require('node:events');
const { TaskGroup, currentTask, spawn, task, wait } = require('green-arena');
const { count, echoLater, fail, failLater, gather } = require('./basic');

const raise = (flags, index) => Atomics.add(flags, index, 1);

exports.countLater = task(module, async (counter) => {
  await spawn(echoLater, 0);
  raise(counter, 0);
});

exports.leaveChildren = task(module, (counter) => {
  for (let i = 0; i < 10; i++) void spawn(i % 2 ? count : exports.countLater, counter);
});

// Each raises flags[0] when it has begun, and flags[1] when it has seen its cancellation.
exports.untilAborted = task(module, async (flags) => {
  const aborted = once(currentTask().signal, 'abort');
  raise(flags, 0);
  await aborted;
  raise(flags, 1);
});

exports.blockUntilAborted = task(module, (flags) => {
  try {
    wait(spawn(exports.untilAborted, flags));
  } catch (error) {
    if (error.name === 'AbortError') raise(flags, 1);
  }
});

exports.spinUntilAborted = task(module, (flags) => {
  const { signal } = currentTask();
  raise(flags, 0);
  while (!signal.aborted);
  raise(flags, 1);
  signal.throwIfAborted();
});

exports.failOnceChildrenRun = task(module, async (flags) => {
  void spawn(exports.blockUntilAborted, flags);
  await spawn(gather, flags, 2);
  throw new Error('parent');
});

exports.ignoreFailure = task(module, (flags) => {
  void spawn(exports.untilAborted, flags);
  void spawn(failLater, 'ignored');
  return 'fine';
});

exports.observeLate = task(module, () => {
  const failing = spawn(fail, 'caught');
  while (failing.state === 'pending') wait(spawn(echoLater, 0));
  try {
    return wait(failing);
  } catch (error) {
    return error.message;
  }
});

exports.cancelChild = task(module, (flags) => {
  spawn(exports.untilAborted, flags).cancel();
  return 'fine';
});

exports.detach = task(module, (gate) => void spawn(gather.with({ detached: true }), gate, 2));

exports.sumInGroup = task(module, (depth) => {
  if (depth === 0) return 1;
  const group = new TaskGroup();
  const parts = [group.run(exports.sumInGroup, depth - 1), group.run(exports.sumInGroup, depth - 1)];
  group.wait();
  return wait(parts).reduce((a, b) => a + b);
});

exports.abandonGroup = task(module, () => void new TaskGroup().run(failLater, 'never joined'));

exports.addMembers = task(module, (group, counter, left) => {
  raise(counter, 0);
  if (left > 0) void group.run(exports.addMembers, group, counter, left - 1);
});
