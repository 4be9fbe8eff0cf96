const { parentPort } = require('node:worker_threads');
const { mergeSort, queens } = require('../fork-work.cjs');
const { serialFib } = require('../work.cjs');

const jobs = {
  serialFib,
  solveHalf: mergeSort.solveHalf,
  solveQueens(leaves, next) {
    let sum = 0;
    for (let i; (i = Atomics.add(next, 0, 1)) < leaves.length / 4;)
      sum += queens.solve(leaves.subarray(4 * i, 4 * i + 4));
    return sum;
  },
};

parentPort.on('message', ([name, ...args]) => parentPort.postMessage(jobs[name](...args)));
