// Native tasks, alone and together with JavaScript ones.
const { deepStrictEqual: same, rejects } = require('node:assert');
const { Channel, parallelFor, parallelReduce, sharedCopy, spawn } = require('green-arena');
const { advances, sharedInts, times } = require('../../support/schedulers');
const basic = require('../../tasks/basic');
const channels = require('../../tasks/channels');

exports.anywhere = {
  async nativeTree({ start, native, between }) {
    const count = between(1, 300);
    const parts = [start(native.fib, 15), start(native.sumOfChildren, count)];
    same(await start(native.add, start(basic.add, ...parts), 1), 611 + (count * (count + 1)) / 2);
  },
  async nativeValues({ start, native, pick, below }) {
    const text = 'aé😀'.repeat(pick([0, 3, 100, 20_000]));
    same(await start(native.echoString, text), text);
    const xs = sharedCopy(new Float64Array(2 + below(1000)).fill(2));
    same(
      [...(await start(native.addInto, xs, xs))],
      times(xs.length - 1, () => 4),
    );
    await rejects(start(native.fail, 'in C'), { code: 'ERR_NATIVE_TASK' });
  },
  async nativeChannels({ start, native, between, below }) {
    const [count, first, second] = [between(1, 60), new Channel(below(3)), new Channel(below(3))];
    const stages = [start(native.produce, first, count), start(native.relay, first, second)];
    same(
      await start(channels.collectAsync, second),
      times(count, (i) => i),
    );
    await Promise.all(stages);
    same(await start(native.pipeline, count, below(6)), (count * (count - 1)) / 2);
  },
  async nativeSleep({ start, native, between }) {
    const [flags, count] = [sharedInts(2), between(1, 40)];
    await start(native.startNaps, flags, 1, count);
    same([...flags], [count, count]);
    await rejects(start(native.untilCancelled.with({ timeout: 1 }), flags), { name: 'TimeoutError' });
  },
};

exports.onOwner = {
  async nativeLoops({ native, between }) {
    const visits = sharedInts(between(1, 3000));
    await parallelFor(visits.length, native.visit, visits);
    same([...new Set(visits)], [1]);
    same(
      await parallelReduce(visits.length, native.spell, native.concat),
      times(visits.length, (i) => `${i},`).join(''),
    );
  },
};

exports.costly = {
  async nativePreemption({ native, workers }) {
    const flags = sharedInts(workers + 2);
    const loops = times(workers + 1, (i) => spawn(native.loop, flags, i + 1));
    await Promise.all(times(loops.length, (i) => advances(flags, i + 1)));
    same(await spawn(native.add, 1, 2), 3);
    Atomics.store(flags, 0, 1);
    await Promise.all(loops);
  },
};
