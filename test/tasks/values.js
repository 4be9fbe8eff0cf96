const { threadId } = require('node:worker_threads');
const { spawn, task, transfer, wait, parallelMap } = require('green-arena');
const portrait = require('../support/portrait');

const inspect = task(module, (value) => ({ value, seen: portrait(value), threadId }));

/** Sends the value to a child on this stack and to one elsewhere, and says what became of it. */
exports.viaChildren = task(module, (value) =>
  [inspect, inspect.with({ dedicated: true })].map((child) => {
    const result = wait(spawn(child, value));
    return { seen: result.seen, back: portrait(result.value), inline: result.threadId === threadId };
  }),
);

const mutate = task(module, (object) => {
  object.changed = true;
  return object.version;
});

exports.copiesAtTheCall = task(module, () => {
  wait(spawn(mutate, {}));
  const object = { version: 1 };
  const child = spawn(mutate, object);
  object.version = 2;
  return [wait(child), object];
});

exports.fill = task(module, (view, value) => void view.fill(value));

exports.moveBack = task(module, (value) => transfer(value, [value.tail.buffer]));

let kept;
exports.giveAway = task(module, (size) => {
  kept = new Uint8Array(size).fill(7);
  return transfer({ kept }, [kept.buffer]);
});
exports.keptLength = task(module, (size) => [wait(spawn(exports.giveAway, size)).kept.length, kept?.length]);

exports.raise = task(module, (value) => {
  throw value;
});
exports.returnFunction = task(module, () => ({ list: [0, () => {}] }));

exports.ringLengths = task(module, (...rings) =>
  rings.map((ring) => {
    let length = 1;
    for (let node = ring.next; node !== ring; node = node.next) length++;
    return length;
  }),
);

exports.callPlainly = task(module, (other, ...args) => other.fn(...args));

const same = task(module, (value) => value);

exports.mapsInGetter = task(module, () => ({
  before: 'a',
  get mapped() {
    return wait(parallelMap(['b', 2], same));
  },
  after: 'c',
}));
