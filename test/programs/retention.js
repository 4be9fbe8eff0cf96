// What the codec keeps in memory after its messages have gone. Run with --expose-gc.
const { Channel, wait } = require('green-arena');

const MOST_GROWTH = 6 * 2 ** 20;

const channel = new Channel(1);
const copy = (value) => (channel.send(value), wait(channel.recv()));
const times = (length, make) => Array.from({ length }, (_, i) => make(i));

async function heapInUse() {
  await new Promise(setImmediate);
  globalThis.gc();
  return process.memoryUsage().heapUsed;
}

const scenarios = {
  'endless shapes'(round) {
    for (let batch = 0; batch < 50; batch++)
      copy(times(1000, (i) => ({ [`key ${round} ${batch} ${i}`]: i, shared: i })));
    for (let shape = 0; shape < 20_000; shape++) copy(times(12, (i) => ({ [`often ${round} ${shape}`]: i })));
    for (let shape = 0; shape < 1000; shape++) copy(times(1020, (i) => ({ [`hot ${round} ${shape}`]: i })));
  },
  'one kept field': () =>
    times(
      100,
      () => copy(times(10_000, (i) => ({ text: `a string that is long enough to be a slice ${i}` })))[5000].text,
    ),
};

(async () => {
  const scenario = scenarios[process.argv[2]];
  // This fills what the codec and V8 may keep.
  const kept = [scenario(0)];
  const before = await heapInUse();
  for (const round of [1, 2]) kept.push(scenario(round));
  globalThis.kept = kept;
  const grown = (await heapInUse()) - before;
  console.log(grown < MOST_GROWTH ? 'flat' : `grew by ${grown}`);
})();
