const { threadId } = require('node:worker_threads');
const { Channel, select, sleep, spawn, stream, task, wait, yieldNow } = require('green-arena');
const { fail } = require('./basic');

exports.produce = task(module, (into, count) => {
  for (let i = 0; i < count; i++) wait(into.send(i));
  into.close();
});

exports.produceAsync = task(module, async (into, count) => {
  for (let i = 0; i < count; i++) await into.send(i);
  into.close();
});

exports.collect = task(module, (from) => [...from]);

exports.collectAsync = task(module, async (from) => {
  const all = [];
  for await (const value of from) all.push(value);
  return all;
});

exports.receiveAfter = task(module, (from, begun) => {
  const next = from.recv();
  Atomics.add(begun, 0, 1);
  return wait(next);
});

exports.leaveBehind = task(module, (from, into) => {
  void from.recv().then(() => 'never called');
  void sleep(Infinity);
  void into.send('still sent');
});

exports.sendCarelessly = task(module, (into) => void into.send(1));

exports.makeProducer = task(module, (count) => {
  const numbers = new Channel();
  void spawn(exports.produce.with({ detached: true }), numbers, count);
  return numbers;
});

const WAITS = {
  recv: () => new Channel().recv(),
  send: () => new Channel().send(1),
  select: () => select({ never: new Channel() }),
  turn: (value) => value.read(),
};

/** Returns the message of what the wait throws when a child fails that nothing observes. */
exports.waitBesideFailure = task(module, (kind, value) => {
  void spawn(fail, 'the child');
  try {
    return wait(WAITS[kind](value));
  } catch (error) {
    return error.message;
  }
});

exports.awaitBesideFailure = task(module, async (kind, value) => {
  void spawn(fail, 'the child');
  return await WAITS[kind](value).catch((error) => error.message);
});

const produceOrFail = task(module, (into, fails) => (fails ? fail.fn('the producer') : exports.produce.fn(into, 3)));
exports.pipeline = task(module, (fails) => {
  const numbers = new Channel();
  return wait([spawn(exports.collect, numbers), spawn(produceOrFail, numbers, fails)])[0];
});

exports.returnSelect = task(module, (from) => select({ 'é\ud800': from, never: new Channel() }));

/** `log[0]` is its length. */
const note = (log, entry) => Atomics.store(log, Atomics.add(log, 0, 1) + 1, entry);

exports.nap = task(module, (log, ms, entry = ms) => {
  wait(sleep(ms));
  note(log, entry);
  return threadId;
});

exports.napUntil = task(module, (gate, woken) => {
  do wait(sleep(10));
  while (Atomics.load(gate, 0) === 0);
  Atomics.add(woken, 0, 1);
});

exports.napAsync = task(module, async (log, ms, entry = ms) => {
  await sleep(ms);
  note(log, entry);
});

exports.yieldUntil = task(module, (counter, count) => {
  Atomics.add(counter, 0, 1);
  while (Atomics.load(counter, 0) < count) wait(yieldNow());
});

/** With a count of 0 it only teaches the scheduler that it is lengthy. */
exports.lengthyYieldUntil = task(module, (counter, count) => {
  if (count > 0) exports.yieldUntil.fn(counter, count);
  else for (const end = performance.now() + 40; performance.now() < end;);
});

exports.yieldUntilAsync = task(module, async (counter, count) => {
  Atomics.add(counter, 0, 1);
  while (Atomics.load(counter, 0) < count) await yieldNow();
});

exports.takeTurns = task(module, (log, entry) => {
  for (let i = 0; i < 4; i++) {
    note(log, entry);
    wait(yieldNow());
  }
});

/** `flags` counts the values made, and the times that its `finally` has run. */
function* count(flags, end = Infinity, error = undefined) {
  try {
    for (let i = 0; i < end; i++) yield Atomics.add(flags, 0, 1);
    if (error) fail.fn(error);
  } finally {
    Atomics.add(flags, 1, 1);
  }
}

exports.count = task(module, count);

exports.countAsync = task(module, async function* (...args) {
  for (const value of count(...args)) yield await sleep(0).then(() => value);
});

exports.firstOf = task(module, (generator, flags) => {
  for (const value of stream(generator, flags)) return value;
});

exports.forgetStream = task(module, (flags) => void stream(exports.count, flags));

const returnSend = task(module, (into) => into.send(1));
exports.collectBesideRefusal = task(module, (closed) => {
  void spawn(returnSend, closed);
  return [...new Channel()];
});

exports.sendThenReceive = task(module, (into, from) => {
  wait(into.send(1));
  return wait(from.recv());
});
