// Very large values, each in a process of its own. The argument names one.
const { spawn, wait } = require('green-arena');
const { times } = require('../support/schedulers');
const { add, echo } = require('../tasks/basic');

const MEBIBYTE = 2 ** 20;
const roundTrip = (value) => wait(spawn(echo, value));

const scenarios = {
  'a gigabyte in a Buffer'() {
    const bytes = Buffer.alloc(1024 * MEBIBYTE, 'green');
    return roundTrip(bytes).equals(bytes);
  },
  'a gigabyte in strings'() {
    const text = Buffer.alloc(128 * MEBIBYTE, 'green').toString('latin1');
    return roundTrip(times(8, () => text)).filter((copy) => copy === text).length === 8;
  },
  'more than the limit'() {
    const text = Buffer.alloc(256 * MEBIBYTE, 'green').toString('latin1');
    try {
      return spawn(
        echo,
        times(1e6, () => text),
      );
    } catch (error) {
      return `${error.name} ${wait(spawn(add, 1, 2))}`;
    }
  },
  'a small view'() {
    const view = new Uint8Array(100 * MEBIBYTE).fill(7, 50, 60).subarray(50, 60);
    return times(10_000, () => roundTrip(view)).every((copy) => copy.buffer.byteLength === 10 && copy[9] === 7);
  },
};

console.log(scenarios[process.argv[2]]());
