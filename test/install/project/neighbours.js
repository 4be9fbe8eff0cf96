// Uses green-arena beside an addon that has the system's oneTBB. The argument says which comes first.
const { isMainThread } = require('node:worker_threads');

const PARTIES = 4;
const otherIsFirst = isMainThread && process.argv[2] === 'other';

function startOther() {
  const other = require('./other.node');
  other.sumTo(10);
  return other;
}

const early = otherIsFirst && startOther();
const { Arena, isMain, limitParallelism, task, wait } = require('green-arena');

const meet = task(module, (arrived) => {
  Atomics.add(arrived, 0, 1);
  while (Atomics.load(arrived, 0) < PARTIES);
});

/** Returns only if the arena runs all its tasks at once. */
function meetInArena() {
  const arena = new Arena({ maxConcurrency: PARTIES });
  const arrived = new Int32Array(new SharedArrayBuffer(4));
  wait(Array.from({ length: PARTIES }, () => arena.enqueue(meet, arrived)));
  return arrived[0];
}

if (isMain()) {
  meetInArena();
  const other = early || startOther();
  limitParallelism(PARTIES);
  const limitOfOther = other.activeLimit();
  other.limitTo(1);
  const met = meetInArena();
  console.log(JSON.stringify({ limitOfOther, met, limited: other.activeLimit(), sum: other.sumTo(1000) }));
}
