// The numerical examples, once their lanes are warm.
const { expect, timeWarm } = require('../timing.cjs');

/** `makeRuns` gives the serial and the parallel way to do the work. Each returns its error. */
function exampleRow(path, makeRuns, target) {
  return {
    unit: 'ms',
    compare: true,
    target,
    rounds: 3,
    ours: ['green-arena'],
    peers: ['serial'],
    references: ['green-arena, one slot'],
    async measure(contender, threads) {
      const library = require('green-arena');
      library.init({ workers: threads });
      (await import('tsx/esm/api')).register();
      const { serial, parallel } = makeRuns(await import(`../../../examples/${path}`), library);
      const arena = new library.Arena({ maxConcurrency: contender === 'green-arena' ? threads : 1 });
      return timeWarm(() => expect((contender === 'serial' ? serial() : arena.execute(parallel)) < 1e-6, true));
    },
  };
}

exports.cholesky = exampleRow('cholesky/cholesky.mts', ({ factorise, factoriseSerially, lastRowError, makeMatrix }) => {
  const using = (method) => () => {
    const tiles = makeMatrix(16, 96);
    method(tiles);
    return lastRowError(tiles);
  };
  return { serial: using(factoriseSerially), parallel: using(factorise) };
});

exports['conjugate gradient'] = exampleRow(
  'conjugate-gradient/solver.mts',
  ({ residualOf, solve, solveSerially }, { spawn, wait }) => {
    const side = 384;
    return {
      serial: () => residualOf(side, solveSerially(side).x),
      parallel: () => residualOf(side, wait(spawn(solve, side)).x),
    };
  },
  1.5,
);
