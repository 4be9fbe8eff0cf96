const { spawn, task, wait } = require('green-arena');
const { add, gather } = require('./basic');

exports.executeIn = task(module, (arena, other) =>
  arena.execute(() => wait(other.enqueue(add, 1, 2)) + wait(spawn(add, 3, 4))),
);

exports.enqueueAfterGate = task(module, (arena, gate) => {
  wait(spawn(gather, gate, 2));
  return wait(arena.enqueue(add, 1, 2));
});

exports.waitForIdle = task(module, (arena) => wait(arena.idle()));
exports.awaitClose = task(module, async (arena) => await arena.close());
