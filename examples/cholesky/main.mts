import { compare } from '../compare.mjs';
import { factorise, factoriseSerially, lastRowError, makeMatrix, type Tiles } from './cholesky.mjs';

const [TILES, SIDE] = [16, 96];

const using = (method: (tiles: Tiles) => void) => (): Tiles => {
  const tiles = makeMatrix(TILES, SIDE);
  method(tiles);
  return tiles;
};

console.log(`Factorising a matrix of ${TILES * SIDE} × ${TILES * SIDE}`);
console.log(`Error: ${lastRowError(compare(using(factoriseSerially), using(factorise))).toExponential(1)}`);
