// Makes and drops one kind of object thousands of times, with no help for the collector, and says whether memory and
// threads have stayed flat. The argument names the kind.
const { setImmediate, setTimeout } = require('node:timers/promises');
const api = require('green-arena');
const { peakMemory } = require('../support/memory');
const { countThreads } = require('../support/threads');

const { Arena, AsyncValue, Channel, Completer, DebugScheduler, SharedMap, SharedSet, TaskGroup, TaskLocal } = api;
const { init, isMain, partial, sharedCopy, spawn, stream, task, wait } = api;

/** Together they come to a gigabyte. The one buffer is used again, so that V8 sees no garbage of the test's own. */
const ROUNDS = 2000;
const large = Buffer.alloc(2 ** 19, 1);
const MOST_MIB = 400;
const MOST_THREADS = 60;

const ignore = task(module, () => {});
const chunks = task(module, function* (flags) {
  for (let i = 0; i < 4; i++) yield large.subarray(0, large.length / 4);
  Atomics.store(flags, 0, 1);
  for (;;) yield 0;
});
const local = new TaskLocal('ballast');
/** Only the objects, which must not keep what they are done with. */
const kept = [];

async function filledChannel() {
  const channel = new Channel(1);
  await channel.send(large);
  return channel;
}

const kinds = {
  channels: filledChannel,
  'channels that a lane has had': async () => spawn(ignore, await filledChannel()),
  AsyncValues: () => new AsyncValue(large),
  Completers: () => new Completer().resolve(large),
  'shared maps': () => spawn(ignore, new SharedMap([['large', large]])),
  'shared sets': () => spawn(ignore, new SharedSet([large.toString('latin1')])),
  'values of partial': () => partial(ignore, large),
  'shared arrays': () => spawn(ignore, sharedCopy(large)),
  TaskLocals: () => local.run(large, () => spawn(ignore)),
  async 'streams that are left early'() {
    const flags = new Int32Array(new SharedArrayBuffer(4));
    kept.push(stream(chunks, flags));
    while (Atomics.load(flags, 0) === 0) await setImmediate();
    await kept.at(-1)[Symbol.asyncIterator]().return();
  },
  'groups with a deferred task': () => new TaskGroup().defer(ignore, large),
  arenas: () => new Arena({ setup: partial(ignore, large) }).execute(() => {}),
  'DebugSchedulers that are kept'() {
    kept.push(new DebugScheduler());
    kept.at(-1).execute(() => wait(spawn(ignore, large)));
  },
};

async function main() {
  init({ workers: 1 });
  await spawn(ignore);
  const before = { rss: process.memoryUsage.rss(), threads: countThreads() };
  for (let i = 0; i < ROUNDS; i++) {
    await kinds[process.argv[2]]();
    await setImmediate();
  }
  const mebibytes = (peakMemory() - before.rss) / 2 ** 20;
  // Another thread ends them. If they stay, this never ends.
  while (countThreads() - before.threads > MOST_THREADS) await setTimeout(1);
  console.log(mebibytes < MOST_MIB ? 'flat' : mebibytes);
}

if (isMain()) void main();
