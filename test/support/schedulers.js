const { setTimeout } = require('node:timers/promises');
const { Arena, init, shutdown, spawn } = require('green-arena');

/** Describes the same tests for the green scheduler and for an arena, each with 1, 2 and 8 slots. */
exports.describeSchedulers = (define, options) => {
  const cases = ['green threads', 'an arena'].flatMap((kind) => [1, 2, 8].map((slots) => [kind, slots]));
  describe.each(cases)('on %s with %i slots', (kind, slots) => {
    let arena;
    beforeAll(() => {
      init({ workers: slots, ...options });
      if (kind === 'an arena') arena = new Arena({ maxConcurrency: slots });
    });
    afterAll(() => shutdown());
    define({
      slots,
      start: (task, ...args) => (arena ? arena.enqueue(task, ...args) : spawn(task, ...args)),
      within: (fn) => (arena ? arena.execute(fn) : fn()),
    });
  });
};

/** Counters that every thread sees. */
exports.sharedInts = (length = 1) => new Int32Array(new SharedArrayBuffer(length * Int32Array.BYTES_PER_ELEMENT));

/** Resolves once another thread has raised the counter to `count`. */
exports.reaches = async (counters, count = 1, index = 0) => {
  while (Atomics.load(counters, index) < count) await new Promise(setImmediate);
};

exports.times = (length, make) => Array.from({ length }, (_, i) => make(i));

/** Resolves once the counter has changed from what it is now. */
exports.advances = async (counters, index = 0) => {
  for (const before = Atomics.load(counters, index); Atomics.load(counters, index) === before;) await setTimeout(1);
};
