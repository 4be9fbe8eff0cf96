// A use of each public function: a generator that does `count` operations, and yields the futures to wait for.
const library = require('green-arena');
const loops = require('./loop-tasks.cjs');
const { double, produce } = require('./tasks.cjs');
const { expect } = require('./timing.cjs');

const { Arena, AsyncValue, Channel, Completer, TaskGroup, TaskLocal, spawn, task } = library;

const increment = task(module, (turn) => void turn.value++);
const complete = task(module, (completer, value) => completer.resolve(value));
const lookUp = task(module, (table, i) => table[i % table.length]);
const sizeOf = task(module, (map) => map.size);
const findZero = task(module, (begin, end, xs) => {
  const index = xs.subarray(begin, end).indexOf(0);
  return index < 0 ? undefined : begin + index;
});
const request = new TaskLocal('request');
const readLocal = task(module, (i) => i * request.get());

const times = (length, make) => Array.from({ length }, (_, i) => make(i));
const ones = (length) => library.sharedCopy(new Float64Array(length).fill(1));

/** For a `start` that gives twice its index. */
function* inFlight(count, start) {
  for (const [i, future] of times(count, start).entries()) expect(yield future, 2 * i);
}

function* inTurn(count, start) {
  for (let i = 0; i < count; i++) expect(yield start(i), 2 * i);
}

function* receive(count, next) {
  const numbers = new Channel(64);
  const producer = spawn(produce, numbers, count);
  for (let i = 1; i <= count; i++) expect(yield* next(numbers), i);
  yield producer;
}

let arena;
const timed = double.with({ timeout: 60_000 });
const signalled = () => double.with({ signal: new AbortController().signal });

exports.uses = {
  spawn: (count) => inFlight(count, (i) => spawn(double, i)),
  'spawn in turn': (count) => inTurn(count, (i) => spawn(double, i)),
  enqueue: (count) => inFlight(count, (i) => (arena ??= new Arena()).enqueue(double, i)),
  timeout: (count) => inFlight(count, (i) => spawn(timed, i)),
  signal: (count, call = signalled()) => inFlight(count, (i) => spawn(call, i)),
  dependency: (count) => inFlight(count, (i) => spawn(double, spawn(double, i / 2))),
  partial(count) {
    const call = library.partial(
      lookUp,
      times(count, (i) => 2 * i),
    );
    return inFlight(count, (i) => spawn(call, i));
  },
  TaskLocal: (count) => inFlight(count, (i) => request.run(2, () => spawn(readLocal, i))),
  *TaskGroup(count) {
    const group = new TaskGroup();
    for (let i = 0; i < count; i++) void group.run(double, i);
    expect(yield group.join(), 'complete');
  },
  Completer: (count) =>
    inFlight(count, (i) => {
      const completer = new Completer();
      void spawn(complete, completer, 2 * i);
      return completer.future;
    }),
  *AsyncValue(count) {
    const total = new AsyncValue(0);
    for (let i = 0; i < count; i++) void spawn(increment, total.write());
    expect(yield total.get(), count);
  },
  Channel: (count) =>
    receive(count, function* (numbers) {
      return yield numbers.recv();
    }),
  select: (count) =>
    receive(count, function* (numbers) {
      return (yield library.select({ number: numbers })).value;
    }),
  *sleep(count) {
    yield* times(count, () => library.sleep(0));
  },
  *yieldNow(count) {
    for (let i = 0; i < count; i++) yield library.yieldNow();
  },
  *parallelFor(count) {
    const xs = ones(100 * count);
    yield library.parallelFor(xs.length, loops.scale, xs);
    expect(xs.at(-1), 1);
  },
  *parallelReduce(count) {
    expect(yield library.parallelReduce(100 * count, loops.sum, loops.add, ones(100 * count)), 100 * count);
  },
  *parallelMap(count) {
    const items = times(count, (i) => i);
    expect((yield library.parallelMap(items, double)).at(-1), 2 * count - 2);
  },
  *parallelFind(count) {
    expect(yield library.parallelFind(100 * count, findZero, ones(100 * count).fill(0, -1)), 100 * count - 1);
  },
  *SharedMap(count) {
    const counts = new library.SharedMap();
    for (let i = 0; i < count; i++) counts.add(`key ${i % 1000}`, 1);
    expect(yield spawn(sizeOf, counts), Math.min(count, 1000));
  },
  *parallelSort(count) {
    const xs = ones(count).fill(0, count - 1);
    yield library.parallelSort(xs);
    expect(xs[0], 0);
  },
};
