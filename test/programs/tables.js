// Shared maps at their limits. The argument names one.
const { setImmediate } = require('node:timers/promises');
const { SharedMap, SharedSet, isMain, parallelFor, task } = require('green-arena');

const insertAll = task(module, (begin, end, set) => {
  for (let i = begin; i < end; i++) set.insert(i);
});

const scenarios = {
  async many() {
    const set = new SharedSet();
    await parallelFor(17e6, insertAll, set);
    return `${set.size} ${set.has(17e6 - 1)}`;
  },
  'little memory'() {
    process.constrainedMemory = () => 32 * 2 ** 20;
    const map = new SharedMap();
    let count = 0;
    try {
      for (; ; count++) map.set(`a key that is too long for its entry ${count}`, { count });
    } catch ({ name }) {
      const isWhole = map.size === count && [...map].every(([key, value]) => key.endsWith(` ${value.count}`));
      map.clear();
      return `${name} ${isWhole && map.set('again', {}).size === 1}`;
    }
  },
  async chain() {
    let map = new SharedMap();
    for (let i = 0; i < 40_000; i++) map = new SharedMap([['next', map]]);
    const collect = async () => {
      for (let i = 0; i < 3; i++) await setImmediate(globalThis.gc());
    };
    await collect();
    map.clear();
    await collect();
    return 'freed';
  },
};

if (isMain()) void Promise.resolve(scenarios[process.argv[2]]()).then(console.log);
