const { AsyncValue, TaskGroup, sleep, spawn, task, wait } = require('green-arena');
const { add, echoLater, fail } = require('./basic');

exports.waitForEach = task(module, (...completers) => completers.map((completer) => wait(completer.future)));
exports.awaitCompleter = task(module, async (completer) => await completer.future);
exports.resolve = task(module, (completer, value) => completer.resolve(value));

exports.passGates = task(module, (gates, progress) => {
  let sum = 0;
  for (const gate of gates) {
    Atomics.add(progress, 0, 1);
    sum += wait(gate.future);
  }
  return sum;
});

exports.readOften = task(module, (value, completer, times) => {
  let sum = 0;
  for (let i = 0; i < times; i++) sum += wait(completer.future) + wait(value.get());
  return sum;
});

/** Keeps step with a partner that has the lists the other way round. Each gate is opened twice. */
exports.keepStep = task(module, (own, partners) => {
  let passed = 0;
  own.forEach((gate, i) => {
    partners[i].resolve(1);
    passed += wait(gate.future);
    partners[i].resolve(-1);
  });
  return passed;
});

exports.waitAndWrite = task(module, (value, next) => {
  const turn = wait(value.write());
  const previous = turn.value;
  turn.value = next;
  turn[Symbol.dispose]();
  return previous;
});

const waitForCoroutine = task(module, (n) => wait(spawn(echoLater, n)));
exports.batch = task(module, (size) => {
  const group = new TaskGroup();
  const items = Array.from({ length: size }, (_, i) => group.run(waitForCoroutine, i + 1));
  group.wait();
  return wait(items).reduce(add.fn);
});

exports.waitForPromise = task(module, () => wait(Promise.resolve()));

exports.append = task(module, (list, item) => void list.value.push(item));
exports.read = task(module, (turn) => turn.value);
exports.assign = task(module, (turn) => {
  'use strict';
  turn.value = 1;
});
exports.writeThenFail = task(module, (turn) => {
  turn.value = 'half done';
  fail.fn('writer');
});
exports.die = task(module, () => process.exit(1));
exports.takeAndDie = task(module, (value, access) => {
  wait(value[access]());
  process.exit(1);
});
exports.forgetToDispose = task(module, (value) => void (wait(value.write()).value = 'kept'));

exports.move = task(module, (from, to, amount) => {
  from.value -= amount;
  to.value += amount;
});
exports.moveOften = task(module, (from, to, times) => {
  for (let i = 0; i < times; i++) void spawn(exports.move, from.write(), to.write(), 1);
});

/** Holds `turn` while a descendant asks for `access` to the same value. */
exports.askBelow = task(module, (turn, value, access, early) => {
  if (early) turn[Symbol.dispose]();
  return wait(spawn(ask, value, access));
});
const ask = task(module, (value, access) => wait(spawn(exports.read, value[access]())));

exports.waitBehindSelf = task(module, (viaChild) => {
  const value = new AsyncValue(0);
  wait(value.write());
  wait(viaChild ? spawn(exports.read, value.read()) : value.read());
});

exports.mix = task(module, (salt, target, ...sources) => {
  target.value = sources.reduce((sum, source) => (sum * 31 + source.value) % 1000003, target.value + salt);
});

exports.addModulo = task(module, (a, b) => (a + b) % 1000003);
exports.bump = task(module, (bytes) => ++bytes[0]);

exports.returnFutureOf = task(module, (completer, begun) => {
  Atomics.add(begun, 0, 1);
  return completer.future;
});

exports.extendResultOf = task(module, (completer) => wait(completer.future).push(1));
exports.cancelFutureOf = task(module, (completer) => completer.future.cancel());
exports.throwCancellation = task(module, () => {
  const child = spawn(add, sleep(Infinity), 1);
  child.cancel();
  wait(child);
});

exports.appendTo = task(module, (_, list, item) => {
  const turn = wait(list.write());
  turn.value.push(item);
  turn[Symbol.dispose]();
});

exports.moveAroundSpawn = task(module, (from, to, times) => {
  for (let i = 0; i < times; i++) wait(spawn(moveWith, from.write(), spawn(add, 0, 1), to.write()));
});
const moveWith = task(module, (from, amount, to) => exports.move.fn(from, to, amount));

exports.turnOnce = task(module, async () => await new Promise(setImmediate));
