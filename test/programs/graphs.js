// Graphs of dependent tasks, all built before any may start: graphs.js "SHAPE SIZE". Prints whether the
// result is right, and the MB in use when the graph is built or has ended.
const { AsyncValue, Completer, spawn } = require('green-arena');
const { addModulo, mix } = require('../tasks/waiting');

const [shape, size] = process.argv[2].split(' ');

function chain(combine, seed) {
  let last = seed;
  for (let i = 0; i < size; i++) last = combine(last, i);
  return last;
}

function lattice(combine, seed) {
  const row = new Array(Math.round(Math.sqrt(size))).fill(seed);
  for (let y = 0; y < row.length; y++)
    for (let x = 0; x < row.length; x++) row[x] = combine(row[x], x > 0 ? row[x - 1] : seed);
  return row.at(-1);
}

async function check(build) {
  const seed = new Completer();
  const last = build((a, b) => spawn(addModulo, a, b), seed.future);
  seed.resolve(1);
  return (await last) === build(addModulo.fn, 1);
}

const shapes = {
  chain: () => check(chain),
  lattice: () => check(lattice),
  async failure() {
    const seed = new Completer();
    const last = chain((a, b) => spawn(addModulo, a, b), seed.future);
    seed.reject('first');
    return (await last.catch((error) => error)) === 'first';
  },
  async turns() {
    const value = new AsyncValue(0);
    for (let i = 0; i < size; i++) void spawn(mix, 1, value.write());
    return (await value.get()) === Number(size);
  },
};

// Not maxRSS, which on Linux is at least the size of the process that started this one.
const checking = shapes[shape]();
const whenBuilt = process.memoryUsage.rss();
void checking.then((right) => console.log(right, Math.max(whenBuilt, process.memoryUsage.rss()) / 2 ** 20));
