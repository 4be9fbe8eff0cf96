const { setImmediate, setTimeout } = require('node:timers/promises');
const { threadId } = require('node:worker_threads');
const { spawn, task, wait } = require('green-arena');

exports.add = task(module, (a, b) => a + b);
exports.echo = task(module, (value) => value);
exports.whichThread = task(module, () => threadId);

exports.echoLater = task(module, async (value, ms = 1) => setTimeout(ms, value));

exports.fail = task(module, function fail(message) {
  throw new RangeError(message);
});

exports.failLater = task(module, async (message) => {
  await setImmediate();
  throw new RangeError(message);
});

exports.fib = task(module, (n) => {
  if (n < 2) return n;
  const left = spawn(exports.fib, n - 1);
  return exports.fib.fn(n - 2) + wait(left);
});

exports.count = task(module, (counter) => Atomics.add(counter, 0, 1));

/** Holds its slot until `parties` tasks have arrived. */
exports.meet = task(module, (counter, parties) => {
  Atomics.add(counter, 0, 1);
  while (Atomics.load(counter, 0) < parties);
  return threadId;
});

/** Pending, and without a slot, until `parties` tasks have arrived. */
exports.gather = task(module, async (counter, parties) => {
  Atomics.add(counter, 0, 1);
  while (Atomics.load(counter, 0) < parties) await setTimeout(1);
});

/** Starts `other` and blocks until it has ended. */
exports.waitFor = task(module, (other, ...args) => wait(spawn(other, ...args)));
exports.awaitFor = task(module, async (other, ...args) => await spawn(other, ...args));
