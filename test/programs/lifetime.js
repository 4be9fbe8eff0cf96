// Programs that end in different ways. The argument names one.
const { once } = require('node:events');
const { setTimeout } = require('node:timers/promises');
const { Worker, isMainThread, workerData } = require('node:worker_threads');
const {
  Arena,
  Channel,
  TaskGroup,
  init,
  isMain,
  select,
  shutdown,
  sleep,
  spawn,
  stats,
  stream,
  task,
  wait,
} = require('green-arena');
const { reaches, sharedInts } = require('../support/schedulers');
const { countThreads } = require('../support/threads');
const { add, awaitFor, count, echoLater, fail, failLater, gather, meet, waitFor } = require('../tasks/basic');
const channels = require('../tasks/channels');
const { countUntil } = require('../tasks/endless');
const { respawnUntil } = require('../tasks/scheduling');

const say = task(module, async (text) => console.log(await setTimeout(50, text)));
const startDetached = task(module, (other, text) => void spawn(other.with({ detached: true }), text));
const addMember = task(module, (group) => void group.run(say, 'member'));
const leaveTimer = task(module, () => void setInterval(() => {}, 1));
const leaveSpinner = task(module, (flags) => void globalThis.setTimeout(meet.fn, 20, flags, 2));
const catchDetached = task(module, () => {
  const failing = spawn(fail.with({ detached: true }), 'caught');
  while (failing.state === 'pending') wait(spawn(echoLater, 0));
  wait(spawn(echoLater, 0, 50));
  return failing.catch((error) => error.message);
});
const feed = task(module, (channel) => {
  for (;;) wait(channel.send('done'));
});
const relayFromArena = task(module, function* () {
  const channel = new Channel();
  void new Arena().enqueue(feed, channel);
  yield* channel;
});
const exitLane = task(module, () => process.exit(9));
const throwInTimer = task(module, () => new Promise(() => globalThis.setTimeout(fail.fn, 1, 'from a timer')));
const print = task(module, (lines) => {
  for (let i = 0; i < lines; i++) console.log('x'.repeat(999));
});

/** Leaves lanes spinning, blocked, pending and waiting for a slot, none of which will ever end. */
async function getStuck(flags) {
  const arena = new Arena({ maxConcurrency: 1 });
  for (const start of [spawn, arena.enqueue.bind(arena)]) {
    const before = Atomics.load(flags, 0);
    void start(waitFor, gather, flags, Infinity);
    await reaches(flags, before + 1);
    void start(meet, flags, Infinity);
    await reaches(flags, before + 2);
    void start(add, 1, 2);
  }
}

const scenarios = {
  unawaited: () => void spawn(say, 'done'),
  'unawaited in an arena': () => void new Arena().enqueue(say, 'done'),
  detached: () => wait(spawn(startDetached, say, 'done')),
  'member added by a lane': () => wait(spawn(addMember, new TaskGroup())),
  sleep: () => sleep(20).then(() => console.log('done')),
  'losing sleep': () => select({ late: sleep(3_600_000), task: spawn(say, 'done') }),
  'timeout that is not reached': () => spawn(say.with({ timeout: 3_600_000 }), 'done'),
  'receive with no sender': () => void new Channel().recv().then(console.log),
  async 'stream that is dropped'() {
    const values = stream(channels.countAsync, sharedInts(2))[Symbol.asyncIterator]();
    console.log((await values.next()).value);
  },
  async 'stream that is left'() {
    for await (const value of stream(channels.count, sharedInts(2))) if (value === 1) break;
    console.log('done');
  },
  async 'unread stream beside a failure'() {
    globalThis.unread = stream(channels.count, sharedInts(2));
    console.log(await spawn(fail, 'done').catch((error) => error.message));
  },
  async 'stream that is left unread with a child in an arena'() {
    globalThis.unread = stream(relayFromArena)[Symbol.asyncIterator]();
    console.log((await globalThis.unread.next()).value);
  },
  /** Each round gives the process a chance to end between the last member's result and the join's. */
  async 'joins of groups'() {
    for (let i = 0; i < 200; i++) {
      const group = new TaskGroup();
      void group.run(echoLater, 0, 1);
      await group.join();
    }
    console.log('done');
  },
  async 'ends of streams'() {
    for (let i = 0; i < 200; i++) for await (const value of stream(channels.count, sharedInts(2), 1)) void value;
    console.log('done');
  },
  'timer left on a lane': () => wait(spawn(leaveTimer)),

  async 'process.exit'() {
    await getStuck(sharedInts());
    process.exit(7);
  },
  async 'process.exit while tasks are preempted'() {
    init({ workers: 1, quantum: 1 });
    const flags = sharedInts();
    for (let i = 0; i < 3; i++) void spawn(meet, flags, Infinity);
    await reaches(flags, 3);
    process.exit(7);
  },
  async 'uncaught exception'() {
    await getStuck(sharedInts());
    throw new Error('uncaught');
  },
  'process.exit while lanes start'() {
    for (let i = 0; i < 10; i++) void spawn(add, 1, 2);
    process.exit(7);
  },
  /** The setters run while the addon fills in its exports. */
  async 'thread that ends while the addon loads'() {
    for (const name of ['noteAwait', 'makeArena']) {
      const code = `Object.defineProperty(Object.prototype, '${name}', { set: () => process.exit(3) });
        require(${JSON.stringify(require.resolve('green-arena'))});`;
      console.log(await new Promise((resolve) => new Worker(code, { eval: true }).on('exit', resolve)));
    }
  },
  async 'terminated owner'() {
    const flags = sharedInts();
    const owner = new Worker(__filename, { workerData: flags, argv: ['stuck owner'] });
    await reaches(flags, 4);
    await owner.terminate();
    console.log(await spawn(add, 1, 2));
  },
  async 'stuck owner'() {
    await getStuck(workerData);
    wait(spawn(gather, workerData, Infinity));
  },
  async 'finished owner'() {
    if (isMainThread) await once(new Worker(__filename, { argv: ['finished owner'] }), 'exit');
    process.exitCode = (await new Arena().enqueue(add, 1, 2)) - 3;
  },

  'unobserved failure': () => void spawn(fail, 'dropped?'),
  'unobserved detached failure': () => wait(spawn(startDetached, fail, 'dropped?')),
  'group never joined': () => void new TaskGroup().run(fail, 'dropped?'),
  'failure after a timeout'() {
    try {
      wait(spawn(awaitFor, failLater, 'dropped?'), { timeout: 0 });
    } catch (error) {
      if (error.name !== 'TimeoutError') throw error;
    }
  },
  'join called off'() {
    const group = new TaskGroup();
    void group.run(failLater, 'dropped?');
    group.join().cancel();
  },
  async 'stream never read'() {
    const { failed } = stats();
    // A stream that is collected is cancelled, and so might never get as far as failing.
    globalThis.unread = stream(channels.count, sharedInts(2), 1, 'dropped?');
    while (stats().failed === failed) await setTimeout(1);
    await setTimeout(1);
  },
  'join never observed'() {
    const group = new TaskGroup();
    void group.run(failLater, 'dropped?');
    void group.join();
  },
  async 'many handled failures'() {
    const failOften = async () => {
      for (let i = 0; i < 300; i++) await spawn(fail, 'handled').catch(() => {});
    };
    await Promise.all(Array.from({ length: 50 }, failOften));
    console.log(await spawn(catchDetached));
  },
  async 'busy leftover'() {
    const flags = sharedInts();
    await spawn(leaveSpinner, flags);
    await reaches(flags);
    console.log(await spawn(add, 1, 2));
    Atomics.add(flags, 0, 1);
  },
  async 'reserve of lanes'() {
    init({ workers: 2, maxLanes: 8 });
    const heartbeat = setInterval(() => void spawn(add, 1, 2), 5);
    const arrived = sharedInts();
    await Promise.all(Array.from({ length: 7 }, () => spawn(gather.with({ dedicated: true }), arrived, 7)));
    clearInterval(heartbeat);
  },
  async 'reserve of lanes beside a loop'() {
    init({ workers: 2, maxLanes: 8 });
    const [arrived, stop] = [sharedInts(), sharedInts()];
    const long = spawn(countUntil, stop, sharedInts(), 0);
    await Promise.all(Array.from({ length: 6 }, () => spawn(gather.with({ dedicated: true }), arrived, 6)));
    Atomics.store(stop, 0, 1);
    await long;
  },
  async 'reserve of lanes after a pause'() {
    init({ workers: 2, maxLanes: 8 });
    const [arena, arrived, dedicated] = [new Arena(), sharedInts(), gather.with({ dedicated: true })];
    const tying = Array.from({ length: 6 }, () => spawn(dedicated, arrived, 7));
    while (Atomics.load(arrived, 0) < 6) await sleep(1);
    const held = arena.enqueue(dedicated, arrived, 7);
    await arena.enqueue(add, 1, 2);
    arena.pause();
    await sleep(100); // The monitor sees the pause.
    arena.resume();
    await Promise.all([...tying, held]);
  },
  async 'one lane, two schedulers'() {
    init({ workers: 1, maxLanes: 1 });
    const done = sharedInts();
    await Promise.all([spawn(respawnUntil, done, 1), new Arena().enqueue(count, done)]);
  },
  async 'failures observed late'() {
    const group = new TaskGroup();
    void group.run(fail, 'joined');
    await spawn(echoLater, 0, 100);
    await group.join().catch((error) => console.log(error.message));
    const failed = spawn(fail, 'caught');
    while (failed.state === 'pending') wait(spawn(echoLater, 0));
    await failed.catch((error) => console.log(error.message));
    spawn(echoLater, 0).cancel();
  },

  'lanes die'() {
    for (const deadly of [exitLane, throwInTimer]) {
      try {
        wait(spawn(deadly));
      } catch (error) {
        console.log(error.name, /process\.exit\(9\)|from a timer/.exec(error.message)[0], wait(spawn(add, 1, 2)));
      }
    }
  },
  output() {
    wait(spawn(print, 2000));
    process.exit();
  },

  async restart() {
    // Node starts these threads on first use.
    await require('node:fs/promises').stat('.');
    const before = countThreads();
    for (const workers of [1, 3]) {
      init({ workers });
      const pending = spawn(echoLater, workers, 20);
      await shutdown();
      console.log(pending.state, stats().lanes, countThreads() - before);
    }
  },
  async 'no lane left'() {
    init({ workers: 1, maxLanes: 2 });
    const never = new Channel();
    const results = await Promise.race([1, 2, 3].map(() => spawn(channels.collect, never).catch((error) => error)));
    console.log(results.name, /maxLanes is 2/.test(results.message));
    never.close();
  },
  async 'idle lanes'() {
    init({ idleTimeout: 10 });
    await spawn(add, 1, 2);
    while (stats().lanes > 0) await setTimeout(1);
    console.log(await spawn(add, 1, 2));
  },
};

if (isMain()) void scenarios[process.argv[2]]();
