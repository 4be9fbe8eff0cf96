// Tasks whose code goes wrong outside their own promise, and tasks that change their manner from call to call.
const { EventEmitter } = require('node:events');
const { stat } = require('node:fs');
const { setImmediate: nextTurn, setTimeout: pause } = require('node:timers/promises');
const { threadId } = require('node:worker_threads');
const { Channel, TaskLocal, currentTask, sleep, spawn, task, wait } = require('green-arena');
const { gather } = require('./basic');

const blowUp = () => {
  throw new Error('stray');
};

const FAULTS = {
  timer: () => setTimeout(blowUp, 1),
  immediate: () => setImmediate(blowUp),
  tick: () => process.nextTick(blowUp),
  microtask: () => queueMicrotask(blowUp),
  'file callback': () => stat(__filename, blowUp),
  emitter: () => setTimeout(() => new EventEmitter().emit('error', new Error('stray')), 1),
  'event target'() {
    const target = new EventTarget();
    target.addEventListener('event', blowUp);
    target.dispatchEvent(new Event('event'));
  },
  'forgotten await': () => void pause(1).then(blowUp),
  exit: () => process.exit(7),
  'exit in a timer': () => setTimeout(() => process.exit(7), 1),
  'exit in a handler'() {
    process.once('uncaughtException', () => process.exit(7));
    setTimeout(blowUp, 1);
  },
  'handler that throws'() {
    process.once('uncaughtException', blowUp);
    setTimeout(blowUp, 1);
  },
};
exports.FAULTS = FAULTS;

const forEver = () => new Promise(() => {});

exports.commit = task(module, async (fault, threads, index = 0) => {
  if (threads) Atomics.store(threads, index, threadId);
  FAULTS[fault]();
  await forEver();
});

/** It looks synchronous until it is given a fault. */
exports.commitIfAsked = task(module, (fault) => (fault ? (FAULTS[fault](), forEver()) : threadId));

exports.throwWhenTold = task(module, async (flags) => {
  const poll = () => (Atomics.load(flags, 0) ? (Atomics.add(flags, 1, 1), blowUp()) : setTimeout(poll, 1));
  poll();
  return threadId;
});

exports.handleOwnError = task(
  module,
  () =>
    new Promise((resolve) => process.once('uncaughtException', (error) => resolve(error.message)) && FAULTS.timer()),
);

exports.outcomeOfChild = task(module, (child, ...args) => {
  try {
    return wait(spawn(child, ...args));
  } catch (error) {
    return error.name;
  }
});

/** These count in `progress[0]` for as long as they are let. */
exports.STUBBORN = {
  'an endless loop': task(module, async (progress) => {
    await nextTurn();
    for (;;) Atomics.add(progress, 0, 1);
  }),
  'endless microtasks': task(module, async (progress) => {
    for (;;) await Atomics.add(progress, 0, 1);
  }),
  'a loop of timers': task(module, async (progress) => {
    for (;;) await pause(1, Atomics.add(progress, 0, 1));
  }),
  'an interval that it leaves behind': task(module, async (progress) => {
    setInterval(() => Atomics.add(progress, 0, 1), 1);
    await sleep(Infinity);
  }),
  'a child': task(module, async (progress) => await spawn(exports.STUBBORN['a loop of timers'], progress)),
};

const request = new TaskLocal('faulty request');
exports.request = request;

const LOOKUPS = {
  cached: () => 'cached',
  microtask: async () => 'microtask',
  timer: () => pause(1, 'timer'),
  immediate: () => nextTurn('immediate'),
  file: () => new Promise((resolve) => stat(__filename, () => resolve('file'))),
  child: async () => await spawn(exports.lookUp, 'cached').then(() => 'child'),
  identity: async (id = currentTask().id) => (await pause(1), currentTask().id === id && request.get()),
  rejection: () => pause(1).then(() => Promise.reject(new RangeError('not found'))),
  wait: () => wait(sleep(1)) ?? 'wait',
  'late wait': () => pause(1).then(() => wait(sleep(1))),
  'endless immediate': () =>
    new Promise(() =>
      setImmediate(() => {
        for (;;);
      }),
    ),
};
exports.lookUp = task(module, (how) => LOOKUPS[how]());

/** Each is new to the scheduler until it is first used. */
const lookUps = Array.from({ length: 200 }, (_, i) => task(module, (how) => LOOKUPS[how](), { name: `look-up ${i}` }));
exports.newLookUp = () => lookUps.pop();

/** Blocks for `gate` if it is given one, and is otherwise async. */
exports.waitIfGiven = task(module, (gate, begun) => {
  if (!gate) return nextTurn();
  Atomics.store(begun, 0, threadId);
  return wait(gate.future);
});
exports.releaseWhenBegun = task(module, async (gate, threads) => {
  Atomics.store(threads, 1, threadId);
  while (Atomics.load(threads, 0) === 0) await pause(1);
  gate.resolve('released');
});

const receive = task(module, (channel) => wait(channel.recv()));
/** Gives the failure of one child, and the result of another that goes on only after that. */
exports.waitForSeveral = task(module, (failing) => {
  const channel = new Channel(1);
  const slow = spawn(receive, channel);
  try {
    return wait([slow, spawn(failing, 'early')]);
  } catch ({ message }) {
    void channel.send('received');
    return [message, wait(slow)];
  }
});

const feed = task(module, (channel) => wait(sleep(30)) ?? wait(channel.send('own')));
const readOwn = task(module, () => {
  const channel = new Channel();
  void spawn(feed, channel);
  return wait(channel.recv());
});
/** The same where the other child has a channel of its own, and so may run on this stack. */
exports.waitBesideSelfSufficient = task(module, (failing) => {
  const slow = spawn(readOwn);
  try {
    return wait([slow, spawn(failing, 'early')]);
  } catch ({ message }) {
    return [message, wait(slow)];
  }
});

exports.leaveThrow = task(module, (flags) => void exports.throwWhenTold.fn(flags));
exports.napAsync = task(module, async (ms) => await sleep(ms));
exports.gatherAndAwait = task(module, async (arrived, child) => {
  await gather.fn(arrived, 2);
  return await spawn(child, 1);
});
exports.identity = task(module, async (value) => value);
exports.returnReceive = task(module, (channel) => channel.recv());

exports.passOn = task(module, (from, to) => wait(to.send(wait(from.recv()) + 1)));
exports.sleepFor = task(module, (ms) => wait(sleep(ms)));

exports.forkUntil = task(module, (child, stop, progress) => {
  while (Atomics.load(stop, 0) === 0) Atomics.add(progress, 0, wait(spawn(child, 0, 1)));
});

/** These compute until `stop[0]` is set, if they are given that. */
function computeUntil(stop, progress, index) {
  while (stop && Atomics.load(stop, 0) === 0) Atomics.store(progress, index, 1);
  return threadId;
}
exports.parse = task(module, computeUntil);
exports.parseAsync = task(module, async (...args) => (await nextTurn(), computeUntil(...args)));
