const { TaskGroup, sleep, spawn, task, wait } = require('green-arena');

exports.awaitGate = task(module, async (gate) => await gate.future);
exports.joinOne = task(module, (member, gate) => new TaskGroup().runAndWait(member, gate));
exports.leave = task(module, (child, gate) => void spawn(child, gate));
exports.relay = task(module, (from, to) => wait(to.send(wait(from.recv()))));
exports.nap = task(module, () => wait(sleep(3_600_000)));

exports.spin = task(module, (ms) => {
  for (const end = performance.now() + ms; performance.now() < end;);
});

/** Goes on only once another thread has taken its child. */
exports.beRobbed = task(module, (meet, arrived) => {
  const child = spawn(meet, arrived, 2);
  while (Atomics.load(arrived, 0) === 0);
  Atomics.add(arrived, 0, 1);
  wait(child);
});
