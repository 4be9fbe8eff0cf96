// Graphs of dependent tasks, all built before any may start: graphs.js "SHAPE SIZE". Prints whether the
// result is right, the seconds and the peak MB.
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

void shapes[shape]().then((right) => console.log(right, process.uptime(), process.resourceUsage().maxRSS / 1024));
