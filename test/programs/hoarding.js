// Leaves freed blocks with an engine's threads, and prints the KiB of malloc's memory that this costs.
const { setTimeout } = require('node:timers/promises');
const { Arena, Completer, init, loadNative, spawn } = require('green-arena');
const { compile } = require('../support/libraries');
const { times } = require('../support/schedulers');

const { trim } = loadNative(compile('process.c'));
const { byteLength, sumOfChildren } = loadNative(compile('tasks.c'));

const inUse = async () => (await spawn(trim)) / 1024;

const scenarios = {
  async 'a thread that only frees arguments'() {
    const send = async (rounds, text) => {
      for (let i = 0; i < rounds; i++) await Promise.all(times(20, () => spawn(byteLength, text)));
    };
    // These arguments need no allocation, so this only warms up V8.
    await send(1000, '');
    const before = await inUse();
    await send(250, 'x'.repeat(400));
    return (await inUse()) - before;
  },
  async 'a future whose dependants were cancelled'() {
    const { future } = new Completer();
    const cancel = async (rounds) => {
      for (let i = 0; i < rounds; i++)
        await setTimeout(
          0,
          times(200, () => spawn(byteLength, future).cancel()),
        );
    };
    await cancel(50);
    const before = await inUse();
    await cancel(100);
    return (await inUse()) - before;
  },
  async 'a worker that has left its arena'() {
    const arena = new Arena({ maxConcurrency: 1 });
    await arena.enqueue(sumOfChildren, 1);
    const before = await inUse();
    await arena.enqueue(sumOfChildren, 5000);
    // Nothing tells when oneTBB's worker leaves. If it keeps its blocks, this never ends.
    while ((await inUse()) - before >= 1024) await setTimeout(1);
    return (await inUse()) - before;
  },
};

init({ workers: 1 });
void scenarios[process.argv[2]]().then((grown) => console.log(Math.round(grown)));
