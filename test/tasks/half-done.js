const { setImmediate } = require('node:timers/promises');
const {
  Arena,
  Channel,
  Completer,
  TaskGroup,
  parallelStream,
  sleep,
  spawn,
  stream,
  task,
  wait,
} = require('green-arena');

/** What `using turn = …` comes to. */
function using(turn, body) {
  try {
    return body(turn);
  } finally {
    turn[Symbol.dispose]();
  }
}

function halfWrite(turn, amount = 10) {
  turn.value.from -= amount;
  throw new Error('half way');
}

const writeInHelper = async (accounts) => using(await accounts.write(), halfWrite);

exports.halfWriters = {
  'that waits for its turn': task(module, (accounts) => using(wait(accounts.write()), halfWrite)),
  'that awaits its turn in a helper': task(module, async (accounts) => void (await writeInHelper(accounts))),
  'that is given its turn': task(module, (accounts) => wait(spawn(writeGiven, accounts.write()))),
  'that cleans up on its way out': task(module, (accounts) => {
    const log = new Channel();
    try {
      using(wait(accounts.write()), halfWrite);
    } finally {
      log.close();
    }
  }),
  'in a loop over a stream': task(module, (accounts) => {
    for (const amount of stream(endlessly)) using(wait(accounts.write()), (turn) => halfWrite(turn, amount));
  }),
  'in an async loop over a stream': task(module, async (accounts) => {
    for await (const amount of stream(endlessly)) using(await accounts.write(), (turn) => halfWrite(turn, amount));
  }),
  'in a loop over a parallel stream': task(module, async (accounts) => {
    for await (const amount of parallelStream(endlessly.fn(), same))
      using(await accounts.write(), (turn) => halfWrite(turn, amount));
  }),
};
const endlessly = task(module, function* () {
  for (;;) yield 1;
});
const same = task(module, (item) => item);
const writeGiven = task(module, (turn) => using(turn, halfWrite));

exports.writeThenWait = task(module, (value, gate) => {
  const turn = wait(value.write());
  using(turn, () => (turn.value = 'written'));
  turn.value = 'too late';
  wait(gate.future);
  throw new Error('afterwards');
});
exports.writeThenPoll = task(module, async (value, flags) => {
  using(await value.write(), (turn) => (turn.value = 'written'));
  Atomics.store(flags, 1, 1);
  while (Atomics.load(flags, 0) === 0) await setImmediate();
});

const produce = task(module, () => {
  throw new Error('no database');
});
const consume = task(module, (channel) => wait(channel.recv()));
const consumeLater = task(module, async (channel) => await channel.recv());

/** Futures that never settle unless another task does its part. */
const endless = {
  'a Completer': () => new Completer().future,
  'a sleep': () => sleep(3_600_000),
  'a child that waits': () => spawn(consume, new Channel()),
  'a child that awaits': () => spawn(consumeLater, new Channel()),
  'a group'() {
    const group = new TaskGroup();
    void group.run(consume, new Channel());
    return group.join();
  },
  'an arena'() {
    const arena = new Arena();
    void arena.enqueue(consume, new Channel());
    return arena.idle();
  },
};
exports.waits = Object.keys(endless);

exports.waitBesideFailure = task(module, (kind) => {
  // From now on it may run on this stack.
  const ready = new Channel(1);
  wait([ready.send(1), spawn(consume, ready)]);
  void spawn(produce, sleep(5));
  wait(endless[kind]());
});
exports.awaitBesideFailure = task(module, async (kind) => {
  void spawn(produce, sleep(5));
  await endless[kind]();
});
exports.waitBesideFailedGroup = task(module, () => {
  void new TaskGroup().run(produce);
  wait(new Completer().future);
});

exports.recoverFromChild = task(module, () => {
  const ready = new Completer();
  void spawn(produce, ready);
  try {
    return wait(ready.future);
  } catch ({ message }) {
    ready.resolve(message);
    return wait(ready.future);
  }
});

const whenFailed = (future) => {
  while (future.state === 'pending');
  return future;
};
const relay = task(module, async (channel) => (await channel.recv()) + 1);
const one = task(module, () => 1);

exports.settleAll = task(module, async () => {
  const channel = new Channel(1);
  const results = await Promise.allSettled([spawn(relay, channel), channel.send(1), whenFailed(spawn(produce))]);
  return results.map(({ value, reason }) => value ?? reason?.message);
});
exports.waitInOrder = task(module, () => {
  const failed = whenFailed(spawn(produce));
  const first = wait(spawn(one));
  try {
    return wait(failed);
  } catch ({ message }) {
    return [first, message];
  }
});
exports.ignoreOneChild = task(module, async () => {
  void spawn(produce, sleep(1));
  await spawn(relay, new Channel()).catch(() => {});
});

exports.resolveWithReceive = task(module, (completer, channel) => completer.resolve(channel.recv()));

/** It puts each value back, so the channel is never empty. */
async function readUntilTimer(values) {
  let [count, hasFired] = [0, false];
  setTimeout(() => setTimeout(() => (hasFired = true), 1), 1);
  for await (const value of values) {
    if (hasFired || ++count === 5_000_000) break;
    void values.send(value);
  }
  return hasFired;
}
exports.readUntilTimer = readUntilTimer;
exports.readUntilTimerInTask = task(module, readUntilTimer);
