const { TaskGroup, spawn, task, wait } = require('green-arena');

/** `log[0]` is its length. Tasks run one at a time, so it needs no atomics. */
const note = (log, entry) => (log[++log[0]] = entry);

const childrenOf = (log, n) =>
  n < 16 ? [2 * n, 2 * n + 1].map((child) => spawn(child % 3 ? exports.node : asyncNode, log, child)) : [];

exports.node = task(module, (log, n) => {
  note(log, n);
  wait(childrenOf(log, n));
  note(log, -n);
});

const asyncNode = task(module, async (log, n) => {
  note(log, n);
  await Promise.all(childrenOf(log, n));
  note(log, -n);
});

exports.inGroup = task(module, (member) => {
  const group = new TaskGroup();
  const future = group.run(member);
  group.wait();
  return wait(future);
});

exports.relay = task(module, function relay(from, to, flags) {
  try {
    to.resolve(wait(from.future));
  } finally {
    Atomics.add(flags, 0, 1);
  }
});
