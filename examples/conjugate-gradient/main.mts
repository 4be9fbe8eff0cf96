import { spawn, wait } from 'green-arena';
import { compare } from '../compare.mjs';
import { residualOf, solve, solveSerially } from './solver.mjs';

const SIDE = 384;

console.log(`Solving Poisson's equation on ${SIDE} × ${SIDE} points`);
const { x, iterations } = compare(
  () => solveSerially(SIDE),
  () => wait(spawn(solve, SIDE)),
);
console.log(`Error: ${residualOf(SIDE, x).toExponential(1)} after ${iterations} iterations`);
